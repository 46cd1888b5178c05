"""A typed form as a list of sections, with its repeats played out. What a bare number means is left open."""

import re
from dataclasses import dataclass, replace

from melograft.engine.errors import InvalidInput
from melograft.engine.music.forms import BUILT_IN_FORMS
from melograft.engine.music.typed.section_names import INITIALS, KINDS, Kind, with_joined_names
from melograft.engine.music.typed.text import TIMES, check_length, quoted, times_in

_TOKEN = re.compile(
    rf"(?P<times>{TIMES})"
    r"|(?P<bars>[0-9]{1,9})(?:[ -]?(?i:bars?|measures?|mm)\b(?P<each> each| per section)?|(?P<each_one> each))(?: of)?"
    r"|(?P<number>[0-9]{1,9})(?![0-9]|[-:.][0-9])"
    r"|(?P<double>(?i:double)\b)|(?i:then|and|form|song|section|part)\b"
    r"|(?P<letters>(?:(?![xX][0-9])[A-Za-z]'*)+)|(?P<primes>'+)"
    r"|(?P<open>\(|\|+:)|(?P<close>\))|(?P<again>:\|+:?)|(?P<comma>[,;])|[ |/>→.:+&=•\[\]-]"
)
_SPACING = (
    (r"^[0-9]{1,2}[.)] |^[*#]+ ", ""),
    (r"[(:=] ?([4-9]|[1-9][0-9]+) ?(?:\)|(?=[,;]|$| [A-Z]))", r" \1 bars "),
    (r"\(([^()A-Z]*[0-9][^()A-Z]*|[Xx][0-9]+|twice)\)(?! ?[x×*][0-9])", r" \1 "),
)


@dataclass(frozen=True)
class Section:
    name: Kind | str  # a str is a letter, as it was typed
    primes: str = ""
    number: int | None = None  # may count the section, or its bars
    bars: int | None = None


