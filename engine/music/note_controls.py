"""What belongs to single notes, where a player has a channel for each note or string: bends, pressure and timbre."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.controls import BEND, CONTROLLER, EXPRESSION, PRESSURE
from melograft.engine.music.notes import Ints

STRING = 0  # a kind of row beside those of `Controls`; its first data byte is the channel of the note's string
_MODULATION, _BREATH, _TIMBRE = 1, 2, 74
# What can be a note's own, by setting, and how a fresh channel has it.
AT_REST = {BEND: (BEND, 0, 64), PRESSURE: (PRESSURE, 0, 0)} | {
    CONTROLLER + 256 * number: (CONTROLLER, number, value)
    for number, value in {_MODULATION: 0, _BREATH: 0, EXPRESSION: 127, _TIMBRE: 64}.items()
}


class NoteControls:
    """Read-only rows of note id, ticks after that note's onset, kind and two data bytes.

    They follow a note wherever it is moved or copied, for as long as it keeps its id.
    """

    __slots__ = ("table",)

    def __init__(self, table: ArrayLike = ()) -> None:
        rows = np.asarray(table, dtype=np.int64).reshape(-1, 5)
        self.table: Ints = rows[np.lexsort((rows[:, 1], rows[:, 0]))] if len(rows) else rows
        self.table.flags.writeable = False

    @classmethod
    def joined(cls, groups: Iterable[NoteControls]) -> NoteControls:
        return cls(np.concatenate([cls().table, *(controls.table for controls in groups)]))

    def __len__(self) -> int:
        return len(self.table)

    def __eq__(self, other: object) -> bool:
        return self is other or isinstance(other, NoteControls) and np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash(self.table.tobytes())

    def __repr__(self) -> str:
        return f"NoteControls({self.table.tolist()})"

    def of(self, ids: Ints) -> Ints:
        """The rows of those notes, each with its note's place in `ids` where the id was. An id may come twice."""
        first, last = (np.searchsorted(self.table[:, 0], ids, side) for side in ("left", "right"))
        counts = last - first
        place = np.repeat(np.arange(len(ids)), counts)
        rows: Ints = self.table[np.arange(len(place)) + (last - np.cumsum(counts))[place]]
        rows[:, 0] = place
        return rows

    def renumbered(self, old: Ints, new: Ints) -> NoteControls:
        if not len(self):
            return self
        rows = self.of(old)
        rows[:, 0] = new[rows[:, 0]]
        return NoteControls(rows)
