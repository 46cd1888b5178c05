"""One open input, and one open output. Inputs are polled, since a callback would make the system wait for Python."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from time import perf_counter, sleep
from typing import Any, NamedTuple

lazy import rtmidi

from melograft.engine.live.ports.backend import discard
from melograft.engine.live.ports.loopback import PROBE, PROBE_SECONDS, Loopback
from melograft.engine.live.ports.midi_messages import ALL_NOTES_OFF, STOP, Held, Message, controls_at_rest
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM

_CLOSING_SECONDS = 0.1  # JACK drops the last messages of a port that closes at once


class Received(NamedTuple):
    system_seconds: float
    port: str
    message: Message


class MidiInput:
    def __init__(self, name: str, port: Any) -> None:
        port.ignore_types(timing=False)
        self._name, self._port, self._held = name, port, Held()
        self.loopback, self.used = Loopback(), False
        self._stamp = self._emptied_at = perf_counter()

    def read(self) -> Iterator[Received]:
        """The port's own gaps date the messages that waited while we were busy."""
        while True:
            asked_at = perf_counter()
            if not (received := self._port.get_message()):
                self._emptied_at = asked_at
                return
            (data, gap), self.used = received, True
            self._stamp = min(max(self._stamp + gap, self._emptied_at), perf_counter())
            if not self.loopback.is_ours(self._stamp, message := Message.from_bytes(data)):
                self._held.follow(message)
                yield Received(self._stamp, self._name, message)

    def close(self) -> list[Received]:
        """Its last messages, and those that let go of whatever it was holding."""
        last = list(self.read())
        discard(self._port)
        return last + [Received(perf_counter(), self._name, message) for message in self._held.release()]


class MidiOutput:
    def __init__(self, port: Any, sent: Callable[[float, Message], None]) -> None:
        self._port, self._held, self._sent = port, Held(), sent
        self._queue: list[tuple[float, int, Message]] = []
        self._order = count()
        self._instruments: dict[tuple[int, int, int], Message] = {}
        self._clocked = False
        self._next_probe = 0.0

    def send(self, message: Message, time: float) -> None:
        heapq.heappush(self._queue, (time, next(self._order), message._replace(channel=message.channel % 16)))

    def flush(self, now: float) -> None:
        while self._queue and self._queue[0][0] <= now:
            self._write(heapq.heappop(self._queue)[2])

    def cancel(self) -> None:
        self._queue.clear()
        for message in self._held.release() + [Message(0, STOP)] * self._clocked:
            self._write(message)
        self.probe_again()

    def probe_again(self) -> None:
        self._next_probe = 0.0

    def panic(self) -> None:
        self.cancel()
        for channel in range(16):
            for message in (*controls_at_rest(channel), Message(channel, CONTROLLER, ALL_NOTES_OFF)):
                self._write(message)

    def close(self) -> None:
        self.cancel()
        sleep(_CLOSING_SECONDS)
        discard(self._port)

    def _write(self, message: Message) -> None:
        channel, kind, first, _ = message
        if kind == CONTROLLER and first in (BANK, BANK_FINE) or kind == PROGRAM:
            # Told again at every loop, it would throw away the sound that the composer has since chosen in the DAW.
            setting = channel, kind, first * (kind == CONTROLLER)
            if self._instruments.get(setting) == message:
                return
            self._instruments.pop((channel, PROGRAM, 0), None)
            self._instruments[setting] = message
        if message.is_clock:
            self._clocked = kind != STOP
        self._held.follow(message)
        if (now := perf_counter()) >= self._next_probe:
            self._next_probe = now + PROBE_SECONDS
            self._transmit(now, PROBE)
        self._transmit(now, message)

    def _transmit(self, now: float, message: Message) -> None:
        self._sent(now, message)
        with suppress(rtmidi.RtMidiError):  # it was unplugged, which the next scan will find
            self._port.send_message(message.to_bytes())
