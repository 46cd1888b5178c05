"""A song together with what is known of it: the lead sheet that the window shows and the generator reads."""

from dataclasses import dataclass, replace
from functools import cached_property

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
