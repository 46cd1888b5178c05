"""The analysis hears what sounds, and export gives back the keys that were struck."""

import pytest

from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import song_from_bytes
from melograft.engine.music.controls import BEND, SUSTAIN
from melograft.engine.music.harmony import Chord, Key
from tests.engine.files.saved import (
    BASS,
    KEYS,
    QUARTER,
    ROOTS,
    TUNE,
    VOICINGS,
    bend,
    controller,
    exported,
    file_of,
    notes,
    opened,
    parameter,
    performance,
    pitches,
    program,
    system,
    track,
)


def lower(semitones, played=TUNE):
    return [(at, length, pitch - semitones) for at, length, pitch in played]


def bent_up(share):
    return [x for at, length, _ in TUNE for x in bend(share, at=at + length / 8) + bend(0, at=at + length)]


RETUNED = {
    "coarse tuning": [track("", parameter(2, 67), notes(lower(3)))],
    "tuning that changes": [track("", parameter(2, 59, at=16), notes(TUNE[:15] + lower(-5, TUNE[15:])))],
    "tuning from a set-up track": [track("", parameter(2, 52)), track("", notes(lower(-12)))],
    "a GS key shift": [track("", system("41 10 42 12 40 11 16 42 57"), notes(lower(2)))],
    "an XG transposition": [track("", system("43 10 4C 00 00 06 3F"), notes(lower(-1)))],
    "master tuning": [track("", system("7F 7F 04 04 00 44"), notes(lower(4)))],
    "bends of the usual range": [track("", notes(lower(2)), bent_up(1))],
    "bends of a wide range": [track("", parameter(0, 12), notes(lower(3)), bent_up(0.25))],
    "a scoop": [track("", *(bend(-1, at=at) + bend(0, at=at + 0.1) for at, _, _ in TUNE), notes(TUNE))],
    "a quarter tone": [track("", bend(0.25), notes(TUNE))],
    "a bend that was reset": [track("", bend(1), controller(121, 0), notes(TUNE))],
    "an unregistered parameter": [track("", parameter(2, 64), controller(99, 1), controller(6, 70), notes(TUNE))],
}


@pytest.mark.parametrize("tracks", RETUNED.values(), ids=RETUNED)
def test_a_note_has_the_pitch_that_sounds(tracks, tmp_path):
    song = opened(*tracks)
    assert pitches(song.pitched_notes) == pitches(TUNE)
    data = exported(song, tmp_path)
    assert performance(data) == performance(file_of(*tracks))
    assert pitches(song_from_bytes(data, "").pitched_notes) == pitches(TUNE)
    assert [note[:2] for note in performance(exported(song, tmp_path, notes_only=True))] == pitches(TUNE)


def test_the_pedal_holds_notes_for_the_analysis_alone():
    pedal = [x for at, length, _ in TUNE for x in controller(64, 127, at=at + 0.05) + controller(64, 0, at=at + length)]
    song = opened(track("", notes([(at, 0.1, pitch) for at, _, pitch in TUNE]), pedal))
    held, sheet = opened(track("", notes(TUNE))), analyse(song)
    assert song.pedalled.pitched_notes[:-1] == held.pitched_notes[:-1]
    assert (sheet.harmony.key, set(sheet.tune.duration.tolist())) == (Key(2), {QUARTER // 10})


def test_a_pedal_in_one_track_holds_another_on_its_channel():
    tracks = track("Tune", program(0), notes(TUNE)), track("Chords", controller(64, 127), notes(KEYS))
    assert [[c.first for c in part.controls] for part in opened(*tracks).parts] == [[SUSTAIN], [SUSTAIN]]


def test_a_daws_tracks_on_one_channel_keep_their_bends_to_themselves():
    song = opened(track("Lead", notes(TUNE), bend(1)), track("Keys", notes(KEYS)), track("Bass", notes(BASS)))
    assert [[c.kind for c in part.controls] for part in song.parts] == [[BEND], [], []]


@pytest.mark.parametrize("beats", [(0,), (0, 1.5, 3)], ids=["held", "comped"])
def test_a_part_named_chords_leaves_the_bass_to_the_bass(beats):
    comping = [
        (4 * bar + at, 0.9 if at else 1.4, x) for bar, chord in enumerate(VOICINGS) for at in beats for x in chord
    ]
    song = opened(track("Melody", notes(TUNE)), track("Chords", notes(comping, 1)), track("Bass", notes(BASS, 2)))
    harmony = analyse(song).harmony
    wanted = [Chord(root % 12, "min" if root == 47 else "maj") for root in ROOTS]
    assert [harmony.chord_at((4 * bar + 1) * QUARTER) for bar in range(8)] == wanted
