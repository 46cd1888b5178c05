"""A beam search over readings of free playing in one metre.

Each reading puts every onset at a place in the bar and tracks the tempo with a Kalman filter (after Cemgil and Kappen,
2003). It is scored by how well it predicts each onset's time, by how usual its rhythm is, and by the network.
"""

from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.timing.beat_network import LOG_PERIODS
from melograft.engine.analysis.timing.places import beats_at, beats_in
from melograft.engine.analysis.timing.rhythm_counts import Rhythm, gap_index
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre

_BEAM, _LONG_BEAM, _LONG = 300, 120, 40  # readings kept; and once that many onsets have settled the matter
_NEIGHBOURS = np.arange(-3, 3)
_ONSET_VAR = 0.022**2
# For steady, loose and free playing: how far the phase and the period stray in a beat, and the cost of supposing so.
_SLIP, _DRIFT = np.array([0.005, 0.025, 0.07]), np.array([0.008, 0.025, 0.05])
_FREEDOM_COST = np.array([0, 3, 5])
_ORNAMENT_COST, _RESTART_COST = 2.5, 14.0
_RESTART_EVERY = 3  # onsets


class Heard(NamedTuple):
    """A row for each onset."""

    seconds: Floats
    places: Floats  # a score for each place in the bar, and last for lying between places
    periods: Floats  # a score for each of LOG_PERIODS


class Reading(NamedTuple):
    """A row for each onset that is no ornament."""

    score: float
    seconds: Floats
    beats: Floats  # from the first bar line
    in_bar: Floats  # from its own
    periods: Floats
    freedom: Ints  # 0 to 2, or 3 where the reading starts afresh


class _Beam(NamedTuple):
    score: Floats
    parent: Ints
    gap: Floats  # beats since the last onset; 0 for an ornament
    before: Ints
    place: Ints
    freedom: Ints
    time: Floats
    period: Floats
    # The filter's covariance: of the time, of time and period together, and of the period.
    time_var: Floats
    both_var: Floats
    period_var: Floats

    def only(self, which: Ints) -> _Beam:
        return _Beam._make(column[which] for column in self)


def best_reading(heard: Heard, metre: Metre, rhythm: Rhythm, usual: float, spread: float) -> Reading:
    """The first beat lasts about `usual` seconds, give or take the share `spread`."""
    bar = 6 * beats_in(metre)
    off_usual = np.linspace(-3, 3, 19)
    beam = _fresh(bar, heard.seconds[0], usual * np.exp(spread * off_usual), spread / 4)
    score = rhythm.first[beam.place] + heard.places[0, beam.place] - (np.log(beam.period / usual) / spread) ** 2 / 2
    beam = beam._replace(score=score - _FREEDOM_COST[beam.freedom], gap=beats_at(beam.place, metre))
    trail = [_step(beam, beam.freedom)]
    for index in range(1, len(heard.seconds)):
        second, places, periods = (column[index] for column in heard)
        # An ornament comes soon after another note, and leaves the reading where it was.
        ornament = places[-1] - _ORNAMENT_COST - 6 * (second - heard.seconds[index - 1])
        passed = beam._replace(score=beam.score + ornament, parent=np.arange(len(beam.gap)), gap=beam.gap * 0)
        choices = [_advanced(beam, second, places, metre, rhythm), passed]
        if not index % _RESTART_EVERY:
            choices.append(_restarted(beam, second, places, periods, metre))
        beam = _Beam._make(map(np.concatenate, zip(*choices, strict=True)))
        beam = beam._replace(score=beam.score + np.interp(np.log(beam.period), LOG_PERIODS, periods, -9, -9))
        beam = _pruned(beam, bar, _BEAM if index < _LONG else _LONG_BEAM)
        trail.append(_step(beam, np.where(beam.both_var == 0, len(_SLIP), beam.freedom)))

    score = beam.score + rhythm.last[beam.place]
    reading, path = int(score.argmax()), []
    for step in reversed(trail):
        path.append(step[:, reading])
        reading = int(step[0, reading])
    _, gap, place, period, freedom = np.array(path[::-1], float).T
    kept = np.append(True, gap[1:] > 0)
    beats, in_bar = np.rint(12 * gap).cumsum() / 12, beats_at(place.astype(np.int64), metre)
    seconds, beats, in_bar, period = (column[kept] for column in (heard.seconds, beats, in_bar, period))
    return Reading(float(score.max()), seconds, beats, in_bar, period, freedom[kept].astype(np.int64))


