"""Chords, keys, pitches, bars and forms as people type them. Whatever is not understood raises `InvalidInput`."""

import re
import unicodedata
from string import ascii_uppercase
from typing import NamedTuple

from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form
from melograft.engine.music.forms import BUILT_IN_FORMS, form_of_sections
from melograft.engine.music.harmony import HARTE_DEGREES, MAJOR_SCALE, QUALITIES, Chord, Key
from melograft.engine.music.take import Progression

MOST_TYPED_BARS, MOST_CHORDS_IN_A_BAR, MOST_CHARACTERS = 1_000, 16, 20_000

_PLAIN_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "♮": "", "∆": "Δ", "△": "Δ", "^": "Δ", "˚": "°", "Ø": "ø", "\ufeff": "", "\u200b": ""}
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’′´`", "'")
    | dict.fromkeys('″“”"', "''")
)
_NOTE = r"[A-Ga-g](?:##|#|bb|b)?"
_UP_TO = r" ?(?:-|\.\.|:|to) ?"

# Each quality's spellings, once `_quality` has tidied them. Tones that `QUALITIES` lacks are left out of the chord.
_TENSIONS = r"(?:(?:add)?(?:[b#]?9|#?11|b?13))*"
_SPELLINGS = {
    "maj": r"(?:maj)?|add(?:4|11)",
    "min": r"m|madd(?:4|11)",
    "7": rf"(?:dom)?(?:7{_TENSIONS}|13{_TENSIONS}|7?alt)|dom",
    "maj7": rf"maj(?:7|11|13){_TENSIONS}",
    "min7": rf"m(?:7|11|13){_TENSIONS}",
    "sus2": r"sus2",
    "sus4": r"sus4?|4",
    "dim": r"dim|mb5",
    "aug": r"aug7?|7aug|7?#5",
    "hdim7": r"m7b5|hdim7?",
    "dim7": r"dim7",
    "minmaj7": r"mmaj[79]|m#7",
    "sus4(b7)": r"(?:7|9|13)sus4?|sus4?b?7|11",
    "maj6": r"(?:maj|add)?6(?:9|add9)?",
    "min6": r"m6(?:9|add9)?",
    "maj(9)": r"add[29]|2",
    "min(9)": r"madd[29]|m2",
    "9": rf"9{_TENSIONS}",
    "maj9": rf"maj9{_TENSIONS}",
    "min9": r"m9",
    "5": r"5|no3",
}
_QUALITY_SIGNS = (
    (r"[(), ]|(?<=6)/(?=9)", ""),
    (r"Δ(?!\d)", "maj7"),
    (r"(?i:major|maj|ma(?=\d))|Δ|M(?![Ii])(?<![Ii]M)(?<![Oo]M)", "maj"),
    (r"(?i:diminished)|°|^o", "dim"),
    (r"(?i:minor|min|mi)|^-", "m"),
    (r"(?i:augmented)|^\+|\+$", "aug"),
    (r"ø7?", "m7b5"),
    (r"-(?=\d)", "b"),
    (r"\+(?=\d)", "#"),
)
_NO_CHORD = ("n", "nc", "n.c.", "n.c", "n/c", "rest")
_SAME_AGAIN = ("%", "/", ".")

_SUNG_SECTIONS = ("verse", "prechorus", "postchorus", "chorus", "refrain", "hook", "bridge", "middleeight", "coda")
_SILENT_SECTIONS = {"intro": "i", "interlude": "x", "break": "x", "solo": "x", "instrumental": "x", "outro": "o"}
_SECTION = re.compile(
    rf"(?:(?P<word>(?i:{'|'.join([*_SUNG_SECTIONS, *_SILENT_SECTIONS])}))|(?P<letter>[A-Za-z]))(?P<primes>'*)"
    r"(?: ?[:(]? ?(?P<bars>[0-9]{1,9})(?i: ?bars?\b)?\)?(?P<late_primes>'*))?"
    # After a letter, x2 is two bars with no tune.
    r"(?: ?(?(word)[x×*]|[×*]) ?(?P<times>[0-9]{1,3}))?[ ,;|/>→.-]*"
)


def parse_chord(text: str) -> Chord:
    """A lead-sheet symbol such as `F#m7b5` or `C/E`, or a Harte label such as `B:min7/b3`."""
    typed = _tidied(text)
    harte = re.fullmatch(rf"({_NOTE}):([^/]+)(?:/(.+))?", typed)
    if harte and harte[2] in QUALITIES and (harte[3] or "1") in HARTE_DEGREES:
        return Chord(_semitones(harte[1]) % 12, harte[2], HARTE_DEGREES.index(harte[3] or "1"))
    symbol = re.fullmatch(rf"({_NOTE})(.{{0,24}}?)(?:/({_NOTE}))?", typed)
    if not symbol or not (quality := _quality(symbol[2])):
        raise InvalidInput(f"{_quoted(text)} is not a chord. Type chords by name, such as C, F#m, Bb7, Cmaj7 or C/E.")
    root = _semitones(symbol[1])
    return Chord(root % 12, quality, (_semitones(symbol[3] or symbol[1]) - root) % 12)