def sections_of(lines: list[str]) -> list[Section]:
    for typed, plain in _SPACING:
        lines = [re.sub(typed, plain, line) for line in lines]
    return _Reader(", ".join(map(with_joined_names, lines))).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = self._split()
        words = [token["letters"].rstrip("'").lower() for token in self._tokens if token["letters"]]
        self._letters = letters = {x for word in words if word not in KINDS for x in word if x != "'"}
        named = "v" in letters or any(not KINDS[word].silent_letter for word in words if word in KINDS)
        self._initials = named and letters <= set(INITIALS) and ("v" in letters or "c" in letters)
        self._sections: list[Section] = []
        self._last = 0  # where the latest word, run of letters or bracket starts
        self._opened: list[int] = []
        self._item = 0  # where the sections since the latest comma start
        self._ahead: list[re.Match[str]] = []  # lengths and counts that came before their section
        self._leading = False  # whether they do so since the latest comma

    def read(self) -> list[Section]:
        for index, token in enumerate(self._tokens):
            if token["letters"]:
                self._add(token["letters"])
            elif token["comma"]:
                self._end_item()
            elif token["open"]:
                self._opened.append(len(self._sections))
            elif token["close"] or token["again"]:
                self._close(token, self._tokens[index + 1 : index + 2])
            elif token["times"] and self._is_silent_section(index):
                self._last = len(self._sections)
                self._sections.append(Section("x", bars=times_in(token[0])))
            elif token["double"] or self._comes_first(index):
                self._leading |= not token["double"]
                self._ahead.append(token)
            else:
                self._qualify(token)
        self._end_item()
        if self._opened or self._ahead or not self._sections:
            raise self._no_form()
        return self._sections

    def _split(self) -> list[re.Match[str]]:
        tokens = list(_TOKEN.finditer(self._text))
        if sum(len(token[0]) for token in tokens) < len(self._text):
            raise self._no_form()
        return [token for token in tokens if token.lastgroup]

    def _add(self, word: str) -> None:
        self._last = len(self._sections)
        name = word.rstrip("'")
        letters = re.findall("([A-Za-z])('*)", word)
        if name.lower() in KINDS:
            self._sections.append(Section(KINDS[name.lower()], word[len(name) :]))
        elif self._initials:
            self._sections += [Section(INITIALS[letter.lower()], primes) for letter, primes in letters]
        elif len(letters) == 1 or self._is_run_of_letters(word):
            self._sections += [Section(letter, primes) for letter, primes in letters]
        else:
            raise self._no_form(word)
        check_length(len(self._sections))
        while self._ahead:
            self._qualify(self._ahead.pop(0))

    def _is_run_of_letters(self, word: str) -> bool:
        """Unlike a word's, a form's letters start from A and skip none."""
        sung = "".join(sorted(set(word.lower()) - set("ixo'")))
        known = "".join(sorted(self._letters - set("ixo")))
        from_a = "abcdefghjklmn".startswith
        return from_a(sung) or from_a(known) or bool(re.fullmatch("[A-Hixo']+", word))

    def _close(self, token: re.Match[str], following: list[re.Match[str]]) -> None:
        if not self._opened and token["close"]:
            raise self._no_form()
        self._last = self._opened.pop() if self._opened else 0
        if token["again"] and not (following and following[0]["times"]):
            self._repeat(2)
        if token[0].endswith("|:"):
            self._opened.append(len(self._sections))

    def _end_item(self) -> None:
        """`Verse A, Verse B` might be two sections or four."""
        names = [x.name for x in self._sections[self._item :] if not getattr(x.name, "silent_letter", "")]
        is_letter = [isinstance(name, str) for name in names]
        if names and is_letter in ([True, False] * (len(names) // 2), [False, True] * (len(names) // 2)):
            raise InvalidInput("Is a name beside a letter one section or two? Give each a name or a letter, not both.")
        self._item, self._leading = len(self._sections), False

    def _comes_first(self, index: int) -> bool:
        """As in `4-bar intro` and `2x chorus`."""
        token, following = self._tokens[index], self._tokens[index + 1 : index + 2]
        leads = len(self._sections) == self._item or self._leading
        return bool(leads and (token["bars"] or token["times"]) and following and following[0]["letters"])

    def _is_silent_section(self, index: int) -> bool:
        """Among letters with lengths, x2 is two bars with no tune, as the analysis writes it."""
        token = self._tokens[index]
        if not re.fullmatch("x[0-9]+", token[0]) or self._initials:
            return False
        if not self._sections:
            return bool(self._letters)
        last = self._sections[-1]
        if isinstance(last.name, Kind) or self._last < len(self._sections) - 1 or not (last.number or last.bars):
            return False
        if index + 1 == len(self._tokens):
            bars = token[0][1:]
            raise InvalidInput(f"Is the last {token[0]} a repeat, or bars with no tune? Type {bars}x or o{bars}.")
        return True

    def _qualify(self, token: re.Match[str]) -> None:
        """Give the latest sections their count, length, number or primes."""
        if self._last == len(self._sections):
            raise self._no_form()
        last = self._sections[-1]
        if token["times"] or token["double"]:
            if (times := times_in(token[0])) >= 8 and last.number:
                raise InvalidInput(f"Is {times} a count or a length? Type each section with its bars: A8 A8 B4.")
            self._repeat(times)
        elif token["primes"]:
            self._sections[-1] = replace(last, primes=last.primes + token[0])
        elif token["each"] or token["each_one"]:
            self._share(int(token["bars"]), 0)
        elif last.bars is not None or isinstance(last.name, str) and (last.number or 0) >= 4:
            raise self._no_form()
        elif not self._shared_out(token):
            is_length = token["bars"] or last.number is not None
            value = int(token["bars"] or token["number"])
            self._sections[-1] = replace(last, bars=value) if is_length else replace(last, number=value)

    def _shared_out(self, token: re.Match[str]) -> bool:
        """`AABA 32` gives the length of the whole."""
        total, first = int(token["bars"] or token["number"]), self._last
        apart = bool(token["bars"]) or not self._text[token.start() - 1].isalpha()
        is_run = len(self._sections) - first > 1
        lone_letters = all(isinstance(x.name, str) and x.number is x.bars is None for x in self._sections)
        if not is_run and apart and lone_letters and len(self._sections) > 2 and token is self._tokens[-1]:
            first = 0
        if (count := len(self._sections) - first) == 1:
            return False
        if total >= max(12, 4 * count) and total % count == 0:
            self._share(total // count, first)
            return True
        if apart and is_run:
            raise InvalidInput(f"Is {total} the bars of each section, or of all? Give each its length: A8 A8 B4 A8.")
        return False

    def _share(self, bars: int, first: int) -> None:
        self._sections[first:] = [x if x.bars else replace(x, bars=bars) for x in self._sections[first:]]

    def _repeat(self, times: int) -> None:
        check_length(self._last + (len(self._sections) - self._last) * times)
        self._sections[self._last :] *= times

    def _no_form(self, word: str = "") -> InvalidInput:
        return InvalidInput(
            f"{quoted(word or self._text)} is not a form or a section. Type letters (AABA), letters with bars "
            f"(A8 A'8 B4), sections (verse chorus verse) or one of: {', '.join(BUILT_IN_FORMS)}."
        )
