"""A chord's quality in MusicXML's terms: the nearest of its kinds, and the degrees that differ from that."""

from functools import cache
from typing import NamedTuple

from melograft.engine.music.qualities import Degrees, intervals_of, natural, semitones_of, stacked

_KINDS: dict[str, Degrees] = {
    "major": stacked(),
    "minor": stacked("m"),
    "dominant": stacked("", "7"),
    "major-seventh": stacked("", "7", True),
    "minor-seventh": stacked("m", "7"),
    "suspended-fourth": stacked("", "5") | {"4"},
    "suspended-second": stacked("", "5") | {"2"},
    "diminished": stacked("dim"),
    "augmented": stacked("aug"),
    "half-diminished": stacked("dim") | {"b7"},
    "diminished-seventh": stacked("dim", "7"),
    "augmented-seventh": stacked("aug", "7"),
    "major-minor": stacked("m", "7", True),
    "major-sixth": stacked("", "6"),
    "minor-sixth": stacked("m", "6"),
    "dominant-ninth": stacked("", "9"),
    "major-ninth": stacked("", "9", True),
    "minor-ninth": stacked("m", "9"),
    **{f"dominant-{number}th": stacked("", number) for number in ("11", "13")},
    **{f"major-{number}th": stacked("", number, True) for number in ("11", "13")},
    **{f"minor-{number}th": stacked("m", number) for number in ("11", "13")},
    "power": stacked("", "5"),
}
# An added degree is counted from a dominant chord's, whose seventh is flat.
_ADDED = ("1", "b9", "9", "#9", "3", "11", "#11", "5", "b13", "13", "7", "#7")


class Degree(NamedTuple):
    value: int
    alter: int
    type: str


@cache
def kind_of(quality: str) -> tuple[str, list[Degree]]:
    intervals = set(intervals_of(quality))
    kind, degrees = min(_KINDS.items(), key=lambda kind: _distance(intervals, kind[1]))
    extra = intervals - set(map(semitones_of, degrees))
    changes = []
    for degree in sorted(degree for degree in degrees if semitones_of(degree) not in intervals):
        altered = [step for step in (-1, 1) if degree == "5" and 7 + step in extra]
        if altered:
            extra.remove(7 + altered[0])
        changes.append(Degree(int(natural(degree)), *((altered[0], "alter") if altered else (0, "subtract"))))
    for name in (_ADDED[interval] for interval in sorted(extra)):
        changes.append(Degree(int(natural(name)), name.count("#") - name.count("b"), "add"))
    return kind, changes


def _distance(intervals: set[int], degrees: Degrees) -> float:
    """Only a third or a fifth is taken away, and no degree is added in two forms: readers take that for a change."""
    lacking = [degree for degree in degrees if semitones_of(degree) not in intervals]
    extra = intervals - set(map(semitones_of, degrees))
    doubled = sum(natural(_ADDED[interval]) in degrees for interval in extra)
    return len(extra) + 20 * doubled + sum({"5": 0.5, "3": 1.5}.get(degree, 20) for degree in lacking)
