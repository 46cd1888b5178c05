"""Telling our own output from a player's keys, on an input that the output leads back to.

No name gives a loopback away, and a DAW or a synth can make one at any time. So the output sends a probe ahead of its
messages. While an input returns the probe, whatever it repeats of the output is dropped, and all else is kept.
"""

import math
from collections import deque

from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.midi_messages import Message

PROBE = Message(0, NOTE_OFF, 127)  # ends a note above any instrument's range, so it neither sounds nor is recorded
PROBE_SECONDS = 1.0  # from one to the next, while there is something to send
_RETURN_SECONDS = 1.0  # the longest way round


class Loopback:
    """One for each input."""

    def __init__(self) -> None:
        self._sent: deque[tuple[float, Message]] = deque(maxlen=2**12)
        self._looped_until = -math.inf

    def note_sent(self, time: float, message: Message) -> None:
        self._sent.append((time, _comparable(message)))

    def is_ours(self, time: float, message: Message) -> bool:
        """Each message that was sent accounts for one that arrives."""
        comparable = _comparable(message)
        if comparable != PROBE and time > self._looped_until:
            return False
        while self._sent and self._sent[0][0] < time - _RETURN_SECONDS:
            self._sent.popleft()
        sent = next((sent for sent in self._sent if sent[1] == comparable), None)
        if not sent:
            return False
        self._sent.remove(sent)
        if comparable == PROBE:
            self._looped_until = time + PROBE_SECONDS + _RETURN_SECONDS
        return True


def _comparable(message: Message) -> Message:
    """A DAW may pass it on in another channel, and write a note's end in the other way."""
    _, kind, first, second = message
    ends_note = kind == NOTE_OFF or kind == NOTE_ON and not second
    return Message(0, NOTE_OFF, first) if ends_note else message._replace(channel=0)
