import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.music.notes import Note, Notes, folded
from tests.engine.strategies import notes


def test_notes_are_sorted_by_onset_and_pitch_and_cannot_be_changed():
    chord = Notes([Note(480, 10, 60), Note(0, 10, 67), Note(0, 10, 64)])
    assert chord.pitch.tolist() == [64, 67, 60]
    with pytest.raises(ValueError, match="read-only"):
        chord.pitch[0] = 1


@pytest.mark.parametrize("note", [Note(-1, 10, 60), Note(0, 0, 60), Note(0, 10, 128), Note(0, 10, 60, velocity=0)])
def test_a_note_that_midi_cannot_hold_is_rejected(note):
    with pytest.raises(ValueError, match="out of range"):
        Notes([note])


@given(notes, st.integers(-140, 140))
def test_transposing_moves_every_pitch_class_and_no_time(played, semitones):
    moved = {note.id: note for note in played.transposed(semitones)}
    for note in played:
        assert (moved[note.id].pitch - note.pitch - semitones) % 12 == 0
        assert moved[note.id]._replace(pitch=note.pitch) == note


@given(notes)
def test_a_line_has_the_top_note_of_each_onset_and_no_overlaps(played):
    line = played.as_line()
    assert {note.onset: note.pitch for note in line} == {note.onset: note.pitch for note in played}
    assert (line.end[:-1] <= line.onset[1:]).all()


@given(notes, st.integers(0, 20_000))
def test_the_notes_before_and_after_a_tick_join_to_the_whole(played, tick):
    assert Notes.joined([played.starting_in(tick, 10**6), played.starting_in(0, tick)]) == played


def test_folding_moves_only_the_pitches_outside_the_range():
    assert folded(np.array([40, 57, 74, 75, 99]), 57, 74).tolist() == [64, 57, 74, 63, 63]
