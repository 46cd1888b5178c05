"""What a composer asks of the generator, and what comes back."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.sheet import Sheet

# One entry a bar, repeated for as long as needed. A bar's chords share it evenly, and None is no chord.
Progression = tuple[tuple[Chord | None, ...], ...]


@dataclass(frozen=True)
class Numerals:
    """Roman numerals or Nashville numbers, as they would sound in C major and in C minor."""

    text: str  # as typed
    in_major: Progression
    in_minor: Progression
    minor: bool | None = None  # what their own tonic chord says of the mode

    def key_on(self, key: Key) -> Key:
        """The key that they are in, on that one's tonic: `i VI VII` is minor even under a song in major."""
        return key if self.minor is None else replace(key, minor=self.minor)


def chords_in_key(chords: Progression | Numerals, key: Key) -> Progression:
    """Numerals become chords of that key. Chords by name stay as they are."""
    if not isinstance(chords, Numerals):
        return chords
    bars = chords.in_minor if chords.key_on(key).minor else chords.in_major
    return tuple(tuple(chord and chord.transposed(key.tonic) for chord in bar) for bar in bars)


class ChordSource(StrEnum):
    FOLLOW = "follow"  # each bar of the content brings its own chords
    CONTENT = "content"  # the content's progression, in its own order
    REFERENCE = "reference"  # the reference's, moved into the content's key
    NEW = "new"  # the network's own; in a variation the tune then stays note for note


class Pattern(StrEnum):
    """The built-in band that plays a take, in place of the content's."""

    AUTO = "auto"  # the content's own band, or if it has none, one that suits the tune
    BALLAD = "ballad"
    POP = "pop"
    ROCK = "rock"
    FOLK = "folk"
    SWING = "swing"
    FUNK = "funk"
    DANCE = "dance"
    WALTZ = "waltz"
    SIX_EIGHT = "6/8"
    ARPEGGIO = "arpeggio"
    PULSE = "pulse"
    OOM_PAH = "oom-pah"
    NONE = "none"


@dataclass(frozen=True)
class Locks:
    """What must hold exactly when a tune is varied."""

    notes: frozenset[int] = frozenset()  # ids
    bars: frozenset[int] = frozenset()
    rhythm: frozenset[int] = frozenset()  # bars whose notes keep their times
    pitches: frozenset[int] = frozenset()  # bars whose notes keep their pitches, in order
    chords: frozenset[int] = frozenset()  # bars that keep their chords when the rest get new ones

    @property
    def by_bar(self) -> tuple[frozenset[int], ...]:
        """All but `notes`, in order."""
        return self.bars, self.rhythm, self.pitches, self.chords


class Shape(NamedTuple):
    """How new bars should differ from what they would have been. Each runs from -1 to 1."""

    height: float = 0  # lower or higher
    density: float = 0  # sparser or busier
    leaps: float = 0  # steps or leaps
    richness: float = 0  # plainer or richer chords


@dataclass(frozen=True)
class Brief:
    freedom: float = 0.3  # 0 stays as close to the content as it can; 1 is wholly new material
    chords: ChordSource | Progression | Numerals = ChordSource.FOLLOW
    pitch_range: tuple[int, int] | None = None  # lowest and highest, both allowed
    key: Key | None = None  # for the take and its backing, if not the content's; the mode may change too
    pattern: Pattern = Pattern.AUTO
    humanise: bool = False
    shape: Shape = Shape()
    section_shapes: tuple[tuple[str, Shape], ...] = ()  # by letter or role; each adds to `shape`
    hook_in: str | None = None  # the letter or role of the section that the content's opening becomes
    band: Sheet | None = None  # the song whose band plays, in place of the content's or a pattern

    def with_numerals_read(self, own: Key) -> Brief:
        """Numerals become chords of the key that is asked for, or else of the song's `own`."""
        if not isinstance(self.chords, Numerals):
            return self
        key = self.key or self.chords.key_on(own)
        return replace(self, chords=chords_in_key(self.chords, key), key=key)


class Making(StrEnum):
    REST = "rest"
    COPIED = "copied"  # from a bar of the content, unchanged
    RESHAPED = "reshaped"  # from a bar of the content
    REPEATED = "repeated"  # an earlier bar of the take, note for note
    VARIED = "varied"  # from an earlier bar of the take
    INVENTED = "invented"


@dataclass(frozen=True)
class Origin:
    making: Making
    bar: int | None = None

    def __str__(self) -> str:
        if self.bar is None:
            return self.making.capitalize()
        whose = "this take" if self.making in (Making.REPEATED, Making.VARIED) else "the content"
        return f"{self.making.capitalize()} from bar {self.bar + 1} of {whose}"


@dataclass(frozen=True)
class Take:
    """Its song has the parts Melody and Chords, then the backing. It holds its notes, so new weights never alter it."""

    sheet: Sheet
    seed: int
    origins: tuple[Origin, ...]  # one a bar
    form_match: float  # how closely it follows the form, up to 1
