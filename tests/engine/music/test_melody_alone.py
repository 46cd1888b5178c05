from dataclasses import replace

import pytest

from melograft.engine.errors import NoMelody
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.melody.find import find_melody
from melograft.engine.music.controls import BEND, Control, Controls
from melograft.engine.music.melody_alone import melody_alone
from melograft.engine.music.sheet import Melody
from tests.engine.melody.band import BASS, FLUTE, GUITAR, PAD, TUNE, band, f1, sounded


def test_the_melody_alone_keeps_its_times_and_reads_back_as_itself(tmp_path):
    late = TUNE.shifted(1440)
    song = band(GUITAR, replace(FLUTE, notes=late), BASS)
    write_midi(melody_alone(song, find_melody(song)), tmp_path / "tune.mid")
    again = read_midi(tmp_path / "tune.mid")
    assert [(part.name, part.program) for part in again.parts] == [("Melody", 73)]
    assert f1(sounded(again, find_melody(again).note_ids), late) == 1


def test_bends_stay_unless_some_of_the_tune_is_from_another_part():
    song = band(replace(FLUTE, controls=Controls([Control(0, BEND, 0, 70)])), PAD)
    ids = frozenset(song.parts[0].notes.id.tolist())
    assert len(melody_alone(song, Melody(ids - {3}, 0)).parts[0].controls) == 1
    assert len(melody_alone(song, Melody(ids | {song.next_id - 1}, 0)).parts[0].controls) == 0


def test_a_song_with_no_tune_says_so():
    with pytest.raises(NoMelody, match="Ode has no tune"):
        melody_alone(band(PAD), Melody())
