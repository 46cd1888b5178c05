"""The meta events of a written file, as bytes: the whole conductor track, and each part's head and end."""

import math
from itertools import pairwise

import mido
from mido.midifiles.meta import encode_variable_int

from melograft.engine.files.midi_in import LYRIC, MARKER, TRACK_NAME
from melograft.engine.files.midi_words import lyric_events
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre

Metas = list[tuple[int, mido.MetaMessage]]


def conductor_track(song: Song, notes_only: bool, end: int) -> bytes:
    return _encoded_metas([*_conductor(song, notes_only, end), (end, mido.MetaMessage("end_of_track"))])


def track_head(name: str, port: int | None) -> bytes:
    ports = [] if port is None else [(0, mido.MetaMessage("midi_port", port=port))]
    return _encoded_metas([(0, _text(TRACK_NAME, name)), *ports])


def track_end(after_ticks: int) -> bytes:
    return _encoded_metas([(after_ticks, mido.MetaMessage("end_of_track"))])


def _conductor(song: Song, notes_only: bool, end: int) -> Metas:
    events = [
        (tick, mido.MetaMessage("time_signature", numerator=metre.numerator, denominator=metre.denominator))
        for tick, metre in _written_metres(song)
    ]
    if not notes_only:
        if key := song.key_signature:
            events.append((0, mido.MetaMessage("key_signature", key=key.spell(key.tonic) + "m" * key.minor)))
        for tick, bpm in song.timeline.tempos:
            events.append((tick, mido.MetaMessage("set_tempo", tempo=min(mido.bpm2tempo(bpm), 0xFFFFFF))))
        events += [(tick, _text(MARKER, text)) for tick, text in song.markers]
        events += [(tick, _text(LYRIC, text)) for tick, text in lyric_events(song.lyrics)]
    return sorted((event for event in events if event[0] <= end), key=lambda event: event[0])


def _written_metres(song: Song) -> list[tuple[int, Metre]]:
    """The metre map, in which a bar cut short by a change gets a metre of its own: DAWs know no other way."""
    metres = dict(song.timeline.metres)
    for (start, metre), (stop, _) in pairwise(song.timeline.metres):
        short = (stop - start) % metre.bar_ticks(song.ticks_per_quarter)
        units, rest = divmod(short, song.ticks_per_quarter // 8)
        unit = math.gcd(units, 8)
        if short and not rest and units // unit <= 64:
            metres[stop - short] = Metre(units // unit, 32 // unit)
    return sorted(metres.items())


def _encoded_metas(events: Metas) -> bytes:
    encoded, now = bytearray(), 0
    for tick, message in events:
        encoded.extend(encode_variable_int(tick - now) + message.bytes())
        now = tick
    return bytes(encoded)


def _text(kind: int, text: str) -> mido.MetaMessage:
    """Given as bytes, because mido takes its character set from a global that threads would share."""
    return mido.UnknownMetaMessage(kind, text.encode(errors="replace"))
