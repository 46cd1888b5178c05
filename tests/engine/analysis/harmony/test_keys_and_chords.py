from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.analysis.harmony import find_harmony, frames
from melograft.engine.analysis.harmony import keys_and_chords as module
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part
from melograft.engine.music.voicing import chords_part
from tests.engine.analysis.written import BAR, CHORUS, CHORUS_CHORDS, QUARTER, VERSE, VERSE_CHORDS, band, harmony, song
from tests.engine.melody.band import CHOIR


def symbols(found):
    return " ".join(chord.symbol(found.key_at(start)) for start, _, chord in found.chords)


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ("Cmaj7 Am7 Dm7 G7 C C/E F Gsus4 G C", "C major"),
        ("Am Dm7 Bm7b5 E7 Am F E Am", "A minor"),
        ("Eb Bb/D Cm Ab Eb/Bb Bb7 Eb", "Eb major"),
        ("F#m D A E F#m Bm C#7 F#m", "F# minor"),
    ],
)
def test_a_bands_sevenths_suspensions_and_inversions_are_named_for_its_key(chords, key):
    found = find_harmony(song(*band(chords)))
    assert (symbols(found), str(found.key), found.proposed) == (chords, key, False)
    assert [span.start for span in found.chords] == [BAR * bar for bar in range(len(chords.split()))]


def test_a_hymn_may_change_chord_on_every_beat():
    chords = "G D Em Bm Em D G D Em C G D Em D G D G C D G Em D Am G/B D7 G"
    assert symbols(find_harmony(song(*CHOIR))) == chords


def test_passing_notes_drums_and_sound_effects_change_no_chord():
    noise = Notes([Note(tick, 400, 37 + 5 * (tick // QUARTER % 2)) for tick in range(0, 8 * BAR, QUARTER)])
    noisy = song(VERSE, *band(VERSE_CHORDS), Part("Kit", noise, drums=True), Part("Seashore", noise, 122))
    assert symbols(find_harmony(noisy)) == VERSE_CHORDS.strip()


@pytest.mark.parametrize("semitones", [-5, 1, 6])
def test_transposing_a_song_transposes_its_harmony(examples, semitones):
    played = replace(read_midi(examples["Greensleeves"]), key_signature=None)
    assert find_harmony(played.transposed(semitones)) == find_harmony(played).transposed(semitones)


def test_a_step_up_is_a_key_change_on_its_bar_line():
    found = find_harmony(song(*band(2 * VERSE_CHORDS + 2 * "D A Bm G D Em A D ")))
    assert [(span.start, str(span.key)) for span in found.keys] == [(0, "C major"), (16 * BAR, "D major")]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("G4 - B4 D5 G5 - F#5 E5 | D5 C5 B4 A4 G4 - - -", "G major"),
        ("D4 - F4 A4 Bb4 A4 G4 F4 | E4 - C#4 - D4 - - -", "D minor"),
    ],
)
def test_two_bars_of_melody_have_a_key(text, key):
    assert str(find_harmony(song(text)).key) == key


def test_a_bare_melody_is_offered_chords_that_fit_it():
    bare = song(VERSE + CHORUS)
    found = find_harmony(bare)
    fitting = [note.pitch % 12 in found.chord_at(note.onset).tones for note in bare.pitched_notes]
    assert found.proposed and found.key == Key()
    assert np.average(fitting, weights=bare.pitched_notes.duration) > 0.7
    assert len({span.chord for span in found.chords}) >= 3
    assert all(span.start % QUARTER == 0 for span in found.chords)


def test_playing_that_lags_the_grid_moves_the_chords_with_it():
    late = song(*(replace(part, notes=part.notes.shifted(100)) for part in band(VERSE_CHORDS)))
    assert [span.start for span in find_harmony(late).chords[1:]] == [BAR * bar + 100 for bar in range(1, 8)]


def test_a_long_silence_has_no_chord():
    twice = (
        replace(part, notes=Notes.joined([part.notes, part.notes.shifted(16 * BAR)])) for part in band(VERSE_CHORDS)
    )
    found = find_harmony(song(*twice))
    assert found.chord_at(12 * BAR) is None and found.chord_at(16 * BAR) == found.chord_at(0)


def test_drums_alone_have_no_chords():
    found = find_harmony(song(Part("Kit", Notes([Note(0, 10, 36)]), drums=True)))
    assert found.chords == () and found.keys == ((0, BAR, Key()),)


def test_the_key_signature_beside_written_chords_settles_a_close_call():
    sheet = song(chords_part(harmony("Am F C G " * 2)))
    for key in (Key(0), Key(9, minor=True)):
        assert find_harmony(replace(sheet, key_signature=key)).key == key
    assert find_harmony(replace(sheet, key_signature=Key(6))).key.major_tonic == 0


def test_hearing_a_long_song_in_windows_changes_nothing(monkeypatch):
    long = song(4 * (VERSE + CHORUS), *band(4 * (VERSE_CHORDS + CHORUS_CHORDS)))
    whole = find_harmony(long)
    monkeypatch.setattr(module, "WINDOW_FRAMES", 200)
    assert find_harmony(long) == whole


def test_a_file_of_absurd_length_gets_longer_frames_and_not_more_of_them(monkeypatch):
    monkeypatch.setattr(frames, "MOST_FRAMES", 500)
    endless = song(Part("", Notes([Note(0, BAR, 60), Note(5000 * BAR, BAR, 64)])), metre="64/1")
    assert len(frames.frames_of(endless).features) <= 500 + endless.bar_count
    assert find_harmony(endless).keys[-1].end == endless.bar_lines[-1]
