"""Bytes to events. Neither the track count nor a chunk's length is trusted, and whole events are always kept."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from melograft.engine.errors import UnreadableMidi
from melograft.engine.music.notes import Ints

NOTE_OFF, NOTE_ON, META, SYSEX, END_OF_TRACK = 0x80, 0x90, 0xFF, 0xF0, 0x2F
MOST_EVENTS, MOST_ODD_EVENTS, MOST_TRACKS = 2_000_000, 300_000, 1_000

_NUMBER = rb"[\x80-\xff]{0,3}[\x00-\x7f]"
_LENGTH = re.compile(_NUMBER)
_EVENT_HEAD = re.compile(rb"([\x80-\xff]??)(%b)([\x80-\xff]?)" % _NUMBER)
# Nearly all of a file is runs of events with two data bytes, which the regex engine crosses at C speed.
_PLAIN_RUN = re.compile(rb"(?:%b[\x80-\xbf\xe0-\xef]?[\x00-\x7f][\x00-\x7f]){1,2048}" % _NUMBER)
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_PLACEHOLDER = b"\xff\0\0"
_CLAMPED = bytes(min(byte, 127) for byte in range(256))


class Meta(NamedTuple):
    track: int
    tick: int
    kind: int  # the meta type, or SYSEX
    payload: bytes


@dataclass(frozen=True)
class Events:
    """Channel events as columns in file order, and the rest as a list."""

    format: int
    division: int
    track: Ints
    tick: Ints
    status: Ints
    first: Ints
    second: Ints
    metas: list[Meta]
    notices: list[str]


def parse_events(data: bytes) -> Events:
    header = data.find(b"MThd")
    if header < 0 or len(data) < header + 14:
        raise UnreadableMidi("it is not a MIDI file" if data else "it is empty")
    file_format, promised, division = (int.from_bytes(data[at : at + 2]) for at in range(header + 8, header + 14, 2))
    stream = _Stream(data)
    notices = []
    position = header + 14
    while (chunk := data.find(b"MTrk", position)) >= 0:
        position, whole = stream.add_track(chunk)
        if not whole:
            notices.append(f"The file is cut short in track {len(stream.track_starts)}.")
    if (found := len(stream.track_starts)) < promised:
        notices.append(f"The file lists {promised} tracks but holds {found}, so some may be missing.")
    return stream.events(file_format, division, notices)


class _Stream:
    """The tracks rewritten so that each event is a delta, perhaps a status, and two data bytes.

    Every event then has exactly three bytes under 0x80, which lets numpy find them all at once.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.even = bytearray()
        self.track_starts: list[int] = []
        self.metas: list[tuple[int, int, bytes]] = []  # offset in `even`, kind, payload
        self.odd_events = 0

    def add_track(self, chunk: int) -> tuple[int, bool]:
        """Returns where to look for the next chunk, and whether this one was whole."""
        if len(self.track_starts) == MOST_TRACKS:
            raise UnreadableMidi(f"it has more than {MOST_TRACKS:,} tracks")
        self.track_starts.append(len(self.even))
        data, even, position = self.data, self.even, chunk + 8
        stated_end = position + int.from_bytes(data[chunk + 4 : position])
        end = self._track_end(position, stated_end)
        width = 0  # data bytes of the running status
        while position < end:
            if width == 2 and (run := _PLAIN_RUN.match(data, position, end)):
                even += run[0]
                position = run.end()
            if position == end or not (head := _EVENT_HEAD.match(data, position, end)):
                break
            self.odd_events += 1
            if self.odd_events > MOST_ODD_EVENTS or len(even) > 4 * MOST_EVENTS:
                raise UnreadableMidi("it has far more events than any song")
            fifth_byte, delta, status = head.groups()
            if fifth_byte > b"\x80":  # a step back in time, which Ableton Live 9 wrote as a huge one forward
                delta = b"\0"
            position = head.end()
            if status in (b"\xff", b"\xf0", b"\xf7"):
                if not (length := _LENGTH.match(data, position + (status == b"\xff"), end)):
                    return end, False
                kind = data[position] if status == b"\xff" else SYSEX
                position = length.end() + _number(length[0])
                if position <= end:
                    self.metas.append((len(even), kind, data[length.end() : position]))
                    even += delta + _PLACEHOLDER
                if kind == END_OF_TRACK:
                    return min(position, end), True
            elif status > b"\xf0" or not (status or width):
                position += _SYSTEM_DATA_BYTES.get(status[0], 0) if status else 1
                even += delta + _PLACEHOLDER
            else:
                if status:
                    width = 1 if b"\xc0" <= status < b"\xe0" else 2
                position += width
                if position <= end:
                    even += delta + status + data[position - width : position].translate(_CLAMPED).ljust(2, b"\0")
        return end, position == end and stated_end <= len(data)

    def _track_end(self, start: int, stated_end: int) -> int:
        data = self.data
        if stated_end == len(data) or data.startswith(b"MTrk", stated_end):
            return stated_end
        following = data.find(b"MTrk", start)
        return following if following >= 0 else len(data)

    def events(self, file_format: int, division: int, notices: list[str]) -> Events:
        even = np.frombuffer(self.even, np.uint8)
        delta_at, first_at, second_at = np.flatnonzero(even < 0x80).reshape(-1, 3).T
        starts = np.append(0, second_at + 1)[:-1]
        delta = even[delta_at].astype(np.int64)
        for place in (1, 2, 3):
            longer = np.flatnonzero(delta_at - starts >= place)
            delta[longer] += (even[delta_at[longer] - place].astype(np.int64) & 0x7F) << 7 * place

        track_firsts = np.searchsorted(starts, self.track_starts)
        track = np.repeat(np.arange(len(track_firsts)), np.diff(track_firsts, append=len(starts)))
        elapsed = np.append(0, np.cumsum(delta))
        tick = elapsed[1:] - elapsed[track_firsts][track]

        rows = np.searchsorted(starts, [offset for offset, _, _ in self.metas])
        places = zip(track[rows].tolist(), tick[rows].tolist(), self.metas, strict=True)
        metas = [Meta(in_track, at, kind, payload) for in_track, at, (_, kind, payload) in places]

        played = np.flatnonzero(even[delta_at + 1] != META)
        stated = even[delta_at[played] + 1]
        stating = np.arange(len(played)) * (stated >= 0x80)
        status = stated[np.maximum.accumulate(stating)].astype(np.int64)
        first, second = (even[at[played]].astype(np.int64) for at in (first_at, second_at))
        return Events(file_format, division, track[played], tick[played], status, first, second, metas, notices)


def _number(encoded: bytes) -> int:
    value = 0
    for byte in encoded:
        value = value << 7 | byte & 0x7F
    return value
