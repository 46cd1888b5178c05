"""What all typed text goes through: plain signs for fancy ones, and limits on its length."""

import re
import unicodedata

from melograft.engine.errors import InvalidInput

MOST_TYPED_BARS, MOST_CHARACTERS = 1_000, 20_000
# How often something is played: x2, 2x, 2 times.
TIMES = (
    r"(?i:[x×*] ?[0-9]{1,3}(?![0-9])|twice\b"
    r"|(?:(?<![a-z0-9])[0-9]{1,3} |[0-9]{1,3})(?:[x×](?! ?[0-9])(?![a-z])|times\b))"
)

_PLAIN_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "♮": "", "˚": "°", "º": "°", "Ø": "ø", "𝄆": "|:", "𝄇": ":|", "𝄎": "%", "‖": "||"}
    | dict.fromkeys("∆△^", "Δ")
    | dict.fromkeys("¦│𝄀", "|")
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’′´`", "'")
    | dict.fromkeys('″“”„"', "''")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\xad\ufe0e\ufe0f", "")
)


def tidied_lines(text: str) -> list[str]:
    """The lines that hold something, with single spaces, and without quotes around them."""
    if len(text) > MOST_CHARACTERS:
        raise InvalidInput(f"That is longer than {MOST_CHARACTERS:,} characters.")
    plain = unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS)).strip()
    plain = re.sub(r"(?s)\A(''?)(.*)\1\Z", r"\2", plain)
    return [" ".join(line.split()) for line in plain.splitlines() if line.strip()]


def tidied(text: str) -> str:
    return " ".join(tidied_lines(text))


def times_in(mark: str) -> int:
    """The count in a match of `TIMES`."""
    if not (times := int(re.sub("[^0-9]", "", mark) or 2)):
        raise InvalidInput(f"{quoted(mark)} would play nothing. Count from 1, or leave the passage out.")
    return times


def check_length(bars: int) -> None:
    if bars > MOST_TYPED_BARS:
        raise InvalidInput(f"That is longer than {MOST_TYPED_BARS:,} bars.")


def quoted(text: str) -> str:
    """Safe for a terminal, and short."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
