from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.arranging.rechording import played_over
from melograft.engine.errors import InvalidInput
from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN, VOLUME, Control, Controls
from melograft.engine.music.harmony import Chord
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part
from melograft.engine.music.take import Brief, Pattern
from melograft.engine.music.time import Metre
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, QUARTER, example, lead_sheet

BAR = 4 * QUARTER


def take_of(content, form, **brief):
    return next(graft(content, parse_form(form), Brief(**brief)))


def part_of(take, name):
    return next(part for part in take.sheet.song.parts if part.name == name)


def band_parts(sheet):
    return sheet.song.parts[2:]


def chord_share(sheet):
    notes = [note for part in band_parts(sheet) if not part.drums for note in part.notes]
    fits = [note.pitch % 12 in sheet.harmony.chord_at(note.onset + 30).tones for note in notes]
    return np.average(fits, weights=[note.duration for note in notes])


def loudness(sheet, phrase):
    ticks = sheet.song.bar_lines[[phrase.first_bar, phrase.span.stop]]
    return sum(part.notes.starting_in(*ticks).velocity.sum() for part in band_parts(sheet))


def test_the_band_plays_the_takes_chords_to_the_end_with_no_note_left_hanging():
    sheet = take_of(example("Oh Susanna"), "A8 A8 B8 C8").sheet
    assert [part.name for part in sheet.song.parts[:2]] == ["Melody", "Chords"]
    for part in (part for part in sheet.song.parts[2:] if not part.drums):
        notes = part.notes
        assert np.mean([n.pitch % 12 in sheet.harmony.chord_at(n.onset + 30).tones for n in notes]) > 0.8
        assert notes.end.max() == sheet.song.bar_lines[-1]
        for pitch in set(notes.pitch.tolist()):
            same = notes[notes.pitch == pitch]
            assert (same.end[:-1] <= same.onset[1:]).all()


def test_a_held_pad_is_struck_again_and_its_controllers_put_back_at_each_join():
    controls = [
        Control(0, CONTROLLER, VOLUME, 90),
        Control(BAR + 10, BEND, 0, 80),
        Control(BAR + 20, CONTROLLER, SUSTAIN, 127),
    ]
    pad = Part("Pad", Notes([Note(0, 2 * BAR, pitch) for pitch in (48, 52, 55)]), controls=Controls(controls))
    part = part_of(take_of(lead_sheet(HOOK, "C", band=[pad]), "A2 A2 A2 B2"), "Pad")
    assert all(((part.notes.onset <= tick) & (tick < part.notes.end)).any() for tick in range(0, 8 * BAR, QUARTER))
    state = {control[1:] for control in part.controls.state_at(2 * BAR + 1)}
    assert state == {(CONTROLLER, VOLUME, 90), (BEND, 0, 64), (CONTROLLER, SUSTAIN, 0)}


def test_a_part_that_doubles_the_tune_is_silent_in_a_section_with_a_new_one():
    double = Part("Flute", lead_sheet(HOOK).tune.transposed(12))
    pad = Part("Pad", Notes([Note(bar * BAR, BAR, 55) for bar in range(2)]))
    sheet = take_of(lead_sheet(HOOK, "C G", band=[double, pad]), "A4 B4", freedom=0.8).sheet
    assert [part.name for part in band_parts(sheet)] == ["Pad"]


def test_the_songs_own_instruments_play_typed_chords():
    content = example("Jingle Bells")
    sheet = take_of(content, "verse chorus", chords=parse_chords("| C | Am7 | F G/B | E7 |")).sheet
    own = {part.name for index, part in enumerate(content.song.parts) if index != content.melody.part}
    assert {part.name for part in band_parts(sheet)} == own
    assert chord_share(sheet) > 0.9


