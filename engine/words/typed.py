"""Words as a singer types them: `A-maz-ing _ grace`, where a hyphen parts syllables and `_` holds one for a note."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from melograft.engine.files.text import printable
from melograft.engine.music.words import Syllable
from melograft.engine.words.fitting import HOLD
from melograft.engine.words.splitting import by_character, english_syllables, is_unspaced

_TIE = "‿"  # between two words on one note; typed as ~
_HEADING = re.compile(r"\s*\[[^\]]*\]\s*")  # pasted words often have [Chorus]
_PIECE = re.compile(r"_|[^_-]+|-")


def parse_line(text: str, *, english: bool, whole: Collection[str] = ()) -> list[Syllable]:
    """With no ticks yet. English words with no hyphen are split, except those in `whole`."""
    if _HEADING.fullmatch(text):
        return []
    found: list[Syllable] = []
    last, opening = None, ""
    # A dash is punctuation, and a hyphen may have spaces around it, as under a stave.
    text = re.sub(r"(?<=[—–…])(?=\w)", " ", printable(unicodedata.normalize("NFC", text)).replace("--", "—"))
    for word in re.sub(r"\s*-\s*", "-", text).split():
        split = english and "-" not in word and word not in whole
        for piece, joined in _pieces(word, split):
            if piece == HOLD:
                found += [Syllable(0, HOLD)] * bool(found)
            elif piece == "-":
                if last is not None:
                    found[last] = found[last]._replace(joined=True)
            elif any(map(str.isalnum, piece)) or piece == "&":
                last = len(found)
                found.append(Syllable(0, opening + piece, joined))
                opening = ""
            elif last is None:
                opening += piece
            else:
                found[last] = found[last]._replace(text=found[last].text + piece)
    return [*found[:-1], *(syllable._replace(ends_line=True) for syllable in found[-1:])]


def line_text(syllables: Iterable[Syllable], holds: Iterable[int]) -> str:
    text = ""
    for syllable, held in zip(syllables, holds, strict=True):
        if is_unspaced(text[-2:]) and is_unspaced(syllable.text):
            text = text.rstrip()
        text += syllable.text + ("-" + "_-" * held if syllable.joined else " " + "_ " * held)
    return text.rstrip()


def plain_text(syllables: Iterable[Syllable]) -> str:
    return "".join(each.text + " " * (not each.joined and not is_unspaced(each.text)) for each in syllables).rstrip()


def _pieces(word: str, english: bool) -> Iterator[tuple[str, bool]]:
    """Each with whether the next belongs to the same word."""
    for piece in _PIECE.findall(word):
        if "~" in piece or _TIE in piece:
            yield piece.strip("~").replace("~", _TIE), False
            continue
        parts = [each for part in by_character(piece) for each in (english_syllables(part) if english else [part])]
        for index, part in enumerate(parts, 1):
            yield part, index < len(parts) and not is_unspaced(part + parts[index])
