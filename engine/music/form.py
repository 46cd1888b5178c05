"""How a song is built: its phrases, and which bars echo earlier ones."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Role(StrEnum):
    """What a section is for in its song."""

    INTRO = "intro"
    VERSE = "verse"
    PRE_CHORUS = "pre-chorus"
    CHORUS = "chorus"
    BRIDGE = "bridge"
    INSTRUMENTAL = "instrumental"
    OUTRO = "outro"


@dataclass(frozen=True)
class Phrase:
    first_bar: int
    bars: int
    label: str  # A, A', B ... where there is a tune; lower case where there is none
    pickup_ticks: int = 0  # how long before its first bar line the tune sets off
    role: Role | None = None  # None where it is not known
    name: str = ""  # as typed or marked, where the role or the letter does not say it
    link: int = 0  # phrases that share a number above 0 are edited together

    @property
    def span(self) -> range:
        return range(self.first_bar, self.first_bar + self.bars)

    @property
    def letter(self) -> str:
        """What A, A' and A'' share."""
        return self.label.rstrip("'")

    @property
    def sung(self) -> bool:
        return not self.label[0].islower()


class Relation(StrEnum):
    REPEAT = "repeat"  # note for note
    SEQUENCE = "sequence"  # the same shape on other pitches
    VARIATION = "variation"  # mostly the same
    RHYTHM = "rhythm"  # the same rhythm only
    NEW = "new"  # a composer's word that the bar echoes nothing; its source is the bar itself


@dataclass(frozen=True)
class Echo:
    bar: int
    source: int
    relation: Relation
    corrected: bool = False  # set by the composer, so it outranks what the generator hears


@dataclass(frozen=True)
class Form:
    """Phrases cover the bars in order. A bar has at most one echo, and a new or silent bar needs none."""

    phrases: tuple[Phrase, ...]
    echoes: tuple[Echo, ...] = ()

    def __str__(self) -> str:
        return " ".join(f"{phrase.label}{phrase.bars}" for phrase in self.phrases)

    @property
    def bar_count(self) -> int:
        return sum(phrase.bars for phrase in self.phrases)

    @property
    def first_sung_bar(self) -> int:
        """Where the first sung phrase starts."""
        return next((phrase.first_bar for phrase in self.phrases if phrase.sung), 0)

    def phrase_at(self, bar: int) -> Phrase:
        return next(phrase for phrase in self.phrases if bar in phrase.span)

    def with_lead_in(self) -> Form:
        """One more bar, before the first."""
        phrases = (replace(phrase, first_bar=phrase.first_bar + 1) for phrase in self.phrases)
        echoes = (replace(echo, bar=echo.bar + 1, source=echo.source + 1) for echo in self.echoes)
        return Form((Phrase(0, 1, "i"), *phrases), tuple(echoes))

    def of_bars(self, bars: range) -> Form:
        phrases = []
        for phrase in self.phrases:
            first, stop = max(phrase.first_bar, bars.start), min(phrase.span.stop, bars.stop)
            if first < stop:
                pickup = phrase.pickup_ticks if phrase.first_bar > bars.start else 0
                phrases.append(replace(phrase, first_bar=first - bars.start, bars=stop - first, pickup_ticks=pickup))
        echoes = (
            replace(echo, bar=echo.bar - bars.start, source=echo.source - bars.start)
            for echo in self.echoes
            if echo.bar in bars and echo.source in bars
        )
        return Form(tuple(phrases), tuple(echoes))
