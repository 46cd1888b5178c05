"""Notes as read-only columns, sorted by onset and then pitch."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class Note(NamedTuple):
    onset: int
    duration: int
    pitch: int
    velocity: int = 90
    id: int = 0


class Notes:
    """Ids are unique within a song and survive edits, so melodies, locks and selections can name notes."""

    __slots__ = ("table",)

    def __init__(self, table: ArrayLike = ()) -> None:
        """`table` has one row a note, in the order of `Note`'s fields, so a list of `Note` will do."""
        rows = np.asarray(table, dtype=np.int64).reshape(-1, len(Note._fields))
        self.table: Ints = rows[np.argsort(rows[:, 0] * 128 + rows[:, 2], kind="stable")]
        self.table.flags.writeable = False
        onset, duration, pitch, velocity, _ = rows.T
        if ((onset < 0) | (duration < 1) | (pitch < 0) | (pitch > 127) | (velocity < 1) | (velocity > 127)).any():
            raise ValueError("a note's onset, duration, pitch or velocity is out of range")

    @classmethod
    def _in_order(cls, table: Ints) -> Notes:
        """Skip the sort and the checks, for rows picked in order from other `Notes`."""
        notes = cls.__new__(cls)
        notes.table = table
        table.flags.writeable = False
        return notes

    @classmethod
    def joined(cls, groups: Iterable[Notes]) -> Notes:
        tables = [notes.table for notes in groups]
        return cls(np.concatenate(tables) if tables else ())

    @property
    def onset(self) -> Ints:
        return self.table[:, 0]

    @property
    def duration(self) -> Ints:
        return self.table[:, 1]

    @property
    def pitch(self) -> Ints:
        return self.table[:, 2]

    @property
    def velocity(self) -> Ints:
        return self.table[:, 3]

    @property
    def id(self) -> Ints:
        return self.table[:, 4]

    @property
    def end(self) -> Ints:
        return self.onset + self.duration

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Note]:
        return map(Note._make, self.table.tolist())

    def __getitem__(self, which: Flags | slice) -> Notes:
        return Notes._in_order(self.table[which])

    def __eq__(self, other: object) -> bool:
        return self is other or isinstance(other, Notes) and np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash(self.table.tobytes())

    def __repr__(self) -> str:
        return f"Notes({self.table.tolist()})"

    def replaced(self, **columns: ArrayLike) -> Notes:
        """The same notes with other values in the named columns: `notes.replaced(velocity=64)`."""
        table = self.table.copy()
        for name, values in columns.items():
            table[:, Note._fields.index(name)] = values
        return Notes(table)

    def numbered(self, first_id: int = 0) -> Notes:
        return self.replaced(id=np.arange(first_id, first_id + len(self)))

    def shifted(self, ticks: int) -> Notes:
        return self.replaced(onset=self.onset + ticks)

    def transposed(self, semitones: ArrayLike) -> Notes:
        """Notes that would leave MIDI's range fold back by octaves."""
        return self.replaced(pitch=folded(self.pitch + np.asarray(semitones), 0, 127))

    def starting_in(self, start: int, end: int) -> Notes:
        first, last = np.searchsorted(self.onset, (start, end))
        return self[first:last]

    def with_ids(self, ids: Iterable[int]) -> Notes:
        return self[np.isin(self.id, np.fromiter(ids, np.int64))]

    def as_line(self) -> Notes:
        """One voice: the top note of each onset, cut short where the next one starts."""
        top = self[np.diff(self.onset, append=-1) != 0]
        room = np.append(np.diff(top.onset), top.duration[-1:])
        return top.replaced(duration=np.minimum(top.duration, room))


def folded(pitch: Ints, lowest: int, highest: int) -> Ints:
    """Each pitch moved by the fewest octaves into a range that is at least an octave wide."""
    raised = pitch + 12 * np.maximum(0, -((pitch - lowest) // 12))
    return np.asarray(raised - 12 * np.maximum(0, -((highest - raised) // 12)))
