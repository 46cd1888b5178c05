"""MIDI ports, through python-rtmidi.

Inputs are polled, since a callback would make the MIDI system wait for Python. Nothing tells of a port that comes or
goes, so the names are compared now and then.
"""

import heapq
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count
from time import perf_counter, sleep
from typing import Any

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.live.messages import ALL_NOTES_OFF, STOP, Held, Message, hands_off
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM

CLIENT = "Melograft"
OWN_PORT = "Melograft's own port"  # a virtual port, which other programs connect to
_HAS_VIRTUAL_PORTS = sys.platform != "win32"
_ADDRESS = re.compile(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$")  # changes on replugging
_LOOPBACK = re.compile("midi through|loop|iac", re.IGNORECASE)  # its other end would play our output back to us
_LEAVING_SECONDS = 0.1  # JACK drops the last messages of a port that closes at once
_NO_SYSTEM = (
    "MIDI keyboards and ports are off, because there is no MIDI system: load ALSA's sequencer (snd-seq) or start JACK."
)


class Input:
    def __init__(self, port: Any) -> None:
        port.ignore_types(timing=False)
        self._port, self._held = port, Held()
        self.used = False
        self._stamp = self._emptied_at = perf_counter()

    def read(self) -> Iterator[tuple[float, Message]]:
        """Messages with their system times. The port's own gaps date those that waited while we were busy."""
        while True:
            asked_at = perf_counter()
            if not (received := self._port.get_message()):
                self._emptied_at = asked_at
                return
            (data, gap), self.used = received, True
            self._stamp = min(max(self._stamp + gap, self._emptied_at), perf_counter())
            self._held.follow(message := Message.from_bytes(data))
            yield self._stamp, message

    def close(self) -> list[tuple[float, Message]]:
        """Its last messages, and those that let go of whatever it was holding."""
        last = list(self.read())
        self._port.delete()
        return last + [(perf_counter(), message) for message in self._held.release()]


class Output:
    def __init__(self, port: Any) -> None:
        self._port, self._held = port, Held()
        self._queue: list[tuple[float, int, Message]] = []
        self._order = count()
        self._instruments: dict[tuple[int, int, int], Message] = {}
        self._clocked = False

    def send(self, message: Message, time: float) -> None:
        heapq.heappush(self._queue, (time, next(self._order), message._replace(channel=message.channel % 16)))

    def flush(self, now: float) -> None:
        while self._queue and self._queue[0][0] <= now:
            self._write(heapq.heappop(self._queue)[2])

    def hush(self) -> None:
        self._queue.clear()
        for message in self._held.release() + [Message(0, STOP)] * self._clocked:
            self._write(message)

    def panic(self) -> None:
        self.hush()
        for channel in range(16):
            for message in (*hands_off(channel), Message(channel, CONTROLLER, ALL_NOTES_OFF)):
                self._write(message)

    def close(self) -> None:
        self.hush()
        sleep(_LEAVING_SECONDS)
        self._port.delete()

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
        with suppress(OSError):  # it was unplugged, which the next scan will find
            self._port.send_message(message.to_bytes())


class Ports:
    """Keeps every input open but those ignored, and the chosen output whenever it is there."""

    def __init__(self) -> None:
        self.inputs: dict[str, Input] = {}
        self.output: Output | None = None
        self.input_names: list[str] = []
        self.output_names: list[str] = []
        self._output_name = ""
        self._last_words: list[tuple[float, Message]] = []
        self._sources: Any = None
        self._destinations: Any = None

    @property
    def listening(self) -> bool:
        """Whether a key might come at any moment. Our own port counts once something has been sent to it."""
        return any(name != OWN_PORT or port.used for name, port in self.inputs.items())

    def scan(self, ignored: Collection[str], output: str) -> None:
        if self._sources is None:
            self._connect()
        sources, destinations = _named(self._sources), _named(self._destinations)
        self.input_names, self.output_names = list(sources), list(destinations)
        wanted = sources.keys() - {*ignored, output if _LOOPBACK.search(output) else ""}
        for name in self.inputs.keys() - wanted:
            self._last_words += self.inputs.pop(name).close()
        for name in wanted - self.inputs.keys():
            with suppress(OSError, ValueError):  # busy, or gone again; the next scan tries once more
                port = type(self._sources)(self._sources.get_current_api(), f"{CLIENT} in", queue_size_limit=2**14)
                self.inputs[name] = Input(_opened(port, sources[name], "in"))
        if self.output and (output != self._output_name or output not in destinations):
            self.output.close()
            self.output = None
        if not self.output and output in destinations:
            with suppress(OSError, ValueError):
                port = type(self._destinations)(self._destinations.get_current_api(), CLIENT)
                self.output, self._output_name = Output(_opened(port, destinations[output], "out")), output

    def read(self) -> list[tuple[float, Message]]:
        heard, self._last_words = self._last_words, []
        return heard + [timed for port in self.inputs.values() for timed in port.read()]

    def close(self) -> None:
        if self.output:
            self.output.close()
        for port in self.inputs.values():
            self._last_words += port.close()
        for scanner in filter(None, (self._sources, self._destinations)):
            scanner.delete()  # a client that just vanishes holds up a JACK server
        self.inputs, self.output, self._sources, self._destinations = {}, None, None, None
        self.input_names, self.output_names = [], []

    def _connect(self) -> None:
        """To one system only: where JACK mirrors ALSA's ports, both would deliver every note."""
        try:
            import rtmidi
        except ImportError as error:
            raise DeviceUnavailable(_NO_SYSTEM) from error
        for system in rtmidi.get_compiled_api():
            with suppress(OSError):
                self._destinations = rtmidi.MidiOut(system, f"{CLIENT} scan")
                self._sources = rtmidi.MidiIn(system, f"{CLIENT} scan")
                return
        raise DeviceUnavailable(_NO_SYSTEM)


def _named(scanner: Any) -> dict[str, int | None]:
    """Others' ports with their numbers, after our own."""
    ports: dict[str, int | None] = {OWN_PORT: None} if _HAS_VIRTUAL_PORTS else {}
    with suppress(OSError, ValueError):  # a port went while they were being listed
        for number, name in enumerate(scanner.get_ports()):
            if name and not name.startswith(CLIENT):
                plain = _ADDRESS.sub("", name)
                ports[name if plain in ports else plain] = number
    return ports


def _opened(port: Any, number: int | None, direction: str) -> Any:
    name = f"{CLIENT} {direction}"
    try:
        return port.open_virtual_port(name) if number is None else port.open_port(number, name)
    except OSError, ValueError:
        port.delete()
        raise