def parse_chords(text: str) -> Progression:
    """One chord a bar, or with bar lines as many as each bar holds: `C G Am F`, or `| C | Dm G7 |`."""
    typed = _tidied(text.replace("\n", " | ") if "|" in text else text)
    typed = re.sub(r"\|:([^:]*):\|", r"|\1|\1|", typed)
    typed = re.sub(r" ?\([^()]*\)", lambda tensions: re.sub("[ ,]", "", tensions[0]), typed)
    typed = re.sub(r" (?=(?i:major|minor|maj|min|dim|aug|sus|add|m\b|m\d)|\d)", "", typed)
    # A hyphen between two chords parts them; one that ends a chord, or leads to its number, makes it minor.
    typed = re.sub(r"[,;→\[\]']|-?>|(?<!\S)-+|-(?=[A-Ga-g])(?!add)", " ", typed)
    bars = [bar.split() for bar in typed.split("|")] if "|" in typed else [[symbol] for symbol in typed.split()]
    progression: list[tuple[Chord | None, ...]] = []
    last: Chord | None = None
    for symbols in filter(None, bars):
        if len(symbols) > MOST_CHORDS_IN_A_BAR:
            raise InvalidInput(f"Bar {len(progression) + 1} has more than {MOST_CHORDS_IN_A_BAR} chords.")
        if symbols == ["%"] and progression:
            progression.append(progression[-1])
            continue
        bar = []
        for symbol in symbols:
            if symbol not in _SAME_AGAIN:
                last = None if symbol.lower() in _NO_CHORD else parse_chord(symbol)
            bar.append(last)
        progression.append(tuple(bar))
    if not any(map(any, progression)):
        raise InvalidInput("There are no chords here. Type them by name, such as C G Am F.")
    _check_length(len(progression))
    return tuple(progression)


def parse_key(text: str) -> Key:
    """`Eb`, `f#m`, `A minor` or `F#:min`."""
    key = re.fullmatch(rf"({_NOTE})[ :-]?(?:(M|(?i:maj|major))|(m|(?i:min|minor)))?", _tidied(text))
    if not key:
        raise InvalidInput(f"{_quoted(text)} is not a key. Type one such as C, Bb major or F# minor.")
    return Key(_semitones(key[1]) % 12, bool(key[3]))


def parse_pitch(text: str) -> int:
    """A name with its octave, where middle C is `C4`, or a MIDI note number."""
    typed = re.fullmatch(rf"({_NOTE}) ?(-1|[0-9])|([0-9]{{1,3}})", _tidied(text))
    if typed and 0 <= (pitch := int(typed[3] or _semitones(typed[1]) + 12 * (int(typed[2]) + 1))) <= 127:
        return pitch
    raise InvalidInput(f"{_quoted(text)} is not a pitch. Type one from C-1 to G9, such as A3; middle C is C4.")


def parse_pitch_range(text: str) -> tuple[int, int]:
    """`A3-D5` as its lowest and highest pitch."""
    pitch = rf"((?:{_NOTE} ?-?)?[0-9]+)"
    if not (ends := re.fullmatch(rf"{pitch}(?:{_UP_TO}|,? |,){pitch}", _tidied(text))):
        raise InvalidInput(f"{_quoted(text)} is not a pitch range. Type one such as A3-D5.")
    lowest, highest = sorted(map(parse_pitch, ends.groups()))
    return lowest, highest


def parse_bars(text: str) -> range:
    """`9-16` or `9`, counted from 1 and with both ends, as a range counted from 0."""
    ends = re.fullmatch(rf"(?i:bars? ?)?([0-9]{{1,5}})(?:{_UP_TO}([0-9]{{1,5}}))?", _tidied(text))
    if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]):
        raise InvalidInput(f"{_quoted(text)} is not a range of bars. Type one such as 9-16; bars count from 1.")
    return range(int(ends[1]) - 1, int(ends[2] or ends[1]))


