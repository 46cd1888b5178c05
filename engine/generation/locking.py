"""A composer's locks, as limits for the model and as notes that come back to the tick."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from melograft.engine.errors import ImpossibleLimits, InvalidInput
from melograft.engine.generation.bars import STEP
from melograft.engine.generation.limits import Limits, limits_within
from melograft.engine.generation.score import Score
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Locks


def locked_ids(sheet: Sheet, locks: Locks, bars: Iterable[int]) -> frozenset[int]:
    """The tune's notes that are locked by name, or start in those bars."""
    tune = sheet.tune
    chosen = np.isin(sheet.song.bar_at(tune.onset), list(bars)) | np.isin(tune.id, list(locks.notes))
    return frozenset(tune.id[chosen].tolist())


@dataclass(frozen=True)
class Locking:
    score: Score
    limits: list[Limits]
    whole: Notes  # locked outright
    timed: Notes  # locked in time alone

    @classmethod
    def of(cls, score: Score, shifts: Ints, locks: Locks, pitch_range: tuple[int, int] | None) -> Locking:
        sheet, line, count = score.sheet, score.notes, len(score.bars)
        if (highest := max([0, *locks.bars, *locks.rhythm, *locks.pitches])) >= count:
            raise InvalidInput(f"{sheet.song.title} has {count} bars, so bar {highest + 1} cannot be locked.")

        def among(bars: frozenset[int]) -> Flags:
            """A note played early is written in the next bar, and a lock on either holds it."""
            return np.isin(score.note_bars, list(bars)) | np.isin(sheet.song.bar_at(line.onset), list(bars))

        # Pitches in order can be kept around a locked note only by keeping them where they are.
        named = np.isin(line.id, list(locks.notes))
        bars = locks.bars | locks.pitches & (locks.rhythm | set(score.note_bars[named].tolist()))
        whole = among(bars) | named
        timed = among(locks.rhythm) & ~whole
        kept = sheet.tune.with_ids(locked_ids(sheet, locks, bars) | set(line.id[whole].tolist()))
        _check_range(score, Notes.joined([kept, line[among(locks.pitches)]]), pitch_range)

        limits = [limits_within(pitch_range, shift) for shift in shifts.tolist()]
        limits[0].barred = STEP * score.step_ticks[0] < -score.lines[0]
        for index in np.flatnonzero(whole | timed).tolist():
            bar, step = score.note_bars[index], score.note_steps[index]
            limits[bar].keep(score.bars[bar], step == STEP, pitches=bool(whole[index]))
            # Nothing new may start while it sounds, in this bar or the next.
            for later in range(bar, min(bar + 2, count)):
                sounding = score.lines[later] + (STEP + 0.5) * score.step_ticks[later] < line.end[index]
                limits[later].barred |= (
                    sounding & (score.bars["pitch"][later] == 0) & ((step if later == bar else -1) < STEP)
                )
        for bar in bars | locks.rhythm:
            limits[bar].keep(score.bars[bar], STEP >= 0, pitches=bar in bars)
        for bar in locks.pitches - bars:
            limits[bar].line = score.bars["pitch"][bar][score.bars["pitch"][bar] > 0].astype(np.int64)
        return cls(score, limits, kept, line[timed])

    def keep_all(self, pitches: bool) -> None:
        for limits, bar in zip(self.limits, self.score.bars, strict=True):
            limits.keep(bar, STEP >= 0, pitches)

    def restored(self, tune: Notes) -> Notes:
        """The tune with every locked note exactly as it was, overlaps and grace notes included."""
        free = tune[~np.isin(tune.id, self.whole.id)]
        if not len(free):
            return self.whole
        table = free.table.copy()
        nearest = np.abs(self.timed.onset[:, None] - free.onset).argmin(1)
        table[nearest, :2] = self.timed.table[:, :2]
        return Notes.joined([Notes(table), self.whole])


def _check_range(score: Score, locked: Notes, pitch_range: tuple[int, int] | None) -> None:
    if pitch_range and len(outside := locked[(locked.pitch < pitch_range[0]) | (locked.pitch > pitch_range[1])]):
        note = next(iter(outside))
        name = score.sheet.harmony.key.pitch_name(note.pitch)
        bar = int(score.sheet.song.bar_at(note.onset)) + 1
        raise ImpossibleLimits(f"The locked {name} in bar {bar} is outside the range; unlock it or widen the range.")
