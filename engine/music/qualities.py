"""What a chord holds above its root. Any set of intervals has one quality, a Harte shorthand, and one symbol.

Both are a stack of thirds with what is altered, added or left out: `9(13,b9,*9)` is the 13b9 of a lead sheet.
The shorthand follows Harte et al., ISMIR 2005.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
type Degrees = frozenset[str]  # such as 1, b3 and #11

# Plainest first, since that settles which name a sound gets.
USUAL_QUALITIES = (
    "maj", "min", "7", "maj7", "min7", "sus2", "sus4", "dim", "aug", "hdim7", "dim7", "minmaj7", "sus4(b7)", "maj6",
    "min6", "maj(9)", "min(9)", "9", "maj9", "min9", "5",
)  # fmt: skip

_TRIADS = {"": "3 5", "m": "b3 5", "dim": "b3 b5", "aug": "3 #5"}
_ABOVE_THE_SEVENTH = {"7": "", "9": "9", "11": "9 11", "13": "9 11 13"}
_WITHOUT_A_SEVENTH = {"": "", "5": "", "6": "6", "6/9": "6 9"}


def stacked(triad: str = "", number: str = "", major_seventh: bool = False) -> Degrees:
    """What the start of a symbol says: `m` and `9` give 1, b3, 5, b7 and 9."""
    degrees = {"1", *_TRIADS[triad].split(), *(_ABOVE_THE_SEVENTH | _WITHOUT_A_SEVENTH)[number].split()}
    if number in _ABOVE_THE_SEVENTH:
        degrees.add("7" if major_seventh else "bb7" if triad == "dim" else "b7")
    # An eleventh clashes with a major third, so players leave out one of them.
    if "3" in degrees and number == "13":
        degrees.remove("11")
    if number == "5" and not triad or "3" in degrees and number == "11" and not major_seventh:
        degrees.remove("3")
    return frozenset(degrees)


_WRITTEN_SHORTHANDS = {
    "maj": stacked(),
    "min": stacked("m"),
    "sus2": stacked("", "5") | {"2"},
    "sus4": stacked("", "5") | {"4"},
    **{name: stacked(name) for name in ("dim", "aug")},
    **{name: stacked("", name) for name in ("7", "9", "5")},
    **{f"maj{number}": stacked("", number, True) for number in "679"},
    **{f"min{number}": stacked("m", number) for number in "679"},
    "hdim7": stacked("dim") | {"b7"},
    "dim7": stacked("dim", "7"),
    "minmaj7": stacked("m", "7", True),
}
_SHORTHANDS = _WRITTEN_SHORTHANDS | {
    "": frozenset({"1"}),
    **{
        name + number: _WRITTEN_SHORTHANDS[f"{name}9"] | {"11", number}
        for name, number in product(("", "maj", "min"), ("11", "13"))
    },
}
_DEGREE = r"\*?(?:b{1,2}|#{1,2})?(?:1[0-3]|[1-9])"


def semitones_of(degree: str) -> int:
    """Above the root, within an octave."""
    return (MAJOR_SCALE[(_number(degree) - 1) % 7] + degree.count("#") - degree.count("b")) % 12


def quality_of(intervals: Iterable[int]) -> str:
    return _quality_of(frozenset({0, *intervals}))


@cache
def intervals_of(quality: str) -> tuple[int, ...]:
    """Semitones above the root, rising from 0. Raises `ValueError` for what is no Harte shorthand."""
    parts = re.fullmatch(rf"(\w*)(?:\(({_DEGREE}(?:,{_DEGREE})*)\))?", quality)
    if not quality or not parts or parts[1] not in _SHORTHANDS:
        raise ValueError("a fault in a chord")
    listed = parts[2].split(",") if parts[2] else []
    kept = _SHORTHANDS[parts[1]] - {degree[1:] for degree in listed if degree[0] == "*"}
    return tuple(sorted({0, *map(semitones_of, kept | {degree for degree in listed if degree[0] != "*"})}))


@cache
def tensions_of(quality: str) -> frozenset[int]:
    """The intervals of its ninths, elevenths and thirteenths."""
    return frozenset(semitones_of(degree) for degree in _degrees(intervals_of(quality)) if _number(degree) > 7)


@cache
def symbol_of(quality: str) -> str:
    """What follows the root on a lead sheet."""
    stack, changes = _plainest(quality)
    if not changes:
        return stack
    if not stack and len(changes) == 1 and changes[0].startswith("add"):
        return changes[0]
    is_bare = re.fullmatch(r"(?:m|maj)?(?:7|9|11|13)", stack) and all(change[0] in "b#" for change in changes)
    return stack + ("".join(changes) if is_bare else f"({','.join(changes)})")


def changes_in(quality: str) -> int:
    """How many tones its symbol must alter, add or leave out."""
    return len(_plainest(quality)[1])


def natural(degree: str) -> str:
    return degree.lstrip("b#")


@cache
def _quality_of(intervals: frozenset[int]) -> str:
    degrees = _degrees(intervals)
    name, stack = min(_WRITTEN_SHORTHANDS.items(), key=lambda named: len(named[1] ^ degrees))
    listed = [*_rising(degrees - stack), *(f"*{degree}" for degree in _rising(stack - degrees))]
    return f"{name}({','.join(listed)})" if listed else name


def _degrees(intervals: Iterable[int]) -> Degrees:
    """Each interval by the name that it has beside the others: six semitones are a b5, or beside a fifth a #11."""
    has = set(intervals)
    third, fifth, seventh = has & {3, 4}, 7 in has, has & {10, 11}
    diminished = third == {3} and 6 in has and not fifth
    names = (
        "1",
        "b9",
        "9" if third or 5 in has and seventh else "2",
        "#9" if 4 in has else "b3",
        "3",
        "11" if third and seventh else "4",
        "#11" if fifth else "b5",
        "5",
        "#5" if not (fifth or diminished) else "b13" if seventh or diminished else "b6",
        "13" if seventh else "bb7" if diminished else "6",
        "#13" if 11 in has else "b7",
        "7",
    )
    return frozenset(names[interval] for interval in has)


