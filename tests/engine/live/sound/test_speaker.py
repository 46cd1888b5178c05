import os
import subprocess
import sys
from contextlib import closing

import pytest

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.live.sound.speaker import Speaker
from melograft.engine.live.sound.synth import Synth
from tests.stage import on_linux


@on_linux
def test_when_a_device_fails_its_drivers_usual_one_takes_over_under_its_own_name(tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.default { type null }")
    program = """
from melograft.engine.live.sound.speaker import Speaker
from melograft.engine.live.sound.synth import Synth
Synth.outputs = lambda synth: ["alsa", "alsa: unplugged"]
Synth.load = lambda synth, soundfont: None
speaker = Speaker()
speaker.open("alsa: unplugged", None)
print(speaker.output)
speaker.close()
"""
    environment = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    assert subprocess.check_output([sys.executable, "-c", program], text=True, env=environment, timeout=60) == "alsa\n"


def test_an_output_that_starts_but_takes_no_audio_gives_way_to_the_next(monkeypatch):
    monkeypatch.setattr(Synth, "outputs", lambda _: ["pipewire", "alsa"])
    monkeypatch.setattr(Synth, "start", lambda *_: True)
    monkeypatch.setattr(Synth, "load", lambda *_: None)
    with closing(Speaker()) as speaker:
        for expected in ("pipewire", "alsa"):
            speaker.open("pipewire", None)
            assert speaker.output == expected
        with pytest.raises(DeviceUnavailable):
            speaker.open("pipewire", None)
        speaker.open("pipewire", None)
        assert speaker.output == "pipewire"


@pytest.mark.parametrize(("release", "offered"), [((2, 3, 4), False), ((2, 3, 5), True)])
def test_pipewires_driver_is_offered_only_where_it_closes_safely(monkeypatch, release, offered):
    monkeypatch.setattr(Synth, "_options", lambda _, setting: ["pipewire"] * (setting == "audio.driver"))
    monkeypatch.setattr("melograft.engine.live.sound.synth.version", lambda _: release)
    with closing(Synth(live=True)) as synth:
        assert synth.outputs() == ["pipewire"] * offered
