"""A recording against the click: a new clip, or an overdub on the song that is playing."""

from dataclasses import dataclass, field, replace

import numpy as np

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.clip import Clip, Performance
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import EARLY_QUARTERS, Metre, MetreChange, TempoChange, Timeline


def blank_song(bpm: float, metre: Metre, ticks_per_quarter: int) -> Song:
    return Song("", (), Timeline(ticks_per_quarter, (MetreChange(0, metre),), (TempoChange(0, bpm),)))


@dataclass
class Recording:
    """Times are quarters travelled. Each pass of a loop is laid over the last."""

    backing: Song  # with no parts, for a new clip
    loop: tuple[float, float] | None
    program: int
    messages: list[tuple[float, Message]] = field(default_factory=list)

    def part(self, now: float) -> Part:
        """What has been played so far, in the backing's ticks."""
        return self._part(Performance.of(self.messages, now))

    def clip(self, title: str, now: float) -> Clip | None:
        """Notes played during the count-in are a pickup, and a new clip gains a bar for them."""
        played, song = Performance.of(self.messages, now), self.backing
        if not song.parts and len(played.notes):
            bar = song.metre.bar_ticks(song.ticks_per_quarter) / song.ticks_per_quarter
            empty_bars = (played.notes[0, 0] + EARLY_QUARTERS) // bar
            played = played.retimed(lambda quarters: quarters - empty_bars * bar)
        part = self._part(played)
        return Clip.quantised(replace(song, title=title, parts=(*song.parts, part))) if len(part.notes) else None

    def _part(self, played: Performance) -> Part:
        notes, controls = played.notes[played.notes[:, 0] >= -EARLY_QUARTERS], played.controls.copy()
        if self.loop:
            start, end = self.loop
            for times, early in ((notes[:, :2], EARLY_QUARTERS), (controls[:, :1], 0)):
                times -= np.maximum((times[:, :1] + early - start) // (end - start), 0) * (end - start)
            notes[:, 1] = np.minimum(notes[:, 1], end)
        in_ticks = Performance(notes, controls).retimed(lambda quarters: quarters * self.backing.ticks_per_quarter)
        return in_ticks.as_part(self.program, self.backing.next_id)
