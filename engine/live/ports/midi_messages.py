"""MIDI messages on the synth's 256 channels. A channel's remainder by 16 is its channel on a MIDI port."""

from typing import NamedTuple

from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.music.controls import BEND, CONTROLLER, PRESSURE, PROGRAM, SUSTAIN

SONG_CHANNELS = 240  # the last sixteen are the composer's own
KEYS_CHANNEL, AUDITION_CHANNEL, CLICK_CHANNEL = SONG_CHANNELS, SONG_CHANNELS + 1, SONG_CHANNELS + DRUM_CHANNEL
ALL_CHANNELS = SONG_CHANNELS + 16

SONG_POSITION, PULSE, START, CONTINUE, STOP = 0xF2, 0xF8, 0xFA, 0xFB, 0xFC
PULSES_PER_QUARTER = 24
MODULATION, SOSTENUTO, ALL_SOUND_OFF, ALL_NOTES_OFF = 1, 66, 120, 123
BEND_CENTRE = 64  # the high byte

_LENGTHS = {PROGRAM: 2, PRESSURE: 2, PULSE: 1, START: 1, CONTINUE: 1, STOP: 1}


class Message(NamedTuple):
    channel: int
    kind: int  # the status byte without its channel
    first: int = 0
    second: int = 0

    @classmethod
    def from_bytes(cls, data: list[int]) -> Message:
        channel = data[0] & 15 if data[0] < 0xF0 else 0
        return cls(channel, data[0] - channel, *data[1:3])

    def to_bytes(self) -> list[int]:
        return [self.kind | self.channel % 16, self.first, self.second][: _LENGTHS.get(self.kind, 3)]

    @property
    def is_clock(self) -> bool:
        return self.kind >= 0xF0


def pedals_up(channel: int) -> list[Message]:
    return [Message(channel, CONTROLLER, pedal, 0) for pedal in (SUSTAIN, SOSTENUTO)]


def controls_at_rest(channel: int) -> list[Message]:
    """What a keyboard would send if its player let go of the pedals and wheels."""
    return [*pedals_up(channel), Message(channel, CONTROLLER, MODULATION, 0), Message(channel, BEND, 0, BEND_CENTRE)]


class Held:
    """The keys, pedals and wheels that a stream of messages has left down."""

    def __init__(self) -> None:
        self._releases: dict[Message, None] = {}

    def follow(self, message: Message) -> None:
        channel, kind, first, second = message
        if kind in (NOTE_ON, NOTE_OFF):
            release, down = Message(channel, NOTE_OFF, first), kind == NOTE_ON and second > 0
        else:
            setting = (kind, 0 if kind == BEND else first)
            release = next((rest for rest in controls_at_rest(channel) if rest[1:3] == setting), message)
            down = release != message
        if down:
            self._releases[release] = None
        else:
            self._releases.pop(release, None)

    def release(self) -> list[Message]:
        releases, self._releases = list(self._releases), {}
        return releases
