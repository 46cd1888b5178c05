"""Following another program's MIDI clock."""

from collections import deque

import numpy as np

from melograft.engine.live.messages import CONTINUE, PULSE, PULSES_PER_QUARTER, SONG_POSITION, START, STOP, Message

_SILENCE_SECONDS = 1.0


class Follower:
    def __init__(self) -> None:
        self._rolling = False
        self._pulse = 0  # the next one's place in the song
        self._heard: deque[tuple[float, int]] = deque(maxlen=2 * PULSES_PER_QUARTER)

    def hear(self, time: float, message: Message) -> float | None:
        """Where the leader sets off from, in quarters, if this is its first pulse after a start or a jump."""
        if message.kind == PULSE and self._rolling:
            self._heard.append((time, self._pulse))
            self._pulse += 1
            return (self._pulse - 1) / PULSES_PER_QUARTER if len(self._heard) == 1 else None
        if message.kind in (START, CONTINUE, STOP):
            self._rolling = message.kind != STOP
            self._pulse *= message.kind != START
            self._heard.clear()
        elif message.kind == SONG_POSITION:
            self._pulse = (message.first + 128 * message.second) * PULSES_PER_QUARTER // 4
            self._heard.clear()
        return None

    @property
    def knows_tempo(self) -> bool:
        return len(self._heard) >= 4 and self._heard[-1][0] > self._heard[0][0]

    def has_stopped(self, now: float) -> bool:
        return not self._rolling or bool(self._heard) and now - self._heard[-1][0] > _SILENCE_SECONDS

    def quarters_at(self, time: float) -> float:
        """By a line through the last two beats' pulses, since each one alone is uneven."""
        times, pulses = np.array(self._heard).T
        return float(np.polyfit(times - time, pulses, 1)[1] / PULSES_PER_QUARTER)
