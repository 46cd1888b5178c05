"""How a typed chart is laid out: its headings, bar lines, beats and repeats. The chords stay words here."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from melograft.engine.errors import InvalidInput
from melograft.engine.music.typed.chord_numbers import DEGREE
from melograft.engine.music.typed.note_names import with_signs
from melograft.engine.music.typed.section_names import KINDS, with_joined_names
from melograft.engine.music.typed.text import TIMES, check_length, quoted, times_in

MOST_CHORDS_IN_A_BAR = 16
type Bar = tuple[str | None, ...]  # None is no chord

_HOLDS = ("-", "/", ".")
_NO_CHORD = ("n", "nc", "n.c", "n/c", "rest", "tacet")
_NAMED = rf"(?i:{'|'.join(KINDS)})(?![A-Za-z])"
_LETTER = r"[A-Z]'*[1-4]?"
_HEADING = re.compile(
    # [Verse 1], [A]
    rf"\[(?P<boxed>{_NAMED}[^\[\]|]*?|{_LETTER}) ?(?P<boxed_times>{TIMES})?\]:?"
    # Verse 1:, (Chorus) x2, **Intro**
    rf"|(?<![^ |])[(*#]*(?P<named>{_NAMED}(?: ?[0-9](?=[:)*]| ?$| [^0-9]))?)[)*]*"
    rf"(?: ?\(?(?P<times>{TIMES})\)?)?(?::(?!\|))?"
    # A:, Part B:
    rf"|(?:^|(?<=\| )(?!.{{1,3}}: \|))(?:(?i:part|section) )?(?P<lettered>{_LETTER})(?: (?i:part|section))?:(?= |$)"
)
_SPACING = (
    # What says nothing of the chords: a metre, a bullet, an ellipsis.
    (r"^(?:[2-7]/4|(?:6|9|12)/8|2/2) (?=\||[A-H])|^[•*] ", ""),
    (r"^([^|/]*\w)\.\.\.$", r"\1"),
    # (x2), but not the (*5) of a Harte label.
    (rf"(?:(?<!\S)|(?!\(\*))\(({TIMES})\)", r" \1 "),
    # The words of one chord are joined: G7 (b9), A minor, Bm7 b5, C add 9, A 7.
    (r"(?i)\bno chord\b", "N.C."),
    (r"(?<=\w) (?=\([b#+-]?[0-9][^()]*\)(?! ?[x×])|\((?:add|no|omit|maj|sus))", ""),
    (r"(?i)(?<=[\w#])(?: (?=maj|dim|aug|sus|add|m\b|m[0-9])|[ -](?=major|min|dur\b|moll\b))", ""),
    (r"\b([A-H][#b]?(?:m|maj)?[79m]) (?=[b#](?:5|9|11|13)\b)", r"\1"),
    (r"(?<=add) |(?<=sus) (?=[24])", ""),
    (r"(?<![0-9IViv])\b([A-H][#b]?[a-z]*) (6|7|9|11|13)\b(?! ?[x×t])", r"\1\2"),
    # One chord is parted from the next. A hyphen that ends a chord, or leads to its number, makes it minor.
    (r"-?>|→|[;\[\]']|,(?![^()]*\))", " "),
    (r"-(?!add|dim)(?=[A-Ha-hIViv]|#[IViv]|(?i:r[eé]|mi|sol|la|si))", " "),
)
_WORD = re.compile(
    rf"(?P<line>:?\|+:?)|(?P<times>{TIMES})|[()%]|[-/.]"
    r"|(?:(?![x×][0-9]|:\||--|[/.]+(?:[ |]|$))[^ |()]|(?<=[^ |(])\([^()|]*\))+(?:\.(?![./]))?"
)


@dataclass
class _Section:
    name: str
    times: int = 1
    lines: list[str] = field(default_factory=list)


def bars_of_chart(lines: list[str]) -> list[Bar]:
    """Every bar as it is played. A heading with nothing under it plays the earlier section of that name."""
    bars: list[Bar] = []
    played: dict[str, list[Bar]] = {}
    for section in _sections(lines):
        reader = _Reader(bars[-1] if bars else (None,))
        for line in section.lines:
            reader.read(_words(line))
        if reader.opened:
            raise InvalidInput("A repeat or a bracket opens here and never closes. Close it with :| or ) x2.")
        kind = section.name.rstrip("0123456789 ")
        own = reader.bars or played.get(section.name) or played.get(kind, [])
        played[section.name] = played[kind] = own
        check_length(len(bars) + len(own) * section.times)
        bars += own * section.times
    for number, bar in enumerate(bars, 1):
        if len(bar) > MOST_CHORDS_IN_A_BAR:
            raise InvalidInput(f"Bar {number} has more than {MOST_CHORDS_IN_A_BAR} chords.")
    return bars


def _sections(lines: list[str]) -> list[_Section]:
    lines = [
        with_joined_names(line)
        for line in lines
        if not re.fullmatch(r"[-=_|: ]*", line) or "- " in line and "--" not in line
    ]
    # Where every chord is in brackets, [A] is one of them.
    all_boxed = not re.search(r"\w", _HEADING.sub("", re.sub(rf"\[[^\[\]]*\]|{TIMES}", "", "\n".join(lines))))
    sections = [_Section("")]
    for line in lines:
        start = 0
        for heading in _HEADING.finditer(line):
            name = heading["boxed"] or heading["named"] or heading["lettered"] or heading["part"]
            if heading["boxed"] and re.fullmatch(_LETTER, name):
                if all_boxed:
                    continue
                if len(sections) == 1 and name[0] != "A" and "|" not in line and heading[0] != line:
                    raise InvalidInput(f"Is {heading[0]} a chord or a heading? Leave out the brackets, or the heading.")
            sections[-1].lines.append(line[start : heading.start()])
            sections.append(_Section(name.lower(), times_in(heading["times"] or heading["boxed_times"] or "1")))
            start = heading.end()
        sections[-1].lines.append(line[start:])
    for section in sections:
        section.lines = [line.strip() for line in section.lines if line.strip()]
        if section.name and section.lines and re.fullmatch(rf"\(?{TIMES}\)?", section.lines[0]):
            section.times = times_in(section.lines.pop(0))
    return sections


def _words(line: str) -> list[re.Match[str]]:
    line = with_signs(line)
    for typed, plain in _SPACING:
        line = re.sub(typed, plain, line)
    line = re.sub(r"(?<=\S)\([^()|]*\)", lambda changes: changes[0].replace(" ", ""), line)
    # 1-5-6-4 and 1564 are four chords, but among other numbers 2-7 is a minor seventh.
    if re.fullmatch(rf"{DEGREE}-{DEGREE}|[1-7]{{3,}}", line):
        line = " ".join(re.findall(DEGREE, line))
    if re.search(r"(?<![^ |-])[b#]?[1-7][a-z]*-[b#]?[1-5](?![0-9])", line) or re.fullmatch(
        r"[b#]?[1-7]\S*-\S+-\S+", line
    ):
        line = re.sub(r"(?<=\S)-(?=[b#]?[1-7])", " ", line)
    if "|" not in line:
        line = line.replace(" -- ", " ")
    return list(_WORD.finditer(line))


class _Reader:
    """Reads one section, line by line."""

    def __init__(self, before: Bar) -> None:
        self.bars: list[Bar] = []
        self.opened: list[int] = []  # where each open repeat or bracket starts
        self._before = before
        self._closed = 0  # where the last repeat ended
        self._counted_one = False  # whether a count has stood for a single chord

    def read(self, words: list[re.Match[str]]) -> None:
        barred = any(word["line"] for word in words)
        plain = _without_separators([word[0] for word in words], barred)
        # A count on a line of its own is for all the lines above it.
        start = self._closed if all(word["times"] for word in words) else len(self.bars)
        bar: list[str] = []
        for index, word in enumerate(plain):
            before, after = plain[index - 1] if index else "", plain[index + 1] if index + 1 < len(plain) else ""
            if not ("|" in word or word in "()" or _is_count(word)):
                bar.append(word)
                continue
            if bar or "|" in word and "|" in before and ":" not in word[0] + before[0]:
                self._add(bar or ["%" if self.bars and len(self.bars[-1]) == 1 else "-"], barred)
                bar = []
            if word == ")" and not _is_count(after):
                raise InvalidInput("What do the brackets mean here? Put chords that share a bar between bar lines.")
            if word == ")" or word[0] == ":":
                self._repeat(self.opened.pop() if self.opened else self._closed, after if _is_count(after) else "2")
            elif _is_count(word) and before != ")" and before[:1] != ":":
                self._count(max(start, self._closed), word, barred)
            if word == "(" or word[-1] == ":":
                self.opened.append(len(self.bars))
        if bar:
            self._add(bar, barred)

    def _add(self, words: list[str], barred: bool) -> None:
        for bar in [words] if barred else ([word] for word in words):
            last = self.bars[-1] if self.bars else self._before
            chords = [last[-1]]
            for word in bar:
                held = word in (*_HOLDS, "%")
                chords.append(
                    chords[-1] if held else None if word.lower().rstrip(".") in _NO_CHORD else word.rstrip(".")
                )
            self.bars.append(last if bar == ["%"] else tuple(chords[1:]))

    def _count(self, start: int, mark: str, barred: bool) -> None:
        if not barred and self._counted_one and len(self.bars) - start > 1:
            raise InvalidInput(f"Is {quoted(mark)} for one chord or for several? Put brackets around what it repeats.")
        self._counted_one = len(self.bars) - start == 1
        self._repeat(start, mark)

    def _repeat(self, start: int, mark: str) -> None:
        if not (passage := self.bars[start:]):
            raise InvalidInput("A repeat here has no chords before it. Put it after them: C G x2.")
        check_length(start + len(passage) * times_in(mark))
        self.bars[start:] = passage * times_in(mark)
        self._closed = len(self.bars)


def _is_count(word: str) -> bool:
    return bool(re.fullmatch(TIMES, word))


def _without_separators(words: list[str], barred: bool) -> list[str]:
    """A dash, slash or dot may part two chords, or hold one for a beat. Beats are kept only between bar lines."""
    holds = [index for index, word in enumerate(words) if word in _HOLDS]
    sides = ["|", *words, "|"]
    lone = all(side not in _HOLDS and "|" not in side for index in holds for side in (sides[index], sides[index + 2]))
    if barred and not (lone and all(words[index] == "-" for index in holds)):
        return words
    beats = [len(list(run)) for held, run in groupby(words, _HOLDS.__contains__) if held]
    chords = [word for word in words if word not in (*_HOLDS, "(", ")") and not _is_count(word)]
    if max(beats, default=0) > 1 and (len(set(beats)) > 1 or len(beats) < len(chords) or beats[0] > 5):
        raise InvalidInput("Where do the bars fall between these beats? Add bar lines: | C - - G | Am - F - |.")
    return [word for word in words if word not in _HOLDS]
