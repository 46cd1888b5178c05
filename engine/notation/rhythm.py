"""A bar's notes and rests as written values, with the ties, triplets and beams that show its beat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, groupby, pairwise

from melograft.engine.music.time import Metre
from melograft.engine.notation.barring import QUARTER, WHOLE

type Span = tuple[int, int]
_TYPES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_PLAIN = {2 * WHOLE >> halvings: name for halvings, name in enumerate(_TYPES)}
_DOTTED = {length * 3 // 2: name for length, name in _PLAIN.items() if length % 2 == 0}


@dataclass(slots=True)
class Value:
    """One note head or rest. Positions count from the bar line."""

    start: int
    end: int
    note: int | None  # which of the tune's; None for a rest
    triplet: Span | None = None
    beams: list[str] = field(default_factory=list)  # in MusicXML's words, from the main beam inwards

    @property
    def type(self) -> str:
        return _PLAIN.get(self._face) or _DOTTED[self._face]

    @property
    def dotted(self) -> bool:
        return self._face in _DOTTED

    @property
    def flags(self) -> int:
        return max(_TYPES.index(self.type) - _TYPES.index("quarter"), 0)

    @property
    def _face(self) -> int:
        return (self.end - self.start) * (3 if self.triplet else 2) // 2


def values_of(metre: Metre, sounds: list[tuple[int, int, int | None]]) -> list[Value]:
    """`sounds` are the starts, ends and numbers of the notes and rests, which fill the bar to its end."""
    triplets = _triplets(metre, [start for start, _, _ in sounds])
    values = []
    for start, end, note in sounds:
        cuts = sorted({start, end, *(edge for span in triplets for edge in span if start < edge < end)})
        for a, b in pairwise(cuts):
            if triplet := next((span for span in triplets if span[0] <= a < span[1]), None):
                values.append(Value(a, b, note, triplet))
            else:
                values += [Value(*span, note) for span in _shown(metre, a, b, note is None)]
    for group in _beamed(metre, values):
        _join(group)
    return values


def _triplets(metre: Metre, changes: list[int]) -> list[Span]:
    """The widest spans that the changes divide in three."""
    spans: list[Span] = []
    if any(change % 3 for change in changes):
        bar = metre.bar_ticks(QUARTER)
        for size in (WHOLE, 2 * QUARTER, QUARTER, QUARTER // 2):
            for start in range(0, bar - size + 1, size):
                inner = [change - start for change in changes if start < change < start + size]
                taken = start < changes[0] or any(a <= start < b for a, b in spans)
                if inner and not taken and all(change % (size // 3) == 0 for change in inner):
                    spans.append((start, start + size))
    return spans


def _divided(metre: Metre, start: int, end: int) -> list[int]:
    """The edges of the next stronger parts within a bar, or within one of its parts."""
    unit = WHOLE // metre.denominator
    count = (end - start) // unit
    if count > 1 and count % 2:
        sizes = [count // 3] * 3 if count % 3 == 0 else [count // 2 + 1, count // 2]
        return list(accumulate((size * unit for size in sizes), initial=start))
    return [start, (start + end) // 2, end]


@cache
def _shown(metre: Metre, start: int, end: int, rest: bool) -> tuple[Span, ...]:
    def within(start: int, end: int, whole: Span) -> Iterator[Span]:
        edges = _divided(metre, *whole)
        inner = [edge for edge in edges if start < edge < end]
        if (start, end) == whole and (end - start in _PLAIN or end - start in _DOTTED):
            yield whole
        elif not inner:
            yield from within(start, end, next(part for part in pairwise(edges) if start < part[1]))
        elif _is_one_value(start, end, edges, rest, metre.compound):
            yield start, end
        else:
            cut = max(inner, key=lambda edge: (start in edges and edge == inner[-1], -edge))
            yield from within(start, cut, whole)
            yield from within(cut, end, whole)

    return tuple(within(start, end, (0, metre.bar_ticks(QUARTER))))


def _is_one_value(start: int, end: int, edges: list[int], rest: bool, compound: bool) -> bool:
    """Whether a note may hide the edges that it crosses."""
    length, part = end - start, edges[1] - edges[0]
    if length not in _PLAIN and length not in _DOTTED:
        return False
    if rest:
        return compound and start == edges[0] and end in edges
    if any(b - a not in _PLAIN for a, b in pairwise(edges)):  # dotted beats are never hidden
        return start in edges and end in edges
    if 2 * (start - edges[0]) % part or 2 * length % part:
        return False
    # A dotted quarter from the middle of a 3/4 bar would make it look like 6/8.
    return start in edges or length == part or start < edges[1]


def _beamed(metre: Metre, values: list[Value]) -> Iterator[list[Value]]:
    edges = _beats(metre, 0, metre.bar_ticks(QUARTER))

    def group_of(value: Value) -> object:
        if value.note is None or not value.flags:
            return None
        if metre.bar_ticks(QUARTER) == WHOLE and metre.denominator <= 4:
            half = value.start // (WHOLE // 2)
            if [x.end - x.start for x in values if x.start // (WHOLE // 2) == half and x.note is not None] == [24] * 4:
                return "half", half
        return sum(edge <= value.start for edge in edges)

    for group, run in groupby(values, group_of):
        if group is not None and len(beamed := list(run)) > 1:
            yield beamed


@cache
def _beats(metre: Metre, start: int, end: int) -> list[int]:
    """Where beams start: on each quarter, or each group of two or three shorter units."""
    if metre.denominator <= 4:
        return list(range(start, end, QUARTER))
    if end - start <= 3 * WHOLE // metre.denominator:
        return [start]
    return [edge for part in pairwise(_divided(metre, start, end)) for edge in _beats(metre, *part)]


def _join(group: list[Value]) -> None:
    flags = [0, *(value.flags for value in group), 0]
    for index, value in enumerate(group):
        for level in range(1, value.flags + 1):
            left, right = flags[index] >= level, flags[index + 2] >= level
            hook = "backward hook" if index else "forward hook"
            value.beams.append("continue" if left and right else "end" if left else "begin" if right else hook)
