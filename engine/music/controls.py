"""A part's controllers, later programs, bends and pressure."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.notes import Ints

KEY_PRESSURE, CONTROLLER, PROGRAM, PRESSURE, BEND = 0xA0, 0xB0, 0xC0, 0xD0, 0xE0
BANK, VOLUME, PAN, EXPRESSION, BANK_FINE, SUSTAIN = 0, 7, 10, 11, 32, 64
# These act in sequence (choose a parameter, then set it), so the last value of each is not their state.
PARAMETER_CONTROLLERS = (6, 38, 98, 99, 100, 101)


class Control(NamedTuple):
    tick: int
    kind: int  # the status byte without its channel
    first: int
    second: int = 0


class Controls:
    """Read-only rows of `Control`, in playing order."""

    __slots__ = ("table",)

    def __init__(self, table: ArrayLike = ()) -> None:
        rows = np.asarray(table, dtype=np.int64).reshape(-1, len(Control._fields))
        self.table: Ints = rows[np.argsort(rows[:, 0], kind="stable")]
        self.table.flags.writeable = False

    @classmethod
    def joined(cls, groups: Iterable[Controls]) -> Controls:
        tables = [controls.table for controls in groups]
        return cls(np.concatenate(tables) if tables else ())

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Control]:
        return map(Control._make, self.table.tolist())

    def __eq__(self, other: object) -> bool:
        return self is other or isinstance(other, Controls) and np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash(self.table.tobytes())

    def __repr__(self) -> str:
        return f"Controls({self.table.tolist()})"

    def shifted(self, ticks: int) -> Controls:
        return Controls(self.table + (ticks, 0, 0, 0))

    def starting_in(self, start: int, end: int) -> Controls:
        first, last = np.searchsorted(self.table[:, 0], (start, end))
        return Controls(self.table[first:last])

    def state_at(self, tick: int) -> Controls:
        """The events, all at `tick`, that bring a fresh channel to where those before `tick` left it."""
        before = self.table[: np.searchsorted(self.table[:, 0], tick)]
        before = before[before[:, 1] != KEY_PRESSURE]
        is_controller = before[:, 1] == CONTROLLER
        setting = before[:, 1] + 256 * before[:, 2] * is_controller
        _, from_last = np.unique(setting[::-1], return_index=True)
        kept = is_controller & np.isin(before[:, 2], PARAMETER_CONTROLLERS)
        kept[len(before) - 1 - from_last] = True
        return Controls(before[kept] * (0, 1, 1, 1) + (tick, 0, 0, 0))

    def between(self, start: int, end: int) -> Controls:
        """What it takes to play that stretch alone, with `start` as tick 0."""
        return Controls.joined([self.state_at(start), self.starting_in(start, end)]).shifted(-start)