def test_a_break_in_the_content_does_not_make_the_band_stutter():
    beats = [beat for beat in range(32) if beat // 4 not in (2, 5)]
    drums = Part("Drums", Notes([Note(beat * QUARTER, 60, 36 + beat % 2 * 2) for beat in beats]), drums=True)
    bass = Part("Bass", Notes([Note(beat * QUARTER, 400, 36) for beat in beats]), 33)
    take = take_of(lead_sheet(" | ".join([HOOK] * 4), "C G", band=[drums, bass]), "A8 B8 A8")
    for name in ("Drums", "Bass"):
        assert set(part_of(take, name).notes.onset // BAR) == set(range(24))


@pytest.mark.parametrize("pattern", sorted(set(Pattern) - {Pattern.NONE, Pattern.AUTO}))
def test_a_built_in_band_keeps_to_the_chords_builds_and_ends(pattern):
    form = "verse chorus verse chorus"
    take = take_of(lead_sheet(HOOK, "C G"), form, chords=parse_chords("C G/B Am7 F"), pattern=pattern, freedom=0)
    sheet, bass, drums = take.sheet, part_of(take, "Bass").notes, part_of(take, "Drums").notes
    assert chord_share(sheet) > 0.9
    firsts = bass[np.diff(bass.onset // BAR, prepend=-1) > 0]
    assert (firsts.pitch[:4] % 12).tolist() == [0, 11, 9, 5]
    verse, chorus, again, last = (loudness(sheet, phrase) for phrase in sheet.form.phrases)
    assert max(verse, again) < chorus and 7 / 8 * chorus < last
    groove, fill = (drums.starting_in(bar * BAR, (bar + 1) * BAR).pitch.tolist() for bar in (5, 7))
    assert groove != fill and 49 in drums.starting_in(8 * BAR, 8 * BAR + 1).pitch
    assert drums.pitch[-2:].tolist() == [36, 49] and bass.end[-1] == 32 * BAR


@pytest.mark.parametrize(
    ("metre", "melody", "style"),
    [
        (Metre(3, 4), "C4:2 E4 | G4:2 E4", Pattern.WALTZ),
        (Metre(6, 8), "C4 D4:1/2 E4 G4:1/2 | A4:3/2 G4:3/2", Pattern.SIX_EIGHT),
        (Metre(), "C4:2/3 D4:1/3 E4:2/3 G4:1/3 A4:2/3 G4:1/3 E4 | D4:2/3 E4:1/3 D4:3", Pattern.SWING),
    ],
)
def test_a_tune_with_no_band_gets_one_that_suits_its_metre_and_feel(metre, melody, style):
    hook = lead_sheet(melody, "C G", [(0, metre)])
    assert take_of(hook, "A2").sheet == take_of(hook, "A2", pattern=style).sheet


@pytest.mark.parametrize("title", ["Ode to Joy", "Amazing Grace", "Greensleeves"])
def test_a_borrowed_band_plays_in_the_takes_key_and_metre(title):
    lender, content = example("Oh Susanna"), example(title)
    sheet = next(vary(content, Brief(0, band=lender))).sheet
    assert {part.name for part in band_parts(sheet)} <= {part.name for part in lender.song.parts} | {"Hook"}
    assert sheet.tune == content.tune and sheet.song.bar_count == content.song.bar_count
    assert chord_share(sheet) > 0.85
    bass = next(part.notes for part in band_parts(sheet) if 32 <= part.program < 40)
    assert set(sheet.song.bar_lines[content.opening : -1]) <= set(bass.onset)


def test_a_song_with_no_band_cannot_lend_one():
    with pytest.raises(InvalidInput, match="Test has no band"):
        take_of(example("Ode to Joy"), "A2", band=lead_sheet(HOOK))


def test_the_hook_is_played_where_nobody_sings():
    take = take_of(lead_sheet(HOOK, "C G"), "A4 x4 A4")
    hook, tune = part_of(take, "Hook").notes, take.sheet.tune
    assert set(hook.onset // BAR) <= {4, 5, 6, 7}
    assert np.array_equal(hook.onset[:5] - 4 * BAR, tune.onset[:5])


def test_another_chord_moves_only_the_bands_notes_under_it():
    sheet = example("Jingle Bells")
    span = sheet.harmony.chords[5]
    chords = tuple(each._replace(chord=Chord(3, "min")) if each is span else each for each in sheet.harmony.chords)
    played = played_over(sheet, replace(sheet.harmony, chords=chords))
    assert played.tune == sheet.tune
    for old, new in zip(sheet.song.parts, played.song.parts, strict=True):
        assert new.notes.starting_in(0, span.start) == old.notes.starting_in(0, span.start)
        assert new.notes.starting_in(span.end, 10**9) == old.notes.starting_in(span.end, 10**9)
    under = played.song.pitched_notes.starting_in(span.start, span.end)
    assert {note.pitch % 12 for note in under if note.id not in sheet.melody.note_ids} <= {3, 6, 10}
