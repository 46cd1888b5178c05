"""Where each part plays: on one channel, or on several if its notes have controls of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.music import keyswitches
from melograft.engine.music.controls import (
    BEND_RANGE,
    MPE_ZONE,
    Controls,
    is_parameter,
    parameter,
    setting_of,
)
from melograft.engine.music.note_controls import AT_REST, STRING
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.song import Part

_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_WIDEST_ZONE = DRUM_CHANNEL - 1  # its channels must be in a row, and those up to the drums are enough for two hands


class Channel(NamedTuple):
    """All that is sent on one."""

    port: int
    number: int
    keys: Notes
    controls: Controls
    keyswitches: Notes = Notes()


def channels_of(parts: Sequence[Part]) -> list[list[Channel]]:
    """By part. Drums share channel 10, and another port starts when the other fifteen are taken."""
    free: list[list[int]] = []  # by port

    def taken(width: int, wanted: Sequence[int] = (), only_those: bool = False) -> tuple[int, list[int]]:
        for port in count():
            if port == len(free):
                free.append(_PITCHED_CHANNELS)
            has_wanted = bool(wanted) and set(wanted) <= set(free[port])
            if has_wanted or not only_those and len(free[port]) >= width:
                break
        numbers = list(wanted) if has_wanted else free[port][:width]
        free[port] = [number for number in free[port] if number not in numbers]
        return port, numbers

    channels: dict[int, list[Channel]] = {}
    spare = len(_PITCHED_CHANNELS) - sum(not part.drums for part in parts)
    for index in sorted(range(len(parts)), key=lambda i: (not parts[i].mpe_range, not len(parts[i].note_controls))):
        part = parts[index]
        rows = part.note_controls.of(part.notes.id)
        switches, controls = keyswitches.apart(part.controls)
        if part.drums or not len(rows):
            port, (number,) = (0, [DRUM_CHANNEL]) if part.drums else taken(1)
            channels[index] = [Channel(port, number, part.struck, controls, switches)]
            continue
        strings = np.unique(rows[rows[:, 2] == STRING, 3]).tolist()
        # Spare channels let a note's release ring out before the next note changes its bend.
        roomy = min(spare, _WIDEST_ZONE, controls.zone_size() or _WIDEST_ZONE)
        width = min(len(strings) or max(_most_at_once(part.notes), roomy, 2), len(_PITCHED_CHANNELS) - 1)
        spare -= width - 1 + bool(part.mpe_range)
        if part.mpe_range:
            port, numbers = taken(width + 1, _PITCHED_CHANNELS[: width + 1], only_those=True)
        else:
            port, numbers = taken(width, strings[:width])
        first, *rest = _spread(replace(part, controls=controls), port, numbers, strings[:width])
        channels[index] = [first._replace(keyswitches=switches), *rest]
    return [channels[index] for index in range(len(parts))]


def _most_at_once(notes: Notes) -> int:
    return int((np.arange(1, len(notes) + 1) - np.searchsorted(np.sort(notes.end), notes.onset, "right")).max())


def _spread(part: Part, port: int, numbers: list[int], strings: list[int]) -> Iterator[Channel]:
    """Each note's channel also gets what is meant for all, since most synths know nothing of a master channel."""
    shared, keys = part.controls, part.struck
    if part.mpe_range:
        master, *numbers = numbers
        zone = [] if shared.zone_size() >= numbers[-1] else parameter(MPE_ZONE, numbers[-1])
        yield Channel(port, master, Notes(), Controls([*shared, *zone] if shared.zone_size() else [*zone, *shared]))
        table = shared.table
        of_master = np.isin(setting_of(table), list(AT_REST)) | is_parameter(table)
        shared = Controls([*parameter(BEND_RANGE, part.mpe_range), *table[~of_master]])
    rows = part.note_controls.of(keys.id)
    place = _places(keys, rows[rows[:, 2] == STRING], strings, len(numbers))
    for index, number in enumerate(numbers):
        mine = keys[place == index]
        own = _on_one_channel(mine, part.note_controls.of(mine.id))
        yield Channel(port, number, mine, Controls.joined([shared, own]))


def _places(notes: Notes, string_rows: Ints, strings: list[int], width: int) -> Ints:
    """For each note: its own string, or else the channel that has been free for longest."""
    own = {note: strings.index(string) for note, string in string_rows[:, [0, 3]].tolist() if string in strings}
    free_at, places = [-1] * width, []
    for index, note in enumerate(notes):
        place = own.get(index)
        if place is None:
            place = min(range(width), key=free_at.__getitem__)
        free_at[place] = note.onset + note.duration
        places.append(place)
    return np.array(places)


def _on_one_channel(notes: Notes, rows: Ints) -> Controls:
    """No note's controls reach into another note, and each starts from rest in whatever it does not set."""
    rows = rows[rows[:, 2] != STRING]
    owner = rows[:, 0]
    free_from = np.append(0, np.minimum(notes.end[:-1], notes.onset[1:]))
    tick = np.maximum(notes.onset[owner] + rows[:, 1], free_from[owner])
    kept = tick < np.append(notes.onset[1:], np.iinfo(np.int64).max)[owner]
    table, owner = np.column_stack([tick, rows[:, 2:]])[kept], owner[kept]
    setting, resets = setting_of(table), []
    for code in np.intersect1d(setting, list(AT_REST)).tolist():
        mine = np.flatnonzero(setting == code)
        own_opening = np.isin(np.arange(len(notes)), owner[mine][table[mine, 0] <= notes.onset[owner[mine]]])
        last = np.searchsorted(owner[mine], np.arange(len(notes))) - 1
        stale = (last >= 0) & (table[mine[last], 1:] != AT_REST[code]).any(1) & ~own_opening
        resets += [(onset, *AT_REST[code]) for onset in notes.onset[stale].tolist()]
    return Controls([*table, *resets])
