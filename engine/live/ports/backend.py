"""Reaching the system's MIDI through python-rtmidi, which is compiled on the user's machine and may not be there."""

import shutil
import subprocess
import sys
from contextlib import suppress
from typing import Any

lazy import rtmidi

from melograft.engine.errors import DeviceUnavailable

_OFF = "MIDI keyboards and ports are off, because"


def open_scanners(client: str) -> tuple[Any, Any]:
    """An input and an output, to list ports with. On one system only: JACK mirrors ALSA's, and notes would double."""
    try:
        systems = [system for system in rtmidi.get_compiled_api() if system != rtmidi.API_RTMIDI_DUMMY]
    except ImportError as error:
        raise DeviceUnavailable(f"{_OFF} python-rtmidi is missing: {_how_to_build()}") from error
    for system in systems:
        with suppress(rtmidi.RtMidiError):
            return rtmidi.MidiIn(system, client), rtmidi.MidiOut(system, client)
    if not systems:
        raise DeviceUnavailable(f"{_OFF} python-rtmidi was built for no MIDI system: {_how_to_build()}")
    if sys.platform != "linux":
        raise DeviceUnavailable(f"{_OFF} the system's MIDI service does not answer: restart the computer.")
    for system, name in ((rtmidi.API_LINUX_ALSA, "ALSA"), (rtmidi.API_UNIX_JACK, "JACK")):
        if system not in systems:
            raise DeviceUnavailable(f"{_OFF} python-rtmidi was built without {name}: {_how_to_build()}")
    raise DeviceUnavailable(f"{_OFF} there is no MIDI system: load ALSA's sequencer (snd-seq) or start JACK.")


def discard(port: Any) -> None:
    """On Windows an unplugged input fails to close. A second try would free its buffers twice, so there is one."""
    port.set_error_callback(lambda *_: None)
    port.delete()


def _how_to_build() -> str:
    python = subprocess.list2cmdline([sys.executable.replace("pythonw.exe", "python.exe")])
    pip = f"{python} -m pip install --force-reinstall --no-cache-dir python-rtmidi"
    if sys.platform == "win32":
        tools, pip = "install Microsoft's Visual C++ Build Tools", f"{pip} -Csetup-args=--vsenv"
    elif sys.platform == "darwin":
        tools, pip = "run “xcode-select --install”", f"{pip} -Csetup-args=-Djack=false"
    elif shutil.which("apt"):
        tools = "run “sudo apt install g++ pkg-config libasound2-dev libjack-jackd2-dev”"
    else:
        tools = "install a C++ compiler, pkg-config and the headers of ALSA, JACK and Python"
    return f"{tools}, then run “{pip}” and start Melograft again."
