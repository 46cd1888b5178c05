"""Write a song as type 1 MIDI that DAWs take as it is: a conductor track, then a track and a channel for each part."""

import math
import struct
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

import mido
import numpy as np
from mido.midifiles.meta import encode_variable_int

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.files.midi_in import LYRIC, MARKER, TRACK_NAME
from melograft.engine.files.midi_parts import DRUM_CHANNEL, NOTE_OFF, NOTE_ON
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PRESSURE, PROGRAM
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre

_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_LONGEST_DELTA = 0x0FFFFFFF
Metas = list[tuple[int, mido.MetaMessage]]


def write_midi(song: Song, path: str | Path, *, notes_only: bool = False) -> None:
    """`notes_only` leaves out tempo, programs and controllers, so that a DAW's own settings stand."""
    end = int(song.bar_lines[-1])
    if end > _LONGEST_DELTA:
        raise UnwritableFile(f"Cannot write {path}: the song is too long for a MIDI file of its resolution.")
    tracks = [_encoded_metas([*_conductor(song, notes_only, end), (end, mido.MetaMessage("end_of_track"))])]
    places = list(ports_and_channels(song))
    for part, (port, channel) in zip(song.parts, places, strict=True):
        head = [(0, _text(TRACK_NAME, part.name))]
        if any(port for port, _ in places):
            head.append((0, mido.MetaMessage("midi_port", port=port)))
        played = _performance(part, notes_only, end)
        tail = [(end - int(played[:, 0].max(initial=0)), mido.MetaMessage("end_of_track"))]
        tracks.append(_encoded_metas(head) + _encoded_performance(played, channel) + _encoded_metas(tail))
    with replacing(Path(path)) as file:
        file.write(struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), song.ticks_per_quarter))
        file.writelines(struct.pack(">4sI", b"MTrk", len(track)) + track for track in tracks)


def ports_and_channels(song: Song) -> Iterator[tuple[int, int]]:
    """Where each part plays. Drums share channel 10, and a new port starts after 15 pitched parts."""
    free = ((port, channel) for port in count() for channel in _PITCHED_CHANNELS)
    return ((0, DRUM_CHANNEL) if part.drums else next(free) for part in song.parts)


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
        events += [(tick, _text(LYRIC, text)) for tick, text in song.lyrics]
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


def _performance(part: Part, notes_only: bool, end: int) -> Ints:
    """Rows of tick, kind and two data bytes. At one tick: note-offs, bank, program, other controls, note-ons."""
    notes = part.notes
    groups = [np.column_stack([notes.end, np.full(len(notes), NOTE_OFF), notes.pitch, np.zeros(len(notes), int)])]
    if not notes_only:
        controls = part.controls.starting_in(0, end + 1).table
        first_onset = notes.onset[0] if len(notes) else 0
        is_bank = (controls[:, 1] == CONTROLLER) & np.isin(controls[:, 2], (BANK, BANK_FINE))
        opening = is_bank & (controls[:, 0] <= first_onset)
        groups += [controls[opening] * (0, 1, 1, 1), np.array([[0, PROGRAM, part.program, 0]]), controls[~opening]]
    groups.append(np.column_stack([notes.onset, np.full(len(notes), NOTE_ON), notes.pitch, notes.velocity]))
    rows: Ints = np.concatenate(groups)
    return rows[np.argsort(rows[:, 0], kind="stable")]


def _encoded_performance(rows: Ints, channel: int) -> bytes:
    """All at once, since a mido message for each event takes twenty times as long."""
    tick, kind, first, second = rows.T
    sevens = np.diff(tick, prepend=0)[:, None] >> (21, 14, 7, 0)
    spelled = np.column_stack([sevens & 0x7F | (0x80, 0x80, 0x80, 0), kind | channel, first & 0x7F, second & 0x7F])
    needed = np.ones(spelled.shape, bool)
    needed[:, :3] = sevens[:, :3] > 0
    needed[:, -1] = (kind != PROGRAM) & (kind != PRESSURE)
    return bytes(spelled[needed].astype(np.uint8))


def _encoded_metas(events: Metas) -> bytes:
    encoded, now = bytearray(), 0
    for tick, message in events:
        encoded.extend(encode_variable_int(tick - now) + message.bytes())
        now = tick
    return bytes(encoded)


def _text(kind: int, text: str) -> mido.MetaMessage:
    """Given as bytes, because mido takes its character set from a global that threads would share."""
    return mido.UnknownMetaMessage(kind, text.encode(errors="replace"))
