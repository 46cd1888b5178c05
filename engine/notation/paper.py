"""Sizes of paper."""

import locale
from enum import StrEnum

from melograft.engine.errors import InvalidInput

# By code, and as Windows names them.
_LETTER_COUNTRIES = (
    "BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE",
    "United States", "Canada", "Mexico",
)  # fmt: skip


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"

    @classmethod
    def named(cls, name: str) -> Paper:
        if name.lower() not in cls:
            raise InvalidInput(f"There is no paper {name!r}. Choose A4 or Letter.")
        return cls(name.lower())

    @classmethod
    def usual(cls) -> Paper:
        """Where the user lives."""
        country = locale.setlocale(locale.LC_CTYPE).partition(".")[0].rpartition("_")[2]
        return cls.LETTER if country in _LETTER_COUNTRIES else cls.A4

    @property
    def size(self) -> tuple[int, int]:
        """In tenths of a millimetre."""
        return (2100, 2970) if self is Paper.A4 else (2159, 2794)
