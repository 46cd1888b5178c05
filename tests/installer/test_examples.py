import pytest

from installer.examples import Arranger, arranged
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.song import MELODY_NAME


def test_each_example_is_what_its_source_builds(examples, tmp_path):
    for path in examples.values():
        write_midi(arranged(path.with_suffix(".toml")), tmp_path / path.name)
        assert (tmp_path / path.name).read_bytes() == path.read_bytes(), "run installer/examples.py"


def test_examples_are_clean_arrangements_in_several_metres_that_do_not_name_their_melody(examples):
    songs = [read_midi(path) for path in examples.values()]
    assert len(songs) >= 6
    assert {str(song.metre) for song in songs} >= {"2/4", "3/4", "4/4", "6/8"}
    for song in songs:
        assert len(song.parts) >= 4 and not song.notices
        assert all(MELODY_NAME not in part.name for part in song.parts)


def test_written_notes_follow_the_key_signature_and_tie_over_the_bar_line():
    arranger = Arranger({"key": "D", "metre": "2/4", "unit": "1/8", "chords": "D A"})
    part = arranger.part({"name": "", "velocity": 80, "notes": "| F =F A, c- | c2 z2 |"})
    assert [(note.onset, note.pitch) for note in part.notes] == [(0, 66), (240, 65), (480, 57), (720, 73)]
    assert part.notes.end[-1] > 960


def test_a_bar_of_the_wrong_length_is_refused():
    arranger = Arranger({"key": "C", "metre": "3/4", "unit": "1/4", "chords": "C"})
    with pytest.raises(ValueError, match="does not fill a bar of 3/4"):
        arranger.part({"name": "", "velocity": 80, "notes": "C D E F"})
