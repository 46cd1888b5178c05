"""Write a song as type 1 MIDI that DAWs take as it is: a conductor track, then a track and a channel for each part."""

import struct
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.files.formats import Format
from melograft.engine.files.midi_parts import DRUM_CHANNEL, NOTE_OFF, NOTE_ON
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PRESSURE, PROGRAM
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part, Song
lazy from melograft.engine.files import midi_metas  # it loads mido, which the window need not wait for at its start

_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_LONGEST_DELTA = 0x0FFFFFFF


def write_midi(song: Song, path: str | Path, *, notes_only: bool = False) -> None:
    """`notes_only` leaves out tempo, programs and controllers, so that a DAW's own settings stand."""
    Format.MIDI.require(path)
    end = int(song.bar_lines[-1])
    if end > _LONGEST_DELTA:
        raise UnwritableFile(f"Cannot write {path}: the song is too long for a MIDI file of its resolution.")
    tracks = [midi_metas.conductor_track(song, notes_only, end)]
    places = list(ports_and_channels(song))
    has_ports = any(port for port, _ in places)
    for part, (port, channel) in zip(song.parts, places, strict=True):
        played = _performance(part, notes_only, end)
        head = midi_metas.track_head(part.name, port if has_ports else None)
        tail = midi_metas.track_end(end - int(played[:, 0].max(initial=0)))
        tracks.append(head + _encoded_performance(played, channel) + tail)
    with replacing(Path(path)) as file:
        file.write(struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), song.ticks_per_quarter))
        file.writelines(struct.pack(">4sI", b"MTrk", len(track)) + track for track in tracks)


def ports_and_channels(song: Song) -> Iterator[tuple[int, int]]:
    """Where each part plays. Drums share channel 10, and a new port starts after 15 pitched parts."""
    free = ((port, channel) for port in count() for channel in _PITCHED_CHANNELS)
    return ((0, DRUM_CHANNEL) if part.drums else next(free) for part in song.parts)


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
