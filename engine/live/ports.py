"""MIDI ports, through python-rtmidi.

Inputs are polled, since a callback would make the MIDI system wait for Python. Nothing tells of a port that comes or
goes, so the names are compared now and then.
"""

import heapq
import re
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import count
from time import perf_counter, sleep
from typing import Any, NamedTuple

lazy import rtmidi

from melograft.engine.live.backend import discard, open_scanners
from melograft.engine.live.loopback import PROBE, PROBE_SECONDS, Loopback
from melograft.engine.live.messages import ALL_NOTES_OFF, STOP, Held, Message, hands_off
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM

CLIENT = "Melograft"
OWN_PORT = "Melograft's own port"  # a virtual port, which other programs connect to
_HAS_VIRTUAL_PORTS = sys.platform != "win32"
_ADDRESS = re.compile(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$")  # changes on replugging
_LEAVING_SECONDS = 0.1  # JACK drops the last messages of a port that closes at once


class Received(NamedTuple):
    system_seconds: float
    port: str
    message: Message


class Input:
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


class Output:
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

    def hush(self) -> None:
        self._queue.clear()
        for message in self._held.release() + [Message(0, STOP)] * self._clocked:
            self._write(message)
        self.probe_again()

    def probe_again(self) -> None:
        self._next_probe = 0.0

    def panic(self) -> None:
        self.hush()
        for channel in range(16):
            for message in (*hands_off(channel), Message(channel, CONTROLLER, ALL_NOTES_OFF)):
                self._write(message)

    def close(self) -> None:
        self.hush()
        sleep(_LEAVING_SECONDS)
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


class Ports:
    """Keeps every input open but those ignored, and the chosen output whenever it is there."""

    def __init__(self) -> None:
        self.inputs: dict[str, Input] = {}
        self.output: Output | None = None
        self.input_names: list[str] = []
        self.output_names: list[str] = []
        self._output_name = ""
        self._unread: list[Received] = []  # from inputs that have closed
        self._sources: Any = None
        self._destinations: Any = None

    @property
    def listening(self) -> bool:
        """Whether a key might come at any moment. Our own port counts once something has been sent to it."""
        return any(name != OWN_PORT or port.used for name, port in self.inputs.items())

    def scan(self, ignored: Collection[str], output: str) -> None:
        if self._sources is None:
            self._sources, self._destinations = open_scanners(f"{CLIENT} scan")
        self.input_names, self.output_names = list(_numbers(self._sources)), list(_numbers(self._destinations))
        system, wanted = self._sources.get_current_api(), {*self.input_names} - {*ignored}
        for name in self.inputs.keys() - wanted:
            self._unread += self.inputs.pop(name).close()
        for name in wanted - self.inputs.keys():
            with suppress(rtmidi.RtMidiError):  # busy, or gone again; the next scan tries once more
                self.inputs[name] = Input(name, _opened(rtmidi.MidiIn(system, f"{CLIENT} in", 2**14), name, "in"))
                if self.output:
                    self.output.probe_again()
        if self.output and (output != self._output_name or output not in self.output_names):
            self.output.close()
            self.output = None
        if not self.output and output in self.output_names:
            with suppress(rtmidi.RtMidiError):
                port = _opened(rtmidi.MidiOut(system, CLIENT), output, "out")
                self.output, self._output_name = Output(port, self._note_sent), output

    def read(self) -> list[Received]:
        unread, self._unread = self._unread, []
        return unread + [received for port in self.inputs.values() for received in port.read()]

    def close(self) -> None:
        if self.output:
            self.output.close()
        for port in self.inputs.values():
            self._unread += port.close()
        for scanner in filter(None, (self._sources, self._destinations)):
            discard(scanner)  # a client that just vanishes holds up a JACK server
        self.inputs, self.output, self._sources, self._destinations = {}, None, None, None
        self.input_names, self.output_names = [], []

    def _note_sent(self, time: float, message: Message) -> None:
        for port in self.inputs.values():
            port.loopback.note_sent(time, message)


def _numbers(client: Any) -> dict[str, int | None]:
    """Others' ports by name, after our own. The numbers change whenever a port comes or goes, even one of ours."""
    ports: dict[str, int | None] = {OWN_PORT: None} if _HAS_VIRTUAL_PORTS else {}
    with suppress(rtmidi.RtMidiError):  # a port went while they were being listed
        # RtMidi gives UTF-8 on every system, but its wrapper expects Latin-1 on Windows and Mac Roman on macOS.
        for number, name in enumerate(client.get_ports(encoding="utf-8")):
            if name and not (_HAS_VIRTUAL_PORTS and name.startswith(CLIENT)):
                plain = _ADDRESS.sub("", name)
                ports[name if plain in ports else plain] = number
    return ports


def _opened(client: Any, name: str, direction: str) -> Any:
    """Ports open only by number, so the name is looked up just before, and checked just after."""
    try:
        if name == OWN_PORT:
            return client.open_virtual_port(f"{CLIENT} {direction}")
        if (number := _numbers(client).get(name)) is not None:
            client.open_port(number, f"{CLIENT} {direction}")
            if _numbers(client).get(name) == number:
                return client
        raise rtmidi.InvalidPortError(f"{name} has moved or gone")
    except rtmidi.RtMidiError:
        discard(client)
        raise
