"""How a tune sits against the beat: its swing, how far it drags or rushes, and how loosely it is played."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import Song

STRAIGHT = 0.5


@dataclass(frozen=True)
class Feel:
    song: Song
    swing: float = STRAIGHT  # where in the beat an off-beat eighth falls
    lag: float = 0  # in ticks; negative when the tune is ahead of the beat
    scatter: float = 0  # the usual distance from a sixteenth or a triplet, in beats

    @property
    def swung(self) -> bool:
        return self.swing != STRAIGHT

    @property
    def loose(self) -> bool:
        return self.scatter > 0.025

    def straight(self, ticks: ArrayLike) -> Floats:
        """Where notes played at these ticks would be written."""
        played = np.asarray(ticks) - self.lag
        if not self.swung:
            return np.asarray(played)
        phase = _phase(self.song, played)
        return np.asarray(
            played + (np.interp(phase, (0, self.swing, 1), (0, STRAIGHT, 1)) - phase) * self.song.ticks_per_quarter
        )

    def swinging(self, beats: Floats) -> Floats:
        """Where notes written this many beats into a bar are played."""
        return np.floor(beats) + np.interp(beats % 1, (0, STRAIGHT, 1), (0, self.swing, 1))


def find_feel(song: Song, tune: Notes) -> Feel:
    onsets = np.unique(tune.onset).astype(float)
    if len(onsets) < 4:
        return Feel(song)
    eighths = 3 if song.metre.compound else 2
    beat = song.metre.beat_ticks(song.ticks_per_quarter)
    off_beat = (_phase(song, onsets) + 0.5) % 1 - 0.5
    near = off_beat[np.abs(off_beat) < 0.3 / eighths]
    lag = float(np.median(near)) * beat if len(near) >= max(3, len(onsets) / 8) else 0.0
    phase = _phase(song, onsets - lag)

    swing = STRAIGHT
    late = phase[(phase > 0.57) & (phase < 0.71)]
    even, first_triplet = (int((np.abs(phase - place) < 0.05).sum()) for place in (STRAIGHT, 1 / 3))
    if eighths == 2 and len(late) >= max(3, len(onsets) / 8, 3 * even, 2 * first_triplet):
        swing = float(np.median(late))
    places = np.array([*np.linspace(0, 1, 5), *np.linspace(0, 1, 7 if eighths == 3 else 4), swing])
    return Feel(song, swing, lag, float(np.abs(phase[:, None] - places).min(1).mean()))


def _phase(song: Song, ticks: Floats) -> Floats:
    """How far into its beat each tick is, from 0 to 1."""
    into_bar = ticks - song.bar_lines[song.bar_at(ticks)]
    return np.asarray(into_bar / song.metre.beat_ticks(song.ticks_per_quarter) % 1)
