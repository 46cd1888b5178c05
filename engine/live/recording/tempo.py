"""Setting a song's tempo, by number or by tapping."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.song import Song
from melograft.engine.music.time import TempoChange

SLOWEST_BPM, FASTEST_BPM = 20, 400
_LONGEST_TAP_SECONDS, _MOST_TAPS = 2.0, 8


def at_tempo(song: Song, bpm: float) -> Song:
    """The song with `bpm` as its main tempo. Its other tempos keep their proportions, and no note moves."""
    ratio = bpm / song.bpm
    tempos = tuple(TempoChange(tick, round(old * ratio, 6)) for tick, old in song.timeline.tempos)
    return replace(song, timeline=replace(song.timeline, tempos=tempos))


class Taps:
    def __init__(self) -> None:
        self._seconds: list[float] = []

    def tap(self, seconds: float) -> float | None:
        """Beats a minute, from the third tap on. A long pause starts afresh."""
        if self._seconds and seconds - self._seconds[-1] > _LONGEST_TAP_SECONDS:
            self._seconds.clear()
        self._seconds = [*self._seconds, seconds][-_MOST_TAPS:]
        if len(self._seconds) < 3:
            return None
        return float(60 / np.polyfit(range(len(self._seconds)), self._seconds, 1)[0])
