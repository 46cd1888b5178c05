"""A song together with what is known of it: the lead sheet that the window shows and the generator reads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Song


@dataclass(frozen=True)
class Melody:
    """A line of notes, which may pass from part to part. It is empty in a song with no tune."""

    note_ids: frozenset[int] = frozenset()
    part: int | None = None  # the index of the part that carries most of it
    confidences: tuple[float, ...] = ()  # for each part, the chance that it is that part

    @property
    def runner_up(self) -> int | None:
        others = [index for index, chance in enumerate(self.confidences) if chance > 0 and index != self.part]
        return max(others, key=self.confidences.__getitem__, default=None)


@dataclass(frozen=True)
class Sheet:
    song: Song
    melody: Melody
    harmony: Harmony
    form: Form
    remarks: tuple[str, ...] = ()  # what a musician would notice: swing, loose timing, misplaced bar lines

    @cached_property
    def tune(self) -> Notes:
        return self.song.pitched_notes.with_ids(self.melody.note_ids)

    @cached_property
    def top_line(self) -> Notes:
        """The tune as one voice, where notes struck almost together count as one chord."""
        tune, quarter = self.tune, self.song.ticks_per_quarter
        if not len(tune):
            return tune
        struck = np.diff(tune.onset, prepend=-quarter) > quarter // 24
        chord = np.cumsum(struck) - 1
        return tune[tune.pitch == np.maximum.reduceat(tune.pitch, np.flatnonzero(struck))[chord]].as_line()

    @property
    def opening(self) -> int:
        """The tune's first bar, not counting one that holds only the pickup to a phrase."""
        return self._first_bar + self.opens_with_pickup

    @property
    def opens_with_pickup(self) -> bool:
        return any(phrase.first_bar == self._first_bar + 1 and phrase.pickup_ticks for phrase in self.form.phrases)

    @property
    def _first_bar(self) -> int:
        return int(self.song.bar_of(self.tune[:1])[0]) if len(self.tune) else 0

    def sung_ticks(self, bars: range) -> tuple[int, int]:
        """The bars' ticks, moved back at either end by the pickup of a phrase that starts there."""
        pickups = {phrase.first_bar: phrase.pickup_ticks for phrase in self.form.phrases}
        start, end = (max(int(self.song.bar_lines[bar]) - pickups.get(bar, 0), 0) for bar in (bars.start, bars.stop))
        return start, end

    def excerpt(self, bars: range) -> Sheet:
        """Those bars with the pickup into them, in a lead-in bar, but without the pickup out of them."""
        plain = self.of_bars(bars)
        start, end = self.sung_ticks(bars)
        early = self.song.timeline.early_ticks
        others = np.setdiff1d(self.tune.id, self.tune.starting_in(start - early, end - early).id)
        parts = (replace(part, notes=part.notes[~np.isin(part.notes.id, others)]) for part in self.song.parts)
        sheet = replace(self, song=replace(self.song, parts=tuple(parts), least_ticks=self.song.end))
        if start == self.song.bar_lines[bars.start]:
            return sheet.of_bars(bars)
        cut = sheet.of_bars(range(bars.start - 1, bars.stop))
        form = plain.form.with_lead_in()
        form = replace(form, phrases=(form.phrases[0], *cut.form.phrases[1:]))
        return replace(cut, song=cut.song.marked_lead_in(), form=form)

    def of_bars(self, bars: range) -> Sheet:
        if not 0 <= bars.start < bars.stop <= self.song.bar_count:
            raise InvalidInput(
                f"{self.song.title} has {self.song.bar_count} bars, so it has no bars {bars.start + 1}-{bars.stop}."
            )
        start, end = (int(self.song.bar_lines[bar]) for bar in (bars.start, bars.stop))
        song = self.song.between(start, end)
        melody = replace(self.melody, note_ids=self.melody.note_ids.intersection(song.pitched_notes.id.tolist()))
        return Sheet(song, melody, self.harmony.between(start, end), self.form.of_bars(bars), self.remarks)

    def transposed(self, semitones: int) -> Sheet:
        return replace(self, song=self.song.transposed(semitones), harmony=self.harmony.transposed(semitones))
