"""A part's controllers, later programs, bends, pressure and keyswitches."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melograft.engine.music.notes import Flags, Ints

KEYSWITCH_UP, KEYSWITCH = 0x80, 0x90
KEY_PRESSURE, CONTROLLER, PROGRAM, PRESSURE, BEND = 0xA0, 0xB0, 0xC0, 0xD0, 0xE0
BANK, VOLUME, PAN, EXPRESSION, BANK_FINE, SUSTAIN = 0, 7, 10, 11, 32, 64
# These act in sequence (choose a parameter, then set it), so the last value of each is not their state.
PARAMETER_CONTROLLERS = (6, 38, 98, 99, 100, 101)
RESET_CONTROLLERS = 121
BEND_RANGE, COARSE_TUNING, MPE_ZONE = 0, 2, 6  # registered parameters
_CHOOSES_OR_SETS = np.isin(np.arange(128), (6, 98, 99, 100, 101, RESET_CONTROLLERS))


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
        before = before[(before[:, 1] != KEY_PRESSURE) & (before[:, 1] != KEYSWITCH_UP)]
        _, from_last = np.unique(setting_of(before)[::-1], return_index=True)
        kept = is_parameter(before)
        kept[len(before) - 1 - from_last] = True
        if (is_switch := before[:, 1] == KEYSWITCH).any():  # some articulations take two keys at once
            kept |= is_switch & (before[:, 0] == before[is_switch, 0][-1])
        return Controls(before[kept] * (0, 1, 1, 1) + (tick, 0, 0, 0))

    def between(self, start: int, end: int) -> Controls:
        """What it takes to play that stretch alone, with `start` as tick 0."""
        return Controls.joined([self.state_at(start), self.starting_in(start, end)]).shifted(-start)

    def parameters(self) -> list[tuple[int, int, int]]:
        """The tick, number and coarse value of each setting of a registered parameter."""
        table, found = self.table, []
        high = low = 127
        for tick, _, number, value in table[(table[:, 1] == CONTROLLER) & _CHOOSES_OR_SETS[table[:, 2] & 127]].tolist():
            if number == 6:
                found += [(tick, low, value)] * (high == 0)
            else:
                high, low = (value, low) if number == 101 else (high, value) if number == 100 else (127, 127)
        return found

    def zone_size(self) -> int:
        """How many channels they declare for MPE's notes."""
        return max((size for _, number, size in self.parameters() if number == MPE_ZONE), default=0)


def setting_of(controls: Ints) -> Ints:
    """One number for what each row of a `Controls` table sets."""
    return np.asarray(controls[:, 1] + 256 * controls[:, 2] * (controls[:, 1] == CONTROLLER))


def is_bank(table: Ints) -> Flags:
    return np.asarray((table[:, 1] == CONTROLLER) & ((table[:, 2] == BANK) | (table[:, 2] == BANK_FINE)))


def is_parameter(table: Ints) -> Flags:
    return np.asarray((table[:, 1] == CONTROLLER) & np.isin(table[:, 2], PARAMETER_CONTROLLERS))


def parameter(number: int, value: int) -> list[Control]:
    """What sets a registered parameter at tick 0, and leaves none chosen."""
    pairs = (101, 0), (100, number), (6, value), (38, 0), (101, 127), (100, 127)
    return [Control(0, CONTROLLER, *pair) for pair in pairs]


def in_force(ticks: Ints, values: NDArray[Any], when: Ints, at_first: int) -> NDArray[Any]:
    """The last of `values` that was set by each moment of `when`."""
    settings = np.append(at_first, values)[np.searchsorted(ticks, when, "right")]
    return np.asarray(settings)
