import subprocess
import sys
import time
from contextlib import closing

import pytest

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.preferences import Preferences
from melograft.engine.live.reports import Playhead
from melograft.engine.live.sound.synth import Synth
from melograft.engine.live.sound_engine import SoundEngine
from tests.stage import jack_server, on_linux


@on_linux
@pytest.mark.live
def test_a_recorded_key_is_moved_earlier_by_the_buffer_that_the_server_chose(monkeypatch):
    monkeypatch.setattr(Synth, "load", lambda *_: None)  # a SoundFont would only take time
    reports = []
    with jack_server(period=4096), closing(SoundEngine(reports.append, Preferences())) as engine:
        engine.record(0)
        while not isinstance(reports[-1], Playhead) or reports[-1].place.travelled < 3:
            engine.update()
            time.sleep(0.001)
        before = reports[-1].place.travelled
        engine.press(Message(0, 0x90, 60, 90))
        key = reports[-1]
        while not isinstance(reports[-1], Playhead):
            engine.update()
    quarters_late = 1.5 * 4096 / 48_000 * 2
    assert before - 0.02 <= key.quarters + quarters_late <= reports[-1].place.travelled + 0.02


def test_the_latency_offset_moves_a_recorded_key_earlier():
    reports = []
    with closing(SoundEngine(reports.append, Preferences(latency_ms=250))) as engine:

        def next_place():
            count = len(reports)
            while len(reports) == count or not isinstance(reports[-1], Playhead):
                engine.update()
            return reports[-1].place.travelled

        engine.set_speed(4)  # so that the offset is two quarters
        engine.record(0)
        while (before := next_place()) < 2.5:
            pass
        engine.press(Message(0, 0x90, 60, 90))
        assert before - 2.01 <= reports[-1].quarters <= next_place() - 1.99


def test_no_fluidsynth_is_one_message_and_the_playhead_still_moves():
    program = """
import ctypes.util
ctypes.util.find_library = lambda name: None
from melograft.engine.live.preferences import Preferences
from melograft.engine.live.sound_engine import SoundEngine
import sys
reports = []
engine = SoundEngine(reports.append, Preferences())
engine.record(0)
while not getattr(reports[-1], "place", None) or not reports[-1].place.quarters:
    engine.update()
print([report.text for report in reports if hasattr(report, "text")], {"torch", "PySide6"} & set(sys.modules))
"""
    told = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60).stdout
    assert told.count("FluidSynth is missing: run installer/bootstrap.py") == 1
    assert told.endswith("set()\n")
