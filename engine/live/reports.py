"""What the sound process tells the window."""

from dataclasses import dataclass
from typing import NamedTuple

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.sound.playback import Place


@dataclass(frozen=True)
class Playhead:
    playing: bool
    place: Place | None  # none once the last bar has ended
    requests_done: int  # shows whether it already knows of the latest seek


@dataclass(frozen=True)
class Devices:
    audio_output: str = ""  # the one in use; empty while there is no sound
    audio_outputs: tuple[str, ...] = ()
    open_inputs: tuple[str, ...] = ()
    midi_inputs: tuple[str, ...] = ()
    midi_output_open: bool = False
    midi_outputs: tuple[str, ...] = ()


class Played(NamedTuple):
    seconds: float
    quarters: float | None  # how far playback had travelled, if it was running
    message: Message


@dataclass(frozen=True)
class Problem:
    text: str


@dataclass(frozen=True)
class RecordingEnded:
    """Comes after the last note that belongs to the recording."""

    travelled_quarters: float


Report = Playhead | Devices | Played | Problem | RecordingEnded
