"""The order in which a score's bars are played: repeats, endings, and the jumps of D.C. and D.S."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from melograft.engine.errors import UnreadableScore
from melograft.engine.files.midi_in import MOST_BARS


class Visit(NamedTuple):
    bar: int
    time: int  # through this passage, from 1: which verse is sung


class Played(NamedTuple):
    """A visit, with its ticks in the song."""

    bar: int
    time: int
    start: int
    end: int


@dataclass
class _Signs:
    opens: bool = False
    times: int = 0  # that the passage which closes here is played; 0 if none does
    endings: frozenset[int] = frozenset()
    marks: set[str] = field(default_factory=set)  # named as the attributes of <sound>


# Many files have a jump only as words or a sign.
_WORDS = {
    "dacapo": r"d\. ?c\b|da capo",
    "dalsegno": r"d\. ?s\b|dal segno",
    "tocoda": "to coda",
    "fine": r"\W*fine\W*$",
    "coda": r"coda\W*$",
}
_SOUNDS = (*_WORDS, "segno")


def route_through(measures: list[Element]) -> list[Visit]:
    route = []
    for visit in _visits(_signs_of(measures)):
        route.append(visit)
        if len(route) > MOST_BARS:
            raise UnreadableScore(f"it is longer than {MOST_BARS:,} bars")
    return route


def _visits(signs: list[_Signs]) -> Iterator[Visit]:
    last_times = _over_rows(signs, [max(bar.endings, default=0) for bar in signs])
    # After a jump the ending to take is the one marked Fine, or else the last.
    fines = _over_rows(signs, [max(bar.endings, default=0) * ("fine" in bar.marks) for bar in signs])
    closing = [fine or last for fine, last in zip(fines, last_times, strict=True)]
    played: Counter[int] = Counter()
    jumps: set[int] = set()
    bar, start, time, jumped = 0, 0, 1, False
    while bar < len(signs):
        here = signs[bar]
        after_endings = bar > 0 and signs[bar - 1].endings and not here.endings
        if bar != start and (here.opens or after_endings):
            start, time = bar, 1
        # After a jump back, repeats are not taken again.
        again = jumped and played[start] > (bar != start)
        if here.endings and (closing[bar] if again else time) not in here.endings:
            bar += 1
            continue
        played[bar] += 1
        yield Visit(bar, max(time, played[bar]))
        codas = (later for later in range(bar + 1, len(signs)) if "coda" in signs[later].marks)
        if here.times and not again and (time < here.times or time < last_times[bar]):
            bar, time = start, time + 1
        elif jumped and "fine" in here.marks:
            return
        elif jumped and "tocoda" in here.marks and (coda := next(codas, None)):
            bar, start, time, jumped = coda, coda, 1, False
        elif here.marks & {"dacapo", "dalsegno"} and bar not in jumps:
            jumps.add(bar)
            segnos = (earlier for earlier in range(bar, -1, -1) if "segno" in signs[earlier].marks)
            bar = start = next(segnos, 0) if "dalsegno" in here.marks else 0
            time, jumped = 1, True
        else:
            bar += 1
            if here.times and not here.endings:
                start, time = bar, 1


def _over_rows(signs: list[_Signs], numbers: list[int]) -> list[int]:
    """For each bar under an ending, the highest of the numbers from there to the end of its row of endings."""
    for bar in range(len(signs) - 2, -1, -1):
        if signs[bar].endings and not signs[bar + 1].opens:
            numbers[bar] = max(numbers[bar], numbers[bar + 1])
    return numbers


def _signs_of(measures: list[Element]) -> list[_Signs]:
    signs = [_Signs() for _ in range(len(measures) + 1)]
    endings: frozenset[int] = frozenset()
    for measure, before, here, following in zip(measures, [_Signs(), *signs], signs, signs[1:], strict=False):
        for ending in measure.iterfind("barline/ending[@type='start']"):
            endings = frozenset(map(int, re.findall(r"\d{1,2}", ending.get("number", "")[:200])))
            if endings and before.times and endings <= before.endings:  # a second ending that is numbered as the first
                endings = frozenset({max(before.endings) + 1})
        for line in measure.iterfind("barline[repeat]"):
            repeat = line.find("repeat")
            assert repeat is not None
            if repeat.get("direction") == "forward":
                (following if line.get("location") == "right" else here).opens = True
            else:
                times = repeat.get("times", "")
                here.times = max(int(times), 1) if re.fullmatch(r"\d{1,2}", times) else 2
        here.endings = endings
        if here.times or any(ending.get("type") != "start" for ending in measure.iterfind("barline/ending")):
            endings = frozenset()
        here.marks = _marks(measure)
    _close_endings(signs)
    # Of two coda signs, the first is where one leaves.
    codas = [bar for bar in signs if "coda" in bar.marks]
    if len(codas) > 1 and not any("tocoda" in bar.marks for bar in signs):
        codas[0].marks ^= {"coda", "tocoda"}
    return signs[:-1]


def _close_endings(signs: list[_Signs]) -> None:
    """A long first ending is often bracketed only over its first bar. It lasts until the next one starts."""
    since = None
    for bar, (here, following) in enumerate(pairwise(signs)):
        since = bar if here.endings else None if here.opens else since
        if here.times:
            if since is not None and following.endings:
                for inside in signs[since : bar + 1]:
                    inside.endings = signs[since].endings
            since = None


def _marks(measure: Element) -> set[str]:
    marks = {name for sound in measure.iter("sound") for name in _SOUNDS if sound.get(name, "no") != "no"}
    for words in measure.iter("words"):
        marks.update(name for name, pattern in _WORDS.items() if re.match(pattern, (words.text or "").strip().lower()))
    marks.update(sign for sign in ("segno", "coda") if measure.find(f".//{sign}") is not None)
    return marks - {"coda"} if "tocoda" in marks else marks