def parse_form(text: str) -> Form:
    """A built-in form's name, or sections in order: `AABA`, `i4 A8 A'8 B4`, `intro verse chorus x2`."""
    typed = _tidied(text)
    for name, form in BUILT_IN_FORMS.items():
        if _bare_name(typed) == _bare_name(name):
            return form
    sections = _sections(typed)
    numbered = {section.name for section in sections if _is_numbering(section.name, sections)}
    has_capitals = any(section.name in ascii_uppercase for section in sections)
    free_letters = (letter for letter in ascii_uppercase if all(letter != other.name.upper() for other in sections))
    letters = dict(_SILENT_SECTIONS)
    labelled: list[tuple[str, int]] = []
    for name, primes, bars in sections:
        if name not in letters and len(name) > 1:
            letters[name] = next(free_letters, "Z")
        elif name not in letters:
            silent = name in _SILENT_SECTIONS.values() or has_capitals and bars is not None
            letters[name] = name if silent else name.upper()
        if bars is None or name in numbered:
            bars = 4 if letters[name].islower() else 8
        if bars == 0:
            raise InvalidInput(f"Section {len(labelled) + 1} of the form has no bars.")
        labelled.append((letters[name] + primes, bars))
    _check_length(sum(bars for _, bars in labelled))
    if all(label[0].islower() for label, _ in labelled):
        raise InvalidInput(f"The form {_quoted(text)} has no section with a tune. Add one, such as A8.")
    return form_of_sections(labelled)


class _Section(NamedTuple):
    name: str  # a letter as it was typed, or a word in lower case
    primes: str
    bars: int | None


def _sections(typed: str) -> list[_Section]:
    plain = re.sub(r"(?i)(pre|post)[ -]?chorus", r"\1chorus", typed)
    plain = re.sub(r"(?i)middle[ -]?(?:eight|8)", "middleeight", plain)
    plain = re.sub(r"[\[\]]", " ", plain).lstrip(" |")
    sections: list[_Section] = []
    position = 0
    while position < len(plain) or not sections:
        section = _SECTION.match(plain, position)
        # Any letter may stand alone, but a run of unusual ones is a mistyped word.
        beside = plain[max(position - 1, 0) : position] + plain[position + 1 : position + 2]
        if not section or re.match("(?i)[j-nq-uwyz]", section["letter"] or "") and re.search("(?i)[a-z]", beside):
            raise InvalidInput(
                f"{_quoted(typed)} is not a form. Type letters (AABA), letters with bars (A8 A'8 B4), "
                f"sections (verse chorus verse) or one of: {', '.join(BUILT_IN_FORMS)}."
            )
        name = section["letter"] or section["word"].lower()
        primes = section["primes"] + (section["late_primes"] or "")
        bars = int(section["bars"]) if section["bars"] else None
        sections += [_Section(name, primes, bars)] * int(section["times"] or 1)
        _check_length(len(sections))
        position = section.end()
    return sections


def _is_numbering(name: str, sections: list[_Section]) -> bool:
    """Whether a name's numbers only count its returns, as in `verse 1 chorus verse 2`."""
    numbers = [section.bars for section in sections if section.name == name]
    return numbers == list(range(1, len(numbers) + 1)) and (len(numbers) > 1 or len(name) > 1)


def _bare_name(name: str) -> str:
    return re.sub(r"^(?:12|twelve)[ -]?bar|form$|[ -]", "", name.lower().replace("&", "and"))


def _quality(suffix: str) -> str | None:
    for sign, plain in _QUALITY_SIGNS:
        suffix = re.sub(sign, plain, suffix)
    return next((name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, suffix.lower())), None)


def _semitones(note: str) -> int:
    """Above the C of its octave, so Cb gives -1."""
    return MAJOR_SCALE["CDEFGAB".index(note[0].upper())] + note.count("#") - note[1:].count("b")


def _tidied(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InvalidInput(f"That is longer than {MOST_CHARACTERS:,} characters.")
    plain = " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS)).split())
    return re.sub(r"(?i)[ -]?sharp", "#", re.sub(r"(?i)[ -]?flat", "b", plain))


def _check_length(bars: int) -> None:
    if bars > MOST_TYPED_BARS:
        raise InvalidInput(f"That is longer than {MOST_TYPED_BARS:,} bars.")


def _quoted(text: str) -> str:
    """Safe for a terminal, and short."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
