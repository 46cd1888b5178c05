"""All that is asked of a take, bar by bar. A graft, a variation and a blend differ only in their plans."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.music.notes import Flags, Floats, Ints

ANY, NONE = -1, -2  # sources that are no one bar of the content


@dataclass(frozen=True)
class Plan:
    """Each array and list has an entry for each bar of the take."""

    outline: Outline
    content: Bars
    bars: Bars  # their metre and mode, with the notes that are settled and the chords that are kept
    limits: list[Limits]
    keeps_chords: Flags
    sources: Ints  # the content's bar to follow; ANY for whichever suits the form, and NONE to invent
    closeness: Floats  # how akin to its source to be, from 0 to 1
    shapes: Floats  # a `Shape` for each bar
    roles: Flags | None = None  # (bars, bars of the content): pairs whose sections are known to differ in role
    pull: float = 1  # how much closeness counts against all else
    spread: float = 0  # how far closeness varies from bar to bar
    quotes: frozenset[bytes] = frozenset()  # runs of notes that must not be written
    old_chords: Bars | None = None  # chords that are to be avoided
    blend: tuple[Bars, float] | None = None  # a bar for each of the content's, and how far to go towards its codes

    def in_place(self, bar: int, bars: Bars) -> Bars:
        """Those bars in this one's mode, and over its chords if it keeps them."""
        bars = bars.copy()
        for field in ("minor", "chords") if self.keeps_chords[bar] else ("minor",):
            bars[field] = self.bars[field][bar]
        return bars

    @cached_property
    def settled(self) -> Flags:
        return np.array([limits.settled for limits in self.limits])

    @cached_property
    def over_other_chords(self) -> Flags:
        """Bars whose chords are given, and are not those of the bar that they follow."""
        own = (self.sources >= 0) & (self.bars["chords"] == self.content["chords"][self.sources.clip(0)]).all(1)
        return np.asarray(self.keeps_chords & ~own)

    @cached_property
    def places(self) -> dict[int, Ints]:
        """Each bar that has notes or chords to be written, with its repeats."""
        repeats = self.outline.repeats
        open_bars = np.unique(repeats[~self.settled | ~self.keeps_chords])
        return {bar: np.flatnonzero(repeats == bar) for bar in open_bars.tolist()}
