"""The composer's devices and recording habits, kept between runs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.music.time import Metre


@dataclass(frozen=True)
class Preferences:
    audio_output: str = ""  # empty for the first that works
    soundfont: str = ""  # empty for the usual one
    ignored_inputs: frozenset[str] = frozenset()
    midi_output: str = ""  # empty for none
    synth_too: bool = False  # the built-in sound plays along with the MIDI output
    send_clock: bool = False
    follow_clock: bool = False
    count_in: bool = True
    recording_click: bool = True
    overdub: bool = False
    latency_ms: int = 0  # recorded notes are moved earlier by this much, beyond the audio buffer's delay
    clip_bpm: int = 100  # for a recording that is not an overdub
    clip_metre: Metre = Metre()

    @property
    def soundfont_path(self) -> Path | None:
        return Path(self.soundfont) if self.soundfont else None


def read_preferences() -> Preferences:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=Preferences)
    except OSError, ValueError:
        return Preferences()


def write_preferences(preferences: Preferences) -> None:
    """If they cannot be kept, they still hold for this run."""
    with suppress(OSError, UnwritableFile):
        _path().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path()) as file:
            file.write(msgspec.json.encode(preferences))


def _path() -> Path:
    return user_config_path("melograft", appauthor=False) / "devices.json"
