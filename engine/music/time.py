"""Metres, bars and tempo: how ticks become beats and seconds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.notes import Floats, Ints

EARLY_QUARTERS = 1 / 8  # a note less early than this was played for the beat or bar line that it precedes


@dataclass(frozen=True)
class Metre:
    numerator: int = 4
    denominator: int = 4

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @property
    def compound(self) -> bool:
        return self.numerator % 3 == 0 and self.denominator >= 8

    def bar_ticks(self, ticks_per_quarter: int) -> int:
        return 4 * ticks_per_quarter * self.numerator // self.denominator

    def beat_ticks(self, ticks_per_quarter: int) -> int:
        """The beat that one taps: a dotted quarter in 6/8, and a quarter in every simple metre."""
        return 12 * ticks_per_quarter // self.denominator if self.compound else ticks_per_quarter


class MetreChange(NamedTuple):
    tick: int
    metre: Metre


class TempoChange(NamedTuple):
    tick: int
    bpm: float  # quarter notes a minute, in any metre


@dataclass(frozen=True)
class Timeline:
    """Both maps start at tick 0. A metre change starts a bar, so one in mid-bar leaves a short bar before it."""

    ticks_per_quarter: int = 480  # a multiple of 24, so that twelfths of any usual beat are whole
    metres: tuple[MetreChange, ...] = (MetreChange(0, Metre()),)
    tempos: tuple[TempoChange, ...] = (TempoChange(0, 120.0),)

    @property
    def early_ticks(self) -> int:
        """The most ticks that are under `EARLY_QUARTERS`, so that a written thirty-second note keeps its place."""
        return int(self.ticks_per_quarter * EARLY_QUARTERS) - 1

    def metre_at(self, tick: int) -> Metre:
        return next(change.metre for change in reversed(self.metres) if change.tick <= max(tick, 0))

    def bpm_at(self, tick: int) -> float:
        ticks, _, _ = self._tempo_map
        return self.tempos[int(np.searchsorted(ticks, max(tick, 0), "right")) - 1].bpm

    def main_metre(self, end: int) -> Metre:
        """The metre that lasts longest before `end`."""
        lasts: dict[Metre, int] = {}
        for start, stop, metre in self._metre_spans(end):
            lasts[metre] = lasts.get(metre, 0) + stop - start
        return max(lasts, key=lasts.__getitem__)

    def main_bpm(self, end: int) -> float:
        """The tempo that lasts longest before `end`."""
        ticks, _, _ = self._tempo_map
        bpms, which = np.unique([change.bpm for change in self.tempos], return_inverse=True)
        return float(bpms[np.bincount(which, np.diff(np.minimum(ticks, end), append=end)).argmax()])

    def bar_count(self, end: int) -> int:
        spans = self._metre_spans(end)
        return sum(len(range(start, stop, metre.bar_ticks(self.ticks_per_quarter))) for start, stop, metre in spans)

    def bar_lines(self, end: int) -> Ints:
        """The start of every bar that begins before `end`, then the end of the last one."""
        spans = self._metre_spans(end)
        starts = np.concatenate([np.arange(a, b, metre.bar_ticks(self.ticks_per_quarter)) for a, b, metre in spans])
        full = int(starts[-1]) + spans[-1][2].bar_ticks(self.ticks_per_quarter)
        return np.append(starts, min([full, *(change.tick for change in self.metres if change.tick > starts[-1])]))

    def seconds_at(self, tick: ArrayLike) -> Floats:
        ticks, seconds, tick_seconds = self._tempo_map
        index = np.maximum(np.searchsorted(ticks, tick, "right") - 1, 0)
        return np.asarray(seconds[index] + (np.asarray(tick) - ticks[index]) * tick_seconds[index])

    def tick_at(self, second: ArrayLike) -> Ints:
        ticks, seconds, tick_seconds = self._tempo_map
        index = np.maximum(np.searchsorted(seconds, second, "right") - 1, 0)
        return np.asarray(np.rint(ticks[index] + (np.asarray(second) - seconds[index]) / tick_seconds[index]), np.int64)

    def between(self, start: int, end: int) -> Timeline:
        """The stretch from the bar line `start`, which becomes tick 0."""
        metres = (MetreChange(tick - start, metre) for tick, metre in self.metres if start < tick < end)
        tempos = (TempoChange(tick - start, bpm) for tick, bpm in self.tempos if start < tick < end)
        return replace(
            self,
            metres=(MetreChange(0, self.metre_at(start)), *metres),
            tempos=(TempoChange(0, self.bpm_at(start)), *tempos),
        )

    def _metre_spans(self, end: int) -> list[tuple[int, int, Metre]]:
        end = max(end, 1)
        changes = [change for change in self.metres if change.tick < end]
        stops = [*(change.tick for change in changes[1:]), end]
        return [(tick, stop, metre) for (tick, metre), stop in zip(changes, stops, strict=True)]

    @cached_property
    def _tempo_map(self) -> tuple[Ints, Floats, Floats]:
        """For each tempo: its first tick, its first second, and how long its ticks last."""
        ticks = np.array([change.tick for change in self.tempos])
        tick_seconds = 60 / np.array([change.bpm for change in self.tempos]) / self.ticks_per_quarter
        return ticks, np.append(0, np.cumsum(np.diff(ticks) * tick_seconds[:-1])), tick_seconds
