from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.analysis.form.band_cues import arrangement_odds
from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.phrases import WINDOW_BARS, find_form
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Text
from tests.engine.analysis.written import BAR, CHORUS, CHORUS_CHORDS, QUARTER, VERSE, VERSE_CHORDS, band, song

REST = ". . . . . . . . | "


def form(played):
    return find_form(played, played.parts[0].notes, find_harmony(played))


def test_repeats_share_a_letter_and_stretches_without_a_tune_are_phrases_too():
    tune = 4 * REST + 2 * VERSE + CHORUS + 4 * REST + VERSE + CHORUS
    chords = "C F C G " + 2 * VERSE_CHORDS + CHORUS_CHORDS + "C F C G " + VERSE_CHORDS + CHORUS_CHORDS + "F G C C"
    assert str(form(song(tune, *band(chords)))) == "i4 A8 A8 B8 x4 A8 B8 o4"


def test_a_phrase_with_a_ninth_bar_keeps_it():
    held = VERSE.replace("C4 - - - . . . . |", "C4 - - - - - - - | - - - - . . . . |")
    assert str(form(song(2 * (held + CHORUS), *band(2 * (VERSE_CHORDS + "C " + CHORUS_CHORDS))))) == "A9 B8 A9 B8"


def test_six_bars_that_are_played_twice_are_two_phrases():
    six = """
    B4 - B4 - A4 - G4 - | F#4 - - - E4 - - - | B4 - C#5 - D5 - B4 - |
    E5 - - - D#5 - - - | E5 F#5 G5 - F#5 - - E5 | E5 - - - - - - - |
    """
    close = """
    B4 - B4 - C5 - B4 - | A4 - A4 - G4 - - - | B4 - C#5 - D5 - B4 - | E5 - D5 - C#5 - - - |
    B4 - - - B4 - B4 - | A4 - G4 - F#4 - - - | E4 - - - - - - - |
    """
    assert str(form(song(2 * six + close))) == "A6 A6 B7"


def test_a_new_ending_earns_a_prime():
    other = VERSE[: VERSE.index("G4 - E4 C4")] + "B4 - - G4 B4 - D5 - | E5 - - - . . . . |"
    assert (
        str(form(song(VERSE + other + CHORUS + VERSE, *band(2 * VERSE_CHORDS + CHORUS_CHORDS + VERSE_CHORDS))))
        == "A8 A'8 B8 A8"
    )


def test_a_pickup_belongs_to_the_phrase_that_it_leads_into():
    found = form(song(". . . . . . C4 D4 |" + VERSE.replace(". . . . |", ". G4 A4 B4 |") + CHORUS))
    assert [(p.first_bar, p.sung, p.pickup_ticks) for p in found.phrases] == [
        (0, False, 0),
        (1, True, 480),
        (9, True, 720),
    ]


@pytest.mark.parametrize("silent", [0, 1])
@pytest.mark.parametrize("upbeat", [". . . . . . C4 D4 |", ". . . . G3 - C4 D4 |"])
def test_a_hooks_upbeat_is_a_bar_apart(silent, upbeat):
    found = form(song(silent * REST + upbeat + "|".join(VERSE.split("|")[:2])))
    assert str(found) == f"i{silent + 1} A2"
    assert found.phrases[1].pickup_ticks == BAR - upbeat.count(".") * QUARTER // 2


@pytest.mark.parametrize("bars", [1, 2, 3, 4, 8])
def test_a_clip_is_one_phrase(bars):
    assert str(form(song("|".join(VERSE.split("|")[:bars])))) == f"A{bars}"


def test_a_song_with_no_tune_has_only_lower_case_phrases():
    backing = song(*band(2 * (VERSE_CHORDS + CHORUS_CHORDS)))
    found = find_form(backing, Notes(), find_harmony(backing))
    assert found.bar_count == 32 and not any(phrase.sung for phrase in found.phrases)


def test_phrases_run_on_across_the_windows_of_a_long_song():
    times = WINDOW_BARS // 16 + 3
    long = song(3 * REST + times * (VERSE + CHORUS), *band("C F G " + times * (VERSE_CHORDS + CHORUS_CHORDS)))
    assert str(form(long)) == "i3" + times * " A8 B8"


def test_section_markers_start_phrases_and_the_apps_own_letters_read_back():
    played = song(2 * VERSE + CHORUS)
    named = form(replace(played, markers=(Text(6 * BAR, "Chorus"),)))
    assert 6 in [phrase.first_bar for phrase in named.phrases]
    assert str(form(replace(played, markers=(Text(0, "B"), Text(5 * BAR, "A'"), Text(16 * BAR, "C"))))) == "B5 A'11 C8"


def test_the_band_marks_where_the_drummer_comes_in_and_a_lead_sheet_marks_nothing():
    beat = [Note(tick, 10, 36) for tick in range(6 * BAR, 16 * BAR, QUARTER)]
    played = song(2 * VERSE, *band(2 * VERSE_CHORDS), Part("Kit", Notes([*beat, Note(6 * BAR, 10, 49)]), drums=True))
    assert arrangement_odds(played, played.parts[0].notes).argmax() == 6
    assert np.allclose(arrangement_odds(song(VERSE), song(VERSE).pitched_notes), 0)
