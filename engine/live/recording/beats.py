"""Finding the beat in free playing: its tempo, its metre and where its bars begin.

A beam search over readings. Each reading puts every onset at a place in the bar and tracks the tempo with a Kalman
filter (after Cemgil and Kappen, 2003). It is scored by how well it predicts each onset's time, and by how usual its
rhythm is in real tunes, which is counted by `engine.training.rhythm`. A bar has six places a beat.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre
from melograft.resources import RESOURCES

RHYTHM_PATH = RESOURCES / "models" / "rhythm.safetensors"
METRES = {Metre(4, 4): 0.85, Metre(3, 4): 0.09, Metre(6, 8): 0.06}  # and how often each is expected
WEIGHTS = 4  # an onset is a bass note or not, and a chord or not

_CHORD_SECONDS = 0.05
_BEAM, _NEIGHBOURS = 400, np.arange(-3, 3)
_ONSET_SECONDS, _SLIP, _DRIFT = 0.022, 0.005, 0.008  # spreads: of one onset, then of the phase and period in a beat
_USUAL_BPM, _BPM_SPREAD, _GIVEN_BPM_SPREAD = 100, 0.25, 0.04


class Rhythm(NamedTuple):
    """Log chances, in one metre, for one hand or two."""

    first: Floats  # (place,)
    last: Floats  # (place,)
    gap: Floats  # (place before, place, gap index)
    weight: Floats  # (place, weight)


@dataclass(frozen=True)
class Beats:
    metre: Metre
    onset_beats: Floats  # where each onset is written, counted from the first bar line
    onset_seconds: Floats


def beats_in(metre: Metre) -> int:
    return metre.bar_ticks(24) // metre.beat_ticks(24)


def beats_at(places: Ints, metre: Metre) -> Floats:
    """In a simple metre the places are the sixteenths and triplets; in a compound one, the sixteenths."""
    twelfths = np.array((0, 2, 4, 6, 8, 10) if metre.compound else (0, 3, 4, 6, 8, 9))
    return np.asarray(places // 6 + twelfths[places % 6] / 12)


def gap_index(places_apart: Ints, bar: int) -> Ints:
    """A gap of more than two bars counts as whole bars shorter."""
    return np.minimum(places_apart - 1, bar + (places_apart - 1) % bar)


def weigh(chords: Ints, pitches: Ints) -> tuple[Ints, bool]:
    """Each onset's weight, and whether two hands play. `chords` numbers each note's onset."""
    sizes = np.bincount(chords)
    lowest = np.full(len(sizes), 127)
    np.minimum.at(lowest, chords, pitches)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(lowest, 2, constant_values=127), 5).min(1)
    two_hands = bool((sizes > 1).mean() > 0.12 and np.ptp(pitches) > 14)
    return two_hands * (2 * ((lowest == around) & (lowest < 58)) + (sizes > 2)), two_hands


def find_beats(seconds: Floats, pitches: Ints, bpm: float | None = None, metre: Metre | None = None) -> Beats:
    """For notes in order. A `bpm`, in quarters, or a `metre` is taken as known."""
    chords = np.zeros(len(seconds), np.int64)
    start = seconds[0]
    for index in range(1, len(seconds)):
        fresh = seconds[index] - seconds[index - 1] > _CHORD_SECONDS or seconds[index] - start > 1.6 * _CHORD_SECONDS
        chords[index], start = chords[index - 1] + fresh, seconds[index] if fresh else start
    onsets = np.bincount(chords, seconds) / np.bincount(chords)
    weights, two_hands = weigh(chords, pitches)
    tried = [_nearest_counted(metre)] if metre else METRES
    readings = {each: _search(onsets, weights, each, _rhythm(each, two_hands), bpm) for each in tried}
    best = max(readings, key=lambda each: readings[each][0] + np.log(METRES[each]))
    return Beats(metre or best, beats_at(readings[best][1], best), onsets)


def table_name(metre: Metre, two_hands: bool, table: str) -> str:
    return f"{metre}, {'two hands' if two_hands else 'one hand'}, {table}"


def _nearest_counted(metre: Metre) -> Metre:
    return Metre(6, 8) if metre.compound else Metre(4 if metre.numerator % 3 else 3, 4)


@cache
def _rhythm(metre: Metre, two_hands: bool) -> Rhythm:
    tables = load_file(RHYTHM_PATH)
    return Rhythm(*(tables[table_name(metre, two_hands, table)].astype(float) for table in Rhythm._fields))


def _search(onsets: Floats, weights: Ints, metre: Metre, rhythm: Rhythm, bpm: float | None) -> tuple[float, Ints]:
    """The best reading's score, and its place for each onset."""
    bar = 6 * beats_in(metre)
    spread = _GIVEN_BPM_SPREAD if bpm else _BPM_SPREAD
    usual = 60 / bpm * metre.beat_ticks(24) / 24 if bpm else 60 / _USUAL_BPM
    place, off_usual = np.tile(np.arange(bar), 19), np.repeat(np.linspace(-3, 3, 19), bar)
    before = (place - 6) % bar
    score = rhythm.first[place] + rhythm.weight[place, weights[0]] - off_usual**2 / 2
    time: Floats = np.full(len(place), onsets[0])
    period: Floats = usual * np.exp(spread * off_usual)
    # The filter's covariance: of the time, of time and period together, and of the period.
    time_var, both_var, period_var = time * 0 + _ONSET_SECONDS**2, time * 0, (period * spread / 4) ** 2
    trail = [(place, place)]

    for onset, weight in zip(onsets[1:], weights[1:], strict=True):
        beat = beats_at(place, metre)
        nearest = np.ceil((beat + (onset - time) / period) * 6).astype(np.int64)
        places = np.maximum(nearest, place + 1 - _NEIGHBOURS[0])[:, None] + _NEIGHBOURS  # (reading, choice)
        parent = np.repeat(np.arange(len(place)), len(_NEIGHBOURS))
        places = places.ravel()
        gap, steps = beats_at(places, metre) - beat[parent], gap_index(places - place[parent], bar)
        time, period, time_var, both_var, period_var = (
            column[parent] for column in (time, period, time_var, both_var, period_var)
        )
        time_var = time_var + 2 * gap * both_var + gap**2 * period_var + gap * (_SLIP * period) ** 2
        both_var, period_var = both_var + gap * period_var, period_var + gap * (_DRIFT * period) ** 2
        miss, miss_var = onset - time - gap * period, time_var + _ONSET_SECONDS**2
        score = score[parent] + rhythm.gap[before[parent], place[parent] % bar, steps]
        # Student's t, so that one fumbled note does not sink the right reading.
        score += rhythm.weight[places % bar, weight] - 4.5 * np.log1p(miss**2 / miss_var / 8) - np.log(miss_var) / 2
        miss = np.clip(miss, -3 * miss_var**0.5, 3 * miss_var**0.5)
        time, period = time + gap * period + time_var / miss_var * miss, period + both_var / miss_var * miss
        period_var = period_var - both_var**2 / miss_var
        time_var, both_var = (var * _ONSET_SECONDS**2 / miss_var for var in (time_var, both_var))

        # Of readings that have come to the same places at the same tempo, only the best has a future.
        order = np.argsort(-score)[: 3 * _BEAM]
        alike = (np.rint(np.log(period[order]) * 40) * bar + places[order] % bar) * bar + place[parent[order]] % bar
        kept = order[np.sort(np.unique(alike, return_index=True)[1])[:_BEAM]]
        before, place = place[parent[kept]] % bar, places[kept]
        score, time, period, time_var, both_var, period_var = (
            column[kept] for column in (score, time, period, time_var, both_var, period_var)
        )
        trail.append((place, parent[kept]))

    score = score + rhythm.last[place % bar]
    reading, path = int(score.argmax()), []
    for places, parents in reversed(trail):
        path.append(places[reading])
        reading = int(parents[reading])
    return float(score.max()), np.array(path[::-1])