@cache
def _stacks() -> dict[str, Degrees]:
    """Each way that a symbol may start, plainest first."""
    stacks = {name: stacked(name) for name in _TRIADS} | {"5": stacked("", "5"), "dim7": stacked("dim", "7")}
    for triad, number in product(("", "m"), ("6", "6/9", *_ABOVE_THE_SEVENTH)):
        stacks[triad + number] = stacked(triad, number)
        if number in _ABOVE_THE_SEVENTH:
            stacks[f"m(maj{number})" if triad else f"maj{number}"] = stacked(triad, number, True)
    for start, suspended in product(("", "6", "7", "maj7", "9", "maj9", "13"), "42"):
        stacks[f"{start}sus{suspended}"] = stacks[start] - {"3"} | {suspended}
    return stacks


@cache
def _plainest(quality: str) -> tuple[str, list[str]]:
    """The start of its symbol, and the changes to that."""
    degrees = _degrees(intervals_of(quality))
    symbols = []
    for name, stack in _stacks().items():
        altered = {degree for degree in degrees - stack if degree != natural(degree)}
        left = stack - set(map(natural, altered))
        added, missing = degrees - left - altered, left - degrees
        if missing <= {"3", "5"} and not (degrees - stack) & {"b3", "3", "bb7", "b7", "7"}:
            changes = [*_rising(altered), *(f"add{x}" for x in _rising(added)), *(f"no{x}" for x in _rising(missing))]
            symbols.append((name, changes))
    return min(symbols, key=lambda symbol: len(symbol[1]))


def _number(degree: str) -> int:
    return int(natural(degree))


def _rising(degrees: Iterable[str]) -> list[str]:
    return sorted(degrees, key=lambda degree: (_number(degree), semitones_of(degree)))
