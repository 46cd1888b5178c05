"""A composer's locks, as limits for the model and as notes that come back to the tick."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.plan.limits import Limits, limits_within
from melograft.engine.generation.tokens.bars import STEP
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Locks


def locked_ids(sheet: Sheet, notes: Iterable[int], bars: Iterable[int]) -> frozenset[int]:
    """The tune's notes that are among those, or start in those bars."""
    tune = sheet.tune
    chosen = np.isin(sheet.song.bar_at(tune.onset), list(bars)) | np.isin(tune.id, list(notes))
    return frozenset(tune.id[chosen].tolist())


@dataclass(frozen=True)
class Locking:
    transcript: Transcript
    limits: list[Limits]
    whole: Notes  # locked outright
    timed: Notes  # locked in time alone

    @classmethod
    def of(
        cls, transcript: Transcript, shifts: Ints, locks: Locks, chosen: Flags, pitch_range: tuple[int, int] | None
    ) -> Locking:
        """Bars that are not `chosen` stay as they are, whatever the range."""
        sheet, line, count = transcript.sheet, transcript.notes, len(transcript.bars)
        outside = frozenset(np.flatnonzero(~chosen).tolist())

        def among(bars: frozenset[int]) -> Flags:
            """A note played early is written in the next bar, and a lock on either holds it."""
            return np.isin(transcript.note_bars, list(bars)) | np.isin(sheet.song.bar_at(line.onset), list(bars))

        # Pitches in order can be kept around a locked note only by keeping them where they are.
        named = np.isin(line.id, list(locks.notes))
        bars = outside | locks.bars
        bars |= locks.pitches & (
            locks.rhythm | set(transcript.note_bars[named | among(bars) | among(locks.rhythm)].tolist())
        )
        whole = among(bars) | named
        timed = among(locks.rhythm) & ~whole
        kept = sheet.tune.with_ids(locked_ids(sheet, locks.notes, bars) | set(line.id[whole].tolist()))
        in_range = locked_ids(sheet, locks.notes, locks.bars | locks.pitches) - locked_ids(sheet, (), outside)
        _check_range(sheet, sheet.tune.with_ids(in_range), pitch_range)

        limits = [
            limits_within(pitch_range if free else None, shift)
            for shift, free in zip(shifts.tolist(), chosen, strict=True)
        ]
        limits[0].barred = STEP * transcript.grid.step_ticks[0] < -transcript.grid.lines[0]
        for index in np.flatnonzero(whole | timed).tolist():
            bar, step = transcript.note_bars[index], transcript.note_steps[index]
            limits[bar].keep(transcript.bars[bar], step == STEP, pitches=bool(whole[index]))
            # Nothing new may start while it sounds, in this bar or the next.
            for later in range(bar, min(bar + 2, count)):
                sounding = (
                    transcript.grid.lines[later] + (STEP + 0.5) * transcript.grid.step_ticks[later] < line.end[index]
                )
                limits[later].barred |= (
                    sounding & (transcript.bars["pitch"][later] == 0) & ((step if later == bar else -1) < STEP)
                )
        for bar in bars | locks.rhythm:
            limits[bar].keep(transcript.bars[bar], STEP >= 0, pitches=bar in bars)
        for bar in locks.pitches - bars:
            limits[bar].line = transcript.bars["pitch"][bar][transcript.bars["pitch"][bar] > 0].astype(np.int64)
        return cls(transcript, limits, kept, sheet.tune.with_ids(line.id[timed]))

    def check_room(self, chosen: Flags) -> None:
        sung = np.flatnonzero(chosen & self.transcript.sung).tolist()
        if not sung:
            raise ImpossibleLimits("The chosen bars have no tune to write again. Choose bars that are sung.")
        if all(self.limits[bar].settled for bar in sung):
            raise ImpossibleLimits("Every note that could be written again is locked. Unlock some first.")

    def keep(self, rhythms: Flags, pitches: Flags) -> None:
        """The rhythm of those bars, and the pitches of some of them."""
        for bar in np.flatnonzero(rhythms).tolist():
            self.limits[bar].keep(self.transcript.bars[bar], STEP >= 0, bool(pitches[bar]))

    def restored(self, tune: Notes, unchanged: Flags) -> Notes:
        """The tune with locked notes and unchanged bars exactly as they were, chords and grace notes included."""
        transcript, old = self.transcript, self.transcript.sheet.tune
        # A note that the model never saw goes with the nearest one that it did.
        nearest = np.searchsorted((transcript.notes.onset[1:] + transcript.notes.onset[:-1]) / 2, old.onset)
        kept = old[unchanged[transcript.note_bars[nearest]] | np.isin(old.id, self.whole.id)]
        free = tune[~np.isin(tune.id, kept.id)]
        if not len(free):
            return kept
        table, timed = free.table.copy(), self.timed[~np.isin(self.timed.id, kept.id)]
        room = (
            np.append(kept.onset, transcript.grid.lines[-1])[np.searchsorted(kept.onset, free.onset, "right")]
            - free.onset
        )
        table[:, 1] = np.minimum(table[:, 1], room)
        table[np.abs(timed.onset[:, None] - free.onset).argmin(1), :2] = timed.table[:, :2]
        return Notes.joined([Notes(table), kept])


def _check_range(sheet: Sheet, locked: Notes, pitch_range: tuple[int, int] | None) -> None:
    if pitch_range and len(outside := locked[(locked.pitch < pitch_range[0]) | (locked.pitch > pitch_range[1])]):
        note = next(iter(outside))
        name = sheet.harmony.key.pitch_name(note.pitch)
        bar = int(sheet.song.bar_at(note.onset)) + 1 - sheet.song.lead_in
        raise ImpossibleLimits(f"The locked {name} in bar {bar} is outside the range; unlock it or widen the range.")
