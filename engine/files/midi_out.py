"""Write a song as type 1 MIDI that DAWs take as it is: a conductor track, then a track and a channel for each part."""

import struct
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.files.formats import Format
from melograft.engine.files.midi_channels import Channel, channels_of
from melograft.engine.files.midi_drums import DRUM_CHANNEL, are_drums
from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.files.midi_set_up import GM2_DRUM_BANK, GM2_PITCHED_BANK
from melograft.engine.music import keyswitches
from melograft.engine.music.controls import BANK, CONTROLLER, PRESSURE, PROGRAM, Control, Controls, is_bank
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part, Song
lazy from melograft.engine.files import midi_metas  # it loads mido, which the window need not wait for at its start

_LONGEST_DELTA = 0x0FFFFFFF


def write_midi(song: Song, path: str | Path, *, notes_only: bool = False) -> None:
    """`notes_only` leaves out tempo, programs and controllers, so that a DAW's own settings stand."""
    Format.MIDI.require(path)
    end = int(song.bar_lines[-1])
    if end > _LONGEST_DELTA:
        raise UnwritableFile(f"Cannot write {path}: the song is too long for a MIDI file of its resolution.")
    tracks = [midi_metas.conductor_track(song, notes_only, end)]
    parts = _written_parts(song, notes_only)
    places = channels_of(parts)
    has_ports = any(channels[0].port for channels in places)
    for part, channels in zip(parts, places, strict=True):
        played = _performance(channels, None if notes_only else part.program, end)
        head = midi_metas.track_head(part.name, channels[0].port if has_ports else None)
        tail = midi_metas.track_end(end - int(played[:, 0].max(initial=0)))
        tracks.append(head + _encoded_performance(played) + tail)
    with replacing(Path(path)) as file:
        file.write(struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), song.ticks_per_quarter))
        file.writelines(struct.pack(">4sI", b"MTrk", len(track)) + track for track in tracks)


def export_notices(song: Song, *, notes_only: bool = False) -> list[str]:
    """What a DAW may get wrong in that song's file."""
    ports = 1 + max((channels[0].port for channels in channels_of(_written_parts(song, notes_only))), default=0)
    notice = f"The parts need {ports} MIDI ports. A player that knows only one will give some the wrong instrument."
    return [notice] if ports > 1 else []


def _written_parts(song: Song, notes_only: bool) -> Sequence[Part]:
    """A keyswitch is a note to a DAW, so it stays when the controls go."""
    if not notes_only:
        return _declared(song.parts, song.ticks_per_quarter)
    return [
        Part(x.name, x.notes, drums=x.drums, controls=keyswitches.as_controls(keyswitches.apart(x.controls)[0]))
        for x in song.parts
    ]


def _declared(parts: Sequence[Part], quarter: int) -> list[Part]:
    """A General MIDI 2 bank marks drums that would be read back as pitches, and pitches that would be read as drums."""
    placed = [replace(x, track=i, channel=DRUM_CHANNEL * x.drums) for i, x in enumerate(parts) if len(x.notes)]
    misread = {x.track for x, drums in zip(placed, are_drums(placed, quarter), strict=True) if drums != x.drums}

    def marked(part: Part) -> Part:
        bank = Control(0, CONTROLLER, BANK, GM2_DRUM_BANK if part.drums else GM2_PITCHED_BANK)
        return replace(part, controls=Controls([*part.controls, bank]))

    return [marked(part) if index in misread else part for index, part in enumerate(parts)]


def _performance(channels: list[Channel], program: int | None, end: int) -> Ints:
    """Rows of tick, status and two data bytes.

    At one tick: note-offs, bank, program, other controls, keyswitches, note-ons.
    """
    first_onset = min((int(channel.keys.onset[0]) for channel in channels if len(channel.keys)), default=0)
    by_channel = []
    for _, number, keys, all_controls, all_switches in channels:
        controls, switches = all_controls.starting_in(0, end + 1).table, all_switches.starting_in(0, end)
        opening = is_bank(controls) & (controls[:, 0] <= first_onset)
        groups = [
            *(_rows(np.minimum(notes.end, end), NOTE_OFF, notes.pitch, 0) for notes in (keys, switches)),
            controls[opening] * (0, 1, 1, 1),
            Controls([] if program is None else [(0, PROGRAM, program, 0)]).table,
            controls[~opening],
            *(_rows(notes.onset, NOTE_ON, notes.pitch, notes.velocity) for notes in (switches, keys)),
        ]
        by_channel.append([group + (0, number, 0, 0) for group in groups])
    rows: Ints = np.concatenate([group for alike in zip(*by_channel, strict=True) for group in alike])
    return rows[np.argsort(rows[:, 0], kind="stable")]


def _rows(*columns: Ints | int) -> Ints:
    return np.column_stack(np.broadcast_arrays(*columns))


def _encoded_performance(rows: Ints) -> bytes:
    """All at once, since a mido message for each event takes twenty times as long."""
    tick, status, first, second = rows.T
    sevens = np.diff(tick, prepend=0)[:, None] >> (21, 14, 7, 0)
    spelled = np.column_stack([sevens & 0x7F | (0x80, 0x80, 0x80, 0), status, first & 0x7F, second & 0x7F])
    needed = np.ones(spelled.shape, bool)
    needed[:, :3] = sevens[:, :3] > 0
    needed[:, -1] = ~np.isin(status & 0xF0, (PROGRAM, PRESSURE))
    return bytes(spelled[needed].astype(np.uint8))
