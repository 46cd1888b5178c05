"""Which ports are open. Nothing tells of a port that comes or goes, so the names are compared now and then."""

import re
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Any

lazy import rtmidi

from melograft.engine.live.ports.backend import discard, open_scanners
from melograft.engine.live.ports.connections import MidiInput, MidiOutput, Received
from melograft.engine.live.ports.midi_messages import Message

CLIENT = "Melograft"
OWN_PORT = "Melograft's own port"  # a virtual port, which other programs connect to
_HAS_VIRTUAL_PORTS = sys.platform != "win32"
_ADDRESS = re.compile(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$")  # changes on replugging


class Ports:
    """Keeps every input open but those ignored, and the chosen output whenever it is there."""

    def __init__(self) -> None:
        self.inputs: dict[str, MidiInput] = {}
        self.output: MidiOutput | None = None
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
                self.inputs[name] = MidiInput(name, _opened(rtmidi.MidiIn(system, f"{CLIENT} in", 2**14), name, "in"))
                if self.output:
                    self.output.probe_again()
        if self.output and (output != self._output_name or output not in self.output_names):
            self.output.close()
            self.output = None
        if not self.output and output in self.output_names:
            with suppress(rtmidi.RtMidiError):
                port = _opened(rtmidi.MidiOut(system, CLIENT), output, "out")
                self.output, self._output_name = MidiOutput(port, self._note_sent), output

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
