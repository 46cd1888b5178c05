import pytest

from melograft.engine.editing.notes import erased, moved, reshaped
from melograft.engine.files.midi_in import song_from_bytes
from melograft.engine.live.sound.schedule import Schedule
from melograft.engine.music import keyswitches
from melograft.engine.music.project import Piece
from tests.engine.files.saved import (
    BASS,
    KEYS,
    QUARTER,
    TUNE,
    exported,
    notes,
    opened,
    performance,
    pitches,
    program,
    track,
)


def switches(keys, length=0.1, early=0.1):
    return [(max(4 * bar - early, 0), length, keys[bar % len(keys)]) for bar in range(8)]


def struck(song, folder, **options):
    return [(tick, key) for tick, key, _ in performance(exported(song, folder, **options))]


def articulations(song):
    """The keyswitch in force for each note, by id."""
    (part,) = song.parts
    pressed, _ = keyswitches.apart(part.controls)
    return {note.id: int(pressed.starting_in(0, note.onset + 1).pitch[-1]) for note in part.notes}


VIOLIN = opened(track("Violin", notes(TUNE + switches((24, 25, 27)))))
CASES = {
    "tapped just before": ("", TUNE, switches((24, 25, 27))),
    "on the note": ("", TUNE, switches((24, 26, 29), early=0)),
    "held": ("Violin", TUNE, switches((24, 26), length=3.9, early=0)),
    "only one": ("Flute", TUNE, [(0, 0.1, 36)]),
    "below the piano": ("", BASS, switches((0, 5, 17), length=1, early=0)),
    "above a bass": ("", BASS, switches((96, 97, 98))),
    "under chords": ("", KEYS, switches((12, 13))),
}


@pytest.mark.parametrize(("name", "played", "pressed"), CASES.values(), ids=CASES)
def test_keyswitches_are_no_notes_and_are_exported_untransposed(name, played, pressed, tmp_path):
    song = opened(track(name, notes(played + pressed)))
    assert pitches(song.pitched_notes) == pitches(played)
    higher = [(at, length, pitch + 2) for at, length, pitch in played]
    for notes_only in (False, True):
        assert struck(song.transposed(2), tmp_path, notes_only=notes_only) == pitches(higher + pressed)
    assert song_from_bytes(exported(song, tmp_path), "").parts[0].controls == song.parts[0].controls


def test_a_track_of_keyswitches_serves_its_instrument():
    song = opened(track("Violin", notes(TUNE)), track("Violin KS", notes(switches((24, 25, 27)))))
    assert [(pitches(part.notes), part.controls) for part in song.parts] == [(pitches(TUNE), VIOLIN.parts[0].controls)]


@pytest.mark.parametrize("length", [0.2, 1.8])
def test_a_low_left_hand_is_no_keyswitch(length):
    played = TUNE + KEYS + [(at, length, pitch - 12) for at, _, pitch in BASS]
    assert pitches(opened(track("", program(0), notes(played))).pitched_notes) == pitches(played)


def test_an_excerpt_starts_in_the_articulation_that_was_in_force(tmp_path):
    assert struck(VIOLIN.between(5 * QUARTER, 7 * QUARTER), tmp_path) == [(0, 25), (0, 71), (QUARTER, 69)]


def test_edited_notes_keep_their_articulations():
    piece, before = Piece.unread(1, VIOLIN), articulations(VIOLIN)
    ids = VIOLIN.parts[0].notes.id.tolist()
    assert articulations(reshaped(piece, ids[4:6], lambda x: moved(x, 13 * QUARTER + 60, 0)).song) == before
    assert articulations(erased(piece, ids[4:5]).song).items() <= before.items()


def test_playback_sounds_no_keyswitch():
    table = Schedule.of(VIOLIN).table
    assert sorted(table[table[:, 2] <= 0x90, 3].tolist()) == sorted(pitch for _, _, pitch in TUNE)
