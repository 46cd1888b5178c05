import numpy as np
import pytest

from melograft.engine.errors import DeviceUnavailable, UnwritableFile
from melograft.engine.live.sound import installed
from melograft.engine.live.sound.render import render_wav
from melograft.engine.music.controls import BEND, CONTROLLER, VOLUME
from tests.audio import RATE, first_sound, loudest, read_wav
from tests.engine.live.tunes import line, part, song


@pytest.fixture
def rendered(tmp_path):
    def render(music):
        render_wav(music, tmp_path / "song.wav")
        return read_wav(tmp_path / "song.wav").mean(1)

    return render


def test_notes_sound_at_their_pitches_and_times_through_a_change_of_tempo(rendered):
    audio = rendered(song(part((1, 0.9, 72), (2, 0.9, 76), (3, 0.9, 79)), tempos=[(2, 60)]))
    assert first_sound(audio) == pytest.approx(0.5, abs=0.02)
    assert [loudest(audio, at + 0.1, at + 0.4) for at in (0.5, 1, 1.5, 2)] == [72, 76, 76, 79]
    assert len(audio) / RATE == pytest.approx(3 + 3, abs=0.5)


def test_a_bend_range_is_set_in_the_order_written(rendered):
    twelve_semitones = [(0, CONTROLLER, *pair) for pair in ((101, 0), (100, 0), (6, 12), (101, 127), (100, 127))]
    audio = rendered(song(part((0, 2, 67), controls=[*twelve_semitones, (1.25, BEND, 127, 127)])))
    assert [loudest(audio, 0.1, 0.4), loudest(audio, 0.7, 0.95)] == [67, 79]


def test_parts_past_the_sixteenth_keep_their_own_controllers(rendered):
    silent = [part((0, 1, 60), controls=[(0, CONTROLLER, VOLUME, 0)])] * 24
    audio = rendered(song(line(81), *silent, part((1, 1, 77))))
    assert [loudest(audio, 0.1, 0.4), loudest(audio, 0.7, 0.95)] == [81, 77]


def test_a_loud_song_is_turned_down_instead_of_clipping(tmp_path):
    render_wav(song(*[part((0, 1, 72), controls=[(0, CONTROLLER, VOLUME, 127)])] * 24), tmp_path / "loud.wav")
    assert 0.4 < np.abs(read_wav(tmp_path / "loud.wav")).max() < 0.9999


def test_a_song_of_many_hours_is_refused(tmp_path):
    with pytest.raises(UnwritableFile, match="hours"):
        render_wav(song(part((30_000, 1, 60))), tmp_path / "long.wav")


def test_no_soundfont_gives_the_remedy_and_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(installed, "soundfonts", list)
    (tmp_path / "old.wav").write_text("old")
    with pytest.raises(DeviceUnavailable, match="no SoundFont.*install"):
        render_wav(song(line(60)), tmp_path / "old.wav")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
