"""Controllers for music that has been cut and joined. A bend belongs to the note that it was played on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from melograft.engine.music.controls import (
    BEND,
    CONTROLLER,
    EXPRESSION,
    KEY_PRESSURE,
    PARAMETER_CONTROLLERS,
    PRESSURE,
    PROGRAM,
    SUSTAIN,
    VOLUME,
    Control,
    Controls,
)
from melograft.engine.music.joining.passages import Passage
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.song import Part

_MODULATION = 1
_AT_REST = {_MODULATION: 0, VOLUME: 100, EXPRESSION: 127, SUSTAIN: 0}
_PEDAL_UP, _NO_BEND = Control(0, CONTROLLER, SUSTAIN, 0), Control(0, BEND, 0, 64)


def joined_controls(part: Part, passages: Sequence[Passage]) -> Controls:
    """At each join, the channel is put as the part had it there, and a pedal that is down is lifted first."""
    if not len(part.controls) or not passages:
        return Controls()
    table = np.vstack([Controls(at_rest(part)).shifted(-1).table, part.controls.table])
    starts, ends, offsets = np.array(passages).T
    firsts, stops = (np.searchsorted(table[:, 0], np.maximum(ticks, 0)) for ticks in (starts, ends))

    # For each setting and passage, the row in force at its start, and the one that the passage before left.
    is_controller = table[:, 1] == CONTROLLER
    in_sequence = is_controller & np.isin(table[:, 2], PARAMETER_CONTROLLERS)
    settings = np.where(in_sequence | (table[:, 1] == KEY_PRESSURE), 0, table[:, 1] + 256 * table[:, 2] * is_controller)
    own = np.where(settings == np.unique(settings[settings > 0])[:, None], np.arange(len(table)), -1)
    in_force = np.maximum.accumulate(np.pad(own, ((0, 0), (1, 0)), constant_values=-1), 1)
    wanted, left = in_force[:, firsts], np.roll(in_force[:, stops], 1, 1)
    left[:, 0] = -1
    pedalled = (left >= 0) & (settings[left] == CONTROLLER + 256 * SUSTAIN) & (table[left, 3] > 0)
    changed = (wanted >= 0) & (pedalled | (left < 0) | (table[wanted, 2:] != table[left, 2:]).any(-1))
    parameters = np.flatnonzero(in_sequence)
    needed, done = np.searchsorted(parameters, firsts), np.append(-1, np.searchsorted(parameters, stops[:-1]))

    pieces = []
    for index, (tick, offset) in enumerate(
        zip(np.maximum(starts + offsets, 0).tolist(), offsets.tolist(), strict=True)
    ):
        rows = np.sort(
            np.append(wanted[changed[:, index], index], parameters[: needed[index] * (needed[index] != done[index])])
        )
        state = np.vstack([_PEDAL_UP, table[rows]])[1 - pedalled[:, index].any() :]
        state[:, 0] = tick
        pieces += [state, table[firsts[index] : stops[index]] + (offset, 0, 0, 0)]
    return Controls(np.concatenate(pieces))


def tune_controls(singer: Part, tune: Notes, copied: Flags) -> Controls:
    """`copied` notes have the ids of the singer's, and are played as those were. The rest get its usual sound."""
    if not len(singer.controls):
        return singer.controls
    played = singer.notes.onset
    usual = singer.controls.state_at(int(played[len(played) // 3]) + 1)
    released = [c for c in at_rest(singer) if c.kind == CONTROLLER and c.first in (_MODULATION, SUSTAIN)]
    beyond = int(max(singer.controls.table[-1, 0], singer.notes.end.max())) + 1
    plain = Controls([c._replace(tick=beyond) for c in (*usual, *released, *_usual_bend(singer))])
    onset_of = dict(zip(singer.notes.id.tolist(), played.tolist(), strict=True))
    following = np.append(played, beyond)

    passages: list[Passage] = []
    for note, room, is_copy in zip(tune, _rooms(tune).tolist(), copied.tolist(), strict=True):
        if is_copy and (start := onset_of.get(note.id)) is not None:
            end = min(start + room, int(following[np.searchsorted(played, start, "right")]))
            if passages and passages[-1][1:] == (start, note.onset - start):
                passages[-1] = passages[-1]._replace(end=end)
            else:
                passages.append(Passage(start, end, note.onset - start))
        elif not passages or passages[-1].start <= beyond:
            passages.append(Passage(beyond + 1, beyond + 1, note.onset - beyond - 1))
    return joined_controls(replace(singer, controls=Controls.joined([singer.controls, plain])), passages)


def without_bends(part: Part, spans: Sequence[tuple[int, int]]) -> Controls:
    """The part's controls, with its bends taken out of those ticks and taken up again after them."""
    table = part.controls.table
    is_bend = table[:, 1] == BEND
    if not is_bend.any():
        return part.controls
    bends, (usual,) = Controls([_NO_BEND._replace(tick=-1), *table[is_bend]]), _usual_bend(part)
    inside, added = np.zeros(len(table), bool), []
    for start, end in spans:
        inside |= is_bend & (start <= table[:, 0]) & (table[:, 0] < end)
        added += [usual._replace(tick=c.tick) for c in bends.state_at(start) if c[1:] != usual[1:]]
        added += [c for c in bends.state_at(end) if c[1:] != usual[1:]]
    return Controls([*added, *table[~inside]])


def _rooms(tune: Notes) -> Ints:
    return np.append(np.diff(tune.onset), tune.duration[-1:])


def _usual_bend(part: Part) -> list[Control]:
    """Where most notes start, which is off centre in a part that is tuned by a bend. None if it never bends."""
    bends = part.controls.table[part.controls.table[:, 1] == BEND]
    if not len(bends):
        return []
    in_force = np.vstack([_NO_BEND, bends])[np.searchsorted(bends[:, 0], part.notes.onset, "right"), 2:]
    values, counts = np.unique(in_force, axis=0, return_counts=True)
    return [Control(0, BEND, *values[counts.argmax()].tolist())]


def at_rest(part: Part) -> list[Control]:
    """How a fresh channel has each thing that the part changes."""
    kinds, numbers = part.controls.table[:, 1:3].T
    controllers = [Control(0, CONTROLLER, *setting) for setting in _AT_REST.items()]
    others = [_NO_BEND, Control(0, PRESSURE, 0), Control(0, PROGRAM, part.program)]
    return [c for c in controllers if c.first in numbers[kinds == CONTROLLER]] + [c for c in others if c.kind in kinds]