def _step(beam: _Beam, freedom: Ints) -> Floats:
    """What is needed to trace a reading back."""
    return np.array([beam.parent, beam.gap, beam.place, beam.period, freedom], np.float32)


def _fresh(bar: int, second: float, periods: Floats, doubt: float) -> _Beam:
    """Every place, at each of these periods, and with each degree of freedom."""
    freedom, which, place = np.indices((len(_SLIP), len(periods), bar)).reshape(3, -1)
    zero, period = np.zeros(len(place)), periods[which]
    filtered = zero + second, period, zero + _ONSET_VAR, zero, (period * doubt) ** 2
    return _Beam(zero, place * 0, zero, (place - 6) % bar, place, freedom, *filtered)


def _advanced(beam: _Beam, second: float, heard: Floats, metre: Metre, rhythm: Rhythm) -> _Beam:
    """Each reading goes on to the places around where it expects this onset."""
    bar, beat = 6 * beats_in(metre), beats_at(beam.place, metre)
    nearest = np.ceil((beat + (second - beam.time) / beam.period) * 6).astype(np.int64)
    places = (np.maximum(nearest, beam.place + 1 - _NEIGHBOURS[0])[:, None] + _NEIGHBOURS).ravel()
    parent = np.repeat(np.arange(len(beat)), len(_NEIGHBOURS))
    score, _, _, before, place, freedom, time, period, time_var, both_var, period_var = beam.only(parent)
    gap = beats_at(places, metre) - beat[parent]
    time_var = time_var + gap * (2 * both_var + gap * period_var + (_SLIP[freedom] * period) ** 2)
    both_var, period_var = both_var + gap * period_var, period_var + gap * (_DRIFT[freedom] * period) ** 2
    miss, miss_var = second - time - gap * period, time_var + _ONSET_VAR
    score = score + rhythm.gap[before, place, gap_index(places - place, bar)] + heard[places % bar]
    # Student's t, so that one fumbled note does not sink the right reading.
    score -= 4.5 * np.log1p(miss**2 / miss_var / 8) + np.log(miss_var) / 2
    most = 3 * np.sqrt(miss_var)
    pull, left = miss.clip(-most, most) / miss_var, _ONSET_VAR / miss_var
    time, period = time + gap * period + time_var * pull, (period + both_var * pull).clip(0.1)
    covariance = time_var * left, both_var * left, period_var - both_var**2 / miss_var
    return _Beam(score, parent, gap, place, places % bar, freedom, time, period, *covariance)


def _restarted(beam: _Beam, second: float, places: Floats, periods: Floats, metre: Metre) -> _Beam:
    """The best reading goes on from anywhere in the bar: after a pause, a short bar, or a new tempo."""
    best = int(beam.score.argmax())
    paces = np.array([beam.period[best], np.exp(LOG_PERIODS[periods.argmax()])])
    fresh = _fresh(6 * beats_in(metre), second, paces, 0.05)
    part = (beats_at(fresh.place, metre) - beats_at(beam.place[best], metre) - 0.01) % 1 + 0.01
    gap = part + np.rint((second - beam.time[best]) / beam.period[best] - part).clip(0)
    score = beam.score[best] + places[fresh.place] - _RESTART_COST
    return fresh._replace(score=score, parent=fresh.parent + best, gap=gap)


def _pruned(beam: _Beam, bar: int, size: int) -> _Beam:
    """Of readings that have come to the same places at the same tempo, only the best has a future."""
    hopeful = np.flatnonzero(beam.score > beam.score.max() - _RESTART_COST - 3)
    order = hopeful[np.argsort(-beam.score[hopeful])[: 3 * size]]
    freedom = beam.freedom[order]
    tempo = np.rint(np.log(beam.period[order]) * 40 / (1 + freedom))
    alike = ((tempo * bar + beam.place[order]) * bar + beam.before[order]) * len(_SLIP) + freedom
    return beam.only(order[np.sort(np.unique(alike, return_index=True)[1])[:size]])
