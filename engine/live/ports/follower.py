"""Following another program's MIDI clock. Many keyboards send pulses all day, so only the leader's count."""

from collections import defaultdict, deque

import numpy as np

from melograft.engine.live.ports.midi_messages import (
    CONTINUE,
    PULSE,
    PULSES_PER_QUARTER,
    SONG_POSITION,
    START,
    STOP,
    Message,
)

_SILENCE_SECONDS = 1.0


class Follower:
    def __init__(self) -> None:
        self._rolling = False
        self._leader = ""  # the port that last sent Start or Continue
        self._next_pulse: defaultdict[str, int] = defaultdict(int)  # by port, since a position comes before Continue
        self._pulses: deque[tuple[float, int]] = deque(maxlen=2 * PULSES_PER_QUARTER)

    def receive(self, time: float, port: str, message: Message) -> float | None:
        """Where the leader sets off from, in quarters, if this is its first pulse after a start or a jump."""
        kind = message.kind
        if kind in (START, SONG_POSITION):
            self._next_pulse[port] = (message.first + 128 * message.second) * PULSES_PER_QUARTER // 4
        if kind in (START, CONTINUE):
            self._leader = port
        if port != self._leader:
            return None
        if kind in (START, CONTINUE, STOP):
            self._rolling = kind != STOP
        if kind in (START, CONTINUE, STOP, SONG_POSITION):
            self._pulses.clear()
        elif kind == PULSE and self._rolling:
            self._pulses.append((time, pulse := self._next_pulse[port]))
            self._next_pulse[port] += 1
            return pulse / PULSES_PER_QUARTER if len(self._pulses) == 1 else None
        return None

    @property
    def knows_tempo(self) -> bool:
        return len(self._pulses) >= 4 and self._pulses[-1][0] > self._pulses[0][0]

    def has_stopped(self, now: float) -> bool:
        return not self._rolling or bool(self._pulses) and now - self._pulses[-1][0] > _SILENCE_SECONDS

    def quarters_at(self, time: float) -> float:
        """By a line through the last two beats' pulses, since each one alone is uneven."""
        times, pulses = np.array(self._pulses).T
        return float(np.polyfit(times - time, pulses, 1)[1] / PULSES_PER_QUARTER)
