"""What a composer asks of the generator, and what comes back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.sheet import Sheet

# One entry a bar, repeated for as long as needed. A bar's chords share it evenly, and None is no chord.
Progression = tuple[tuple[Chord | None, ...], ...]


class ChordSource(StrEnum):
    FOLLOW = "follow"  # each bar of the content brings its own chords
    CONTENT = "content"  # the content's progression, in its own order
    REFERENCE = "reference"  # the reference's, moved into the content's key


class Pattern(StrEnum):
    """How the accompaniment plays, where the content's backing cannot."""

    BALLAD = "ballad"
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


class Shape(NamedTuple):
    """How new bars should differ from what they would have been. Each runs from -1 to 1."""

    height: float = 0  # lower or higher
    density: float = 0  # sparser or busier
    leaps: float = 0  # steps or leaps
    richness: float = 0  # plainer or richer chords


@dataclass(frozen=True)
class Brief:
    freedom: float = 0.3  # 0 stays as close to the content as it can; 1 is wholly new material
    chords: ChordSource | Progression = ChordSource.FOLLOW
    pitch_range: tuple[int, int] | None = None  # lowest and highest, both allowed
    key: Key | None = None  # for the take and its backing, if not the content's; the mode may change too
    pattern: Pattern = Pattern.BALLAD
    humanise: bool = False
    shape: Shape = Shape()
    section_shapes: tuple[tuple[str, Shape], ...] = ()  # by letter or role; each adds to `shape`
    hook_in: str | None = None  # the letter or role of the section that the content's opening becomes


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
