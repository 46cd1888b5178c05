"""What must hold in a bar, whatever is drawn for it: locked notes, silences and the pitch range."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import PITCHES, Bars
from melograft.engine.music.grid import STEPS
from melograft.engine.music.notes import Flags, Ints


@dataclass
class Limits:
    """For one bar, step by step."""

    lowest: int = 1
    highest: int = PITCHES - 1
    needed: Flags = field(default_factory=lambda: np.zeros(STEPS, bool))  # a note starts here
    barred: Flags = field(default_factory=lambda: np.zeros(STEPS, bool))  # none does
    pitch: Ints = field(default_factory=lambda: np.zeros(STEPS, np.int64))  # 0 where it is free
    length: Ints = field(default_factory=lambda: np.zeros(STEPS, np.int64))  # where a note is needed
    line: Ints | None = None  # all of the bar's pitches in order, in whatever rhythm
    sung: bool = True  # it must have a note
    closing: Flags = field(default_factory=lambda: np.ones(PITCHES, bool))  # the pitches that it may end on

    @property
    def settled(self) -> bool:
        """Nothing is left to choose."""
        return bool((self.barred | (self.pitch > 0)).all())

    def keep(self, bar: Bars, steps: Flags, pitches: bool) -> None:
        """Keep the times of the bar's notes at those steps, and perhaps their pitches, where the range allows."""
        kept = steps & (bar["pitch"] > 0)
        self.needed |= kept
        self.barred = (self.barred | steps) & ~self.needed
        self.sung &= not self.barred.all()
        self.length[kept] = bar["length"][kept]
        if pitches:
            kept &= (bar["pitch"] >= self.lowest) & (bar["pitch"] <= self.highest)
            self.pitch[kept] = bar["pitch"][kept]

    def close_on(self, pitch_classes: Iterable[int]) -> None:
        """The bar must end on one of those, unless the range has none."""
        pitch = np.arange(PITCHES)
        closing = np.isin(pitch % 12, list(pitch_classes))
        if closing[self.lowest : self.highest + 1].any():
            self.closing = closing

    def admits(self, bars: Bars) -> Flags:
        """Which of these bars obey. Locks outrank the closing note, so that is not looked at."""
        pitch = bars["pitch"]
        wrong = (self.pitch > 0) & (pitch != self.pitch) | self.barred | (pitch < self.lowest) | (pitch > self.highest)
        fits = ~np.where(pitch > 0, wrong, self.needed).any(-1) & (pitch.any(-1) | (not self.sung))
        if self.line is not None:
            fits &= (pitch > 0).sum(-1) == len(self.line)
        return np.asarray(fits)

    def closed(self, bars: Bars) -> Flags:
        return np.asarray(self.closing[tokens.pitch_at(bars, tokens.last_step(bars))])

    def signature(self) -> Ints:
        """Equal for bars under equal limits."""
        line = np.zeros(STEPS, np.int64) if self.line is None else np.resize(self.line, STEPS)
        return np.concatenate([[self.lowest, self.highest], self.needed, self.barred, self.pitch, line])

    def settled_notes(self, bar: Bars) -> Bars:
        """That bar with the notes that these limits give it, or silent if they leave a choice."""
        bar = bar.copy()
        bar["pitch"] = self.pitch * self.settled
        bar["length"] = self.length * self.settled
        return bar


def limits_within(pitch_range: tuple[int, int] | None, shift: int) -> Limits:
    """For a bar whose real pitches are the model's plus `shift`."""
    if not pitch_range:
        return Limits()
    limits = Limits(max(pitch_range[0] - shift, 1), min(pitch_range[1] - shift, PITCHES - 1))
    if limits.lowest > limits.highest:
        raise ImpossibleLimits("The pitch range is empty, or too far from the locked notes.")
    return limits


def octave_for(pitches: Ints, pitch_range: tuple[int, int] | None) -> int:
    """The move by whole octaves, in semitones, that leaves the least of a tune outside the range."""
    if not (pitch_range and len(pitches)):
        return 0
    low, high = pitch_range
    return min(
        range(-96, 97, 12),
        key=lambda move: (np.abs(pitches + move - np.clip(pitches + move, low, high)).sum(), abs(move)),
    )
