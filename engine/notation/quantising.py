"""Where played notes are written. Each beat takes the plainest division that its notes fit."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.timing.feel import STRAIGHT, Feel, find_feel
from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import Song
from melograft.engine.notation.barring import QUARTER, SHORTEST, Barring

EIGHTH, TRIPLET = QUARTER // 2, QUARTER // 3
# What it costs to divide a beat into so many, and how far a player strays, as in a normal distribution's exponent.
_SIMPLE = {1: 0.0, 2: 0.7, 4: 2.2, 3: 3.2, 6: 7.0, 8: 8.0}
_COMPOUND = {1: 0.0, 3: 0.7, 6: 2.5, 2: 3.5, 12: 8.0}
_STRAY = 0.06 * QUARTER
_EXACT, _MISS_COST, _LOSS_COST = 0.6, 6.0, 25.0
_GRACE = 0.1  # of a quarter note; what is over sooner is an ornament


class Swing(StrEnum):
    EIGHTHS = "Swing"
    SIXTEENTHS = "Swing 16ths"


class WrittenNote(NamedTuple):
    start: int
    end: int
    pitch: int
    played: int  # its onset, in ticks


@dataclass(slots=True)
class _Beat:
    start: int
    end: int  # early, in a bar that is no whole number of beats
    full: int
    divisions: dict[int, float]
    step: int = 0

    @property
    def rest_step(self) -> int:
        """The finest place where a note may give way to a rest."""
        return TRIPLET if self.step == TRIPLET else self.full // (2 if self.full == QUARTER else 3)


def quantised(song: Song, line: Notes, barring: Barring) -> tuple[list[WrittenNote], Swing | None]:
    """`line` is one voice. Swing is written straight."""
    line = line[np.diff(line.onset, append=2**62) >= _GRACE * song.ticks_per_quarter]
    if not len(line):
        return [], None
    feel = _off_the_grid(song, barring.position(line.onset)) or find_feel(song, line)
    played, ends = (barring.position(replace(feel, swing=STRAIGHT).straight(ticks)) for ticks in (line.onset, line.end))
    # A sequenced tune is taken at its word, down to thirty-second notes.
    triplet, eighth = (abs((played + step / 2) % step - step / 2) < _EXACT for step in (4, 6))
    exact = (triplet | eighth).mean() > 0.8
    swing, straight = None, played
    if feel.swung:
        swing, straight, ends = Swing.EIGHTHS, *(barring.position(feel.straight(x)) for x in (line.onset, line.end))
    elif not song.metre.compound and _swings_sixteenths(played % EIGHTH):
        swing, straight = Swing.SIXTEENTHS, _with_even_sixteenths(played)

    beats = _beats(barring)
    starts = _starts(beats, played.tolist(), straight.tolist(), 4 if swing is Swing.SIXTEENTHS else 2, bool(exact))
    kept = [(start, index) for index, start in enumerate(starts) if start is not None and start < barring.lines[-1]]
    beat_starts = [beat.start for beat in beats]
    notes = []
    for (start, index), (following, _) in pairwise([*kept, (barring.lines[-1], 0)]):
        end = _end(beats, beat_starts, start, float(ends[index]), following)
        notes.append(WrittenNote(start, end, int(line.pitch[index]), int(line.onset[index])))
    return notes, swing


def _off_the_grid(song: Song, played: Floats) -> Feel | None:
    """Even sixteenths that all lie beside the file's own would pass for swing or triplets."""
    mean = np.exp(2j * np.pi * played / (QUARTER / 4)).mean()
    lag = float(np.angle(mean)) / (2 * np.pi) / 4
    if len(played) < 16 or abs(mean) < 0.85 or abs(lag) < 0.04:
        return None
    # Of the sixteenths on either side, the one that puts more notes on eighths.
    if np.cos(2 * np.pi * (played - lag * QUARTER) / EIGHTH).mean() < 0:
        lag -= np.sign(lag) / 4
    return Feel(song, lag=lag * song.ticks_per_quarter)


def _swings_sixteenths(phases: Floats) -> bool:
    early, even, late = (int((np.abs(phases - place) < 1.5).sum()) for place in (8, 12, 16))
    return late >= max(6, len(phases) / 6, 3 * even, 4 * early)


def _with_even_sixteenths(played: Floats) -> Floats:
    return np.asarray(played // EIGHTH * EIGHTH + np.interp(played % EIGHTH, (0, 16, EIGHTH), (0, 12, EIGHTH)))


def _beats(barring: Barring) -> list[_Beat]:
    beats = []
    for metre, (line, next_line) in zip(barring.metres, pairwise(barring.lines), strict=True):
        full = metre.beat_ticks(QUARTER)
        divisions = {
            parts: cost
            for parts, cost in (_COMPOUND if metre.compound else _SIMPLE).items()
            if full % (parts * SHORTEST) == 0 or metre.denominator <= 4
        }
        beats += [_Beat(start, min(start + full, next_line), full, divisions) for start in range(line, next_line, full)]
    return beats


def _starts(
    beats: list[_Beat], played: list[float], straight: list[float], swung: int, exact: bool
) -> list[int | None]:
    """None for a note that found no room. Divisions up to `swung` parts are tried on the straightened times."""
    starts: list[int | None] = []
    taken = -1
    for beat in beats:
        first, stop = len(starts), bisect_left(played, beat.end)
        if first == stop:
            continue
        # The next beat's own first note must not be pushed off it.
        latest = beat.end - (stop < len(played) and played[stop] < beat.end + 2 * _STRAY)
        options = []
        for parts, cost in beat.divisions.items():
            step, before, places = beat.full // parts, taken, list[int | None]()
            for time in (straight if swung % parts == 0 else played)[first:stop]:
                nearest = max(round((time - beat.start) / step), (before - beat.start) // step + 1, 0)
                place = min(beat.start + nearest * step, beat.end)
                if place > latest:
                    place = beat.start + (latest - beat.start) // step * step
                if place <= before:
                    places.append(None)
                    cost += _LOSS_COST + ((time - before) / _STRAY) ** 2 / 2
                else:
                    places.append(before := place)
                    cost += ((time - place) / _STRAY) ** 2 / 2 + _MISS_COST * (exact and abs(time - place) > _EXACT)
            options.append((cost, -step, before, places))
        _, step, taken, places = min(options)
        beat.step = -step
        starts += places
    return starts


def _end(beats: list[_Beat], beat_starts: list[int], start: int, released: float, following: int) -> int:
    """A player lets go early, so only a real breath is written as a rest."""
    beat = beats[bisect_right(beat_starts, max(released, start)) - 1]
    held, into, step = released - start, released - beat.start, beat.rest_step
    if held < _EXACT or abs(into - round(into / step) * step) > _EXACT:
        if following - start <= beat.full or following - released <= min(held / 2, EIGHTH + _STRAY):
            return following
        if held > 1.25 * beat.full:
            step = beat.full
        into += 0.2 * step
    end = min(beat.start + max(round(into / step), (start - beat.start) // step + 1) * step, beat.end)
    # A short rest reads better than a tie only where a long note ends with its beat.
    breathes = end in (beat.start, beat.end) and end - start >= beat.full and released < end + _STRAY
    return end if following - end >= (1 if breathes else EIGHTH) else following
