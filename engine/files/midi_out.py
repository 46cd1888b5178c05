"""Write a song as type 1 MIDI that DAWs take as it is: a conductor track, then a track and a channel for each part."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import mido
import numpy as np

from melograft.engine.files.atomic import replacing
from melograft.engine.files.midi_parts import DRUM_CHANNEL, NOTE_OFF, NOTE_ON
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PRESSURE, PROGRAM
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre

_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
Timed = list[tuple[int, mido.Message | mido.MetaMessage]]


def write_midi(song: Song, path: str | Path, *, notes_only: bool = False) -> None:
    """`notes_only` leaves out tempo, programs and controllers, so that a DAW's own settings stand."""
    end = int(song.bar_lines[-1])
    midi = mido.MidiFile(type=1, ticks_per_beat=song.ticks_per_quarter, charset="utf-8")
    midi.tracks.append(_track(_conductor(song, notes_only), end))
    places = list(ports_and_channels(song))
    for part, (port, channel) in zip(song.parts, places, strict=True):
        head = [(0, mido.MetaMessage("track_name", name=part.name))]
        if any(port for port, _ in places):
            head.append((0, mido.MetaMessage("midi_port", port=port)))
        midi.tracks.append(_track(head + _performance(part, channel, notes_only), end))
    with replacing(Path(path)) as file:
        midi.save(file=file)


def ports_and_channels(song: Song) -> Iterator[tuple[int, int]]:
    """Where each part plays. Drums share channel 10, and a new port starts after 15 pitched parts."""
    free = ((port, channel) for port in count() for channel in _PITCHED_CHANNELS)
    return ((0, DRUM_CHANNEL) if part.drums else next(free) for part in song.parts)


def _conductor(song: Song, notes_only: bool) -> Timed:
    events = [
        (tick, mido.MetaMessage("time_signature", numerator=metre.numerator, denominator=metre.denominator))
        for tick, metre in _written_metres(song)
    ]
    if notes_only:
        return events
    if key := song.key_signature:
        events.append((0, mido.MetaMessage("key_signature", key=key.spell(key.tonic) + "m" * key.minor)))
    for tick, bpm in song.timeline.tempos:
        events.append((tick, mido.MetaMessage("set_tempo", tempo=min(mido.bpm2tempo(bpm), 0xFFFFFF))))
    events += [(tick, mido.MetaMessage("marker", text=text)) for tick, text in song.markers]
    events += [(tick, mido.MetaMessage("lyrics", text=text)) for tick, text in song.lyrics]
    return events


def _written_metres(song: Song) -> list[tuple[int, Metre]]:
    """The metre map, in which a bar cut short by a change gets a metre of its own: DAWs know no other way."""
    metres = dict(song.timeline.metres)
    thirty_second = song.ticks_per_quarter // 8
    for tick in [tick for tick in metres if 0 < tick < song.end]:
        start = int(song.bar_lines[song.bar_at(tick - 1)])
        units, rest = divmod(tick - start, thirty_second)
        if not rest and tick - start < song.timeline.metre_at(start).bar_ticks(song.ticks_per_quarter):
            unit = next(unit for unit in (8, 4, 2, 1) if units % unit == 0)
            metres[start] = Metre(units // unit, 32 // unit) if units // unit <= 64 else song.timeline.metre_at(start)
    return sorted(metres.items())


def _performance(part: Part, channel: int, notes_only: bool) -> Timed:
    """At one tick: note-offs, then the bank, the program and other controls, then note-ons."""
    notes = part.notes
    rows = [np.column_stack([notes.end, np.full(len(notes), NOTE_OFF), notes.pitch, np.zeros(len(notes), int)])]
    if not notes_only:
        controls = part.controls.table
        first_onset = notes.onset[0] if len(notes) else 0
        is_bank = (controls[:, 1] == CONTROLLER) & np.isin(controls[:, 2], (BANK, BANK_FINE))
        opening = is_bank & (controls[:, 0] <= first_onset)
        rows += [controls[opening] * (0, 1, 1, 1), np.array([[0, PROGRAM, part.program, 0]]), controls[~opening]]
    rows.append(np.column_stack([notes.onset, np.full(len(notes), NOTE_ON), notes.pitch, notes.velocity]))
    return [
        (tick, mido.Message.from_bytes([kind | channel, first, second][: 2 if kind in (PROGRAM, PRESSURE) else 3]))
        for tick, kind, first, second in np.concatenate(rows).tolist()
    ]


def _track(events: Timed, end: int) -> mido.MidiTrack:
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        if tick <= end:
            message.time, now = tick - now, tick
            track.append(message)
    track.append(mido.MetaMessage("end_of_track", time=end - now))
    return track
