"""How a song's parts are heard. Playback and export apply the same mix, so what is exported is what was heard."""

from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM, VOLUME, Controls
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Part, Song

USUAL_VOLUME = 100  # where General MIDI sets a channel that nobody has touched


@dataclass(frozen=True)
class Strip:
    """One part's strip on the mixing desk."""

    muted: bool = False
    solo: bool = False
    volume: float = 1.0  # scales the part's own volume changes, up to MIDI's loudest
    program: int | None = None  # another instrument than the part's own


@dataclass(frozen=True)
class Mix:
    strips: tuple[Strip, ...] = ()  # by part; parts past the last strip are as written

    def strip(self, part: int) -> Strip:
        return self.strips[part] if part < len(self.strips) else Strip()

    def with_strip(self, part: int, strip: Strip) -> Mix:
        count = max(part + 1, len(self.strips))
        return Mix(tuple(strip if index == part else self.strip(index) for index in range(count)))

    def audible(self, part: int) -> bool:
        """A solo outranks every mute, its own too."""
        strip = self.strip(part)
        return strip.solo if any(other.solo for other in self.strips) else not strip.muted

    def applied(self, song: Song) -> Song:
        """A part that is not heard keeps its place, without notes, and the song keeps its length."""
        mix = Mix(self.strips[: len(song.parts)])
        if all(strip == Strip() for strip in mix.strips):
            return song
        parts = (
            _through(mix.strip(index), part) if mix.audible(index) else replace(part, notes=Notes())
            for index, part in enumerate(song.parts)
        )
        return replace(song, parts=tuple(parts), least_ticks=song.end)


def _through(strip: Strip, part: Part) -> Part:
    table, program = part.controls.table, part.program
    if strip.program is not None:
        is_bank = (table[:, 1] == CONTROLLER) & np.isin(table[:, 2], (BANK, BANK_FINE))
        table, program = table[~is_bank & (table[:, 1] != PROGRAM)], strip.program
    if strip.volume != 1:
        table = np.vstack([(0, CONTROLLER, VOLUME, USUAL_VOLUME), table])
        is_volume = (table[:, 1] == CONTROLLER) & (table[:, 2] == VOLUME)
        table[is_volume, 3] = np.clip(np.rint(table[is_volume, 3] * strip.volume), 0, 127)
    return replace(part, program=program, controls=Controls(table))
