import subprocess
import sys
from unittest import mock

import pytest
import rtmidi

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.live.ports.backend import discard, open_scanners
from tests.stage import on_linux


def test_without_the_library_the_message_says_how_to_build_it_and_typed_keys_are_still_recorded():
    program = """
import sys
sys.modules["rtmidi"] = None
import melograft.ui.window
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.preferences import Preferences
from melograft.engine.live.sound_engine import SoundEngine
reports = []
engine = SoundEngine(reports.append, Preferences(midi_output="A DAW"))
engine.record(0)
engine.update()
engine.press(Message(0, 0x90, 60, 90))
engine.close()
print(ascii(reports))
"""
    told = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)
    assert told.count("python-rtmidi is missing") == 1 and "-m pip install" in told and "first=60" in told


@pytest.mark.parametrize(
    ("platform", "apt", "words"),
    [
        ("linux", "/usr/bin/apt", "sudo apt install g++ pkg-config libasound2-dev"),
        ("linux", None, "headers of ALSA, JACK and Python"),
        ("darwin", None, "xcode-select --install"),
        ("win32", None, "Visual C++ Build Tools"),
    ],
)
def test_a_build_for_no_midi_system_names_this_systems_remedy(platform, apt, words):
    with (
        mock.patch("rtmidi.get_compiled_api", lambda: [rtmidi.API_RTMIDI_DUMMY]),
        mock.patch("shutil.which", lambda _: apt),
        mock.patch("sys.platform", platform),
        pytest.raises(DeviceUnavailable) as refusal,
    ):
        open_scanners("Melograft")
    assert words in str(refusal.value) and "--force-reinstall --no-cache-dir" in str(refusal.value)


@on_linux
def test_a_build_without_jack_is_not_told_to_start_jack():
    with (
        mock.patch("rtmidi.get_compiled_api", lambda: [rtmidi.API_LINUX_ALSA]),
        pytest.raises(DeviceUnavailable, match="built without JACK"),
    ):
        open_scanners("Melograft")


def test_an_input_that_fails_to_close_is_let_go_in_one_try():
    class Unplugged:
        """As on Windows, where the failure reaches the error callback, which by default raises it."""

        tries, on_error = 0, staticmethod(rtmidi._rtmidi._default_error_handler)

        def set_error_callback(self, on_error):
            self.on_error = on_error

        def delete(self):
            self.tries += 1
            self.on_error(rtmidi.ERRORTYPE_DRIVER_ERROR, "error closing Windows MM MIDI input port", None)

    discard(port := Unplugged())
    assert port.tries == 1
