"""The beat finder: the tempo, metre and bar lines of playing with no click, for files and for Capture alike."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.analysis.timing.beat_network import (
    ANSWERS,
    LOG_PERIODS,
    OnsetFeatures,
    beat_network,
    score_onsets,
    usual_places,
)
from melograft.engine.analysis.timing.beat_search import Heard, Reading, best_reading
from melograft.engine.analysis.timing.onsets import Playing, onset_measures, onset_numbers
from melograft.engine.analysis.timing.places import METRES, beats_in
from melograft.engine.analysis.timing.rhythm_counts import counted_rhythm, weigh
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

# How much the network counts at each onset. Neighbours hear the same things, so each counts for less than one.
_PERIOD_TRUST, _METRE_TRUST = 0.25, 0.15
_PLACE_TRUST = {False: 0.2, True: 0.6}  # by whether two hands play; the counts know a bare tune nearly as well
_USUAL_SECONDS, _SPREAD, _GIVEN_SPREAD = 0.65, 0.3, 0.04
_HARD_TO_TAP = ((LOG_PERIODS - np.log(_USUAL_SECONDS)) / 0.75) ** 4
_LEAST_CHANCE = 0.03  # of a metre that is worth a search
_STARTS_ON_ONE = 1.5  # a player does so more often than the sung phrases that the network learned from
_STIFFNESS = np.array([1.5, 0.8, 0.3, 0.2])  # of the tempo, by a reading's freedom
_STRETCH, _MARGIN = 96, 16  # beats that are smoothed at once
_SHORTEST_BEAT = 0.1


@dataclass(frozen=True)
class Beats:
    metre: Metre
    seconds: Floats  # when each beat fell, until after the last onset
    bar_lines: Ints  # the beats that start bars; the first is 0

    def timeline(self, quarter: int) -> Timeline:
        """With the first beat as tick 0. Tempos are whole numbers, so that the commonest stands for the song."""
        beat, whole = self.metre.beat_ticks(quarter), beats_in(self.metre)
        tempos, reached, at_one_bpm = list[TempoChange](), float(self.seconds[0]), 60 * beat / quarter
        for index, second in enumerate(self.seconds[1:].tolist()):
            bpm = float(max(round(at_one_bpm / max(second - reached, 0.05)), 10))
            reached += at_one_bpm / bpm
            tempos.append(TempoChange(index * beat, bpm))
        counts = np.append(np.diff(self.bar_lines), whole)
        changed = np.diff(counts, prepend=0) != 0
        metres = (
            MetreChange(line * beat, self.metre if count == whole else _of_beats(count, self.metre))
            for line, count in zip(self.bar_lines[changed].tolist(), counts[changed].tolist(), strict=True)
        )
        return Timeline(quarter, tuple(metres), tuple(tempos))


def _of_beats(count: int, like: Metre) -> Metre:
    return Metre(3 * count, like.denominator) if like.compound else Metre(count, 4)


def find_beats(playing: Playing, bpm: float | None = None, metre: Metre | None = None) -> Beats:
    """From the bar line before the first note on. A `bpm`, in quarters, or a `metre` is taken as known."""
    start, pitch = playing.notes[:, 0], playing.notes[:, 2].astype(np.int64)
    onset = onset_numbers(start)
    seconds = np.bincount(onset, start) / np.bincount(onset)
    _, two_hands = weigh(onset, pitch)
    net = beat_network()
    places, periods = map(_log_shares, score_onsets(net, OnsetFeatures.of(onset_measures(playing, onset))))

    def read(tried: Metre) -> Reading:
        rhythm, here = counted_rhythm(tried, two_hands), places[:, ANSWERS[tried]]
        scores = _PLACE_TRUST[two_hands] * (_log_shares(here) - _log_shares(usual_places(net)[:, ANSWERS[tried]]))
        scores[0, 0] += _STARTS_ON_ONE
        usual, spread, paces = _USUAL_SECONDS, _SPREAD, _PERIOD_TRUST * _steadied(periods) - _HARD_TO_TAP
        if bpm:
            usual, spread = 60 / bpm * tried.beat_ticks(24) / 24, _GIVEN_SPREAD
            paces = np.broadcast_to(-20 * (LOG_PERIODS - np.log(usual)) ** 2, paces.shape)
        reading = best_reading(Heard(seconds, scores, paces), tried, rhythm, usual, spread)
        likely = np.log(METRES[tried]) + _METRE_TRUST * np.logaddexp.reduce(here, 1).sum()
        return reading._replace(score=reading.score + likely)

    thinkable = [tried for tried in METRES if np.exp(places[:, ANSWERS[tried]]).sum(1).mean() > _LEAST_CHANCE]
    readings = {tried: read(tried) for tried in ([_nearest_counted(metre)] if metre else thinkable)}
    best = max(readings, key=lambda tried: readings[tried].score)
    beat_seconds = _beat_seconds(readings[best])
    if metre:
        return Beats(metre, beat_seconds, np.zeros(1, np.int64))
    return Beats(best, beat_seconds, _bar_lines(readings[best], beats_in(best)))


def _log_shares(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, 1, keepdims=True))


def _steadied(periods: Floats) -> Floats:
    """The whole piece has a say in the tempo at each onset, lest a sparse passage be read at half the speed."""
    shares = np.exp(periods)
    return np.log(0.3 * shares + 0.7 * shares.mean(0) + 1e-4)


def _nearest_counted(metre: Metre) -> Metre:
    return Metre(6, 8) if metre.compound else Metre(4 if metre.numerator % 3 else 3, 4)


def _bar_lines(reading: Reading, whole: int) -> Ints:
    """Where a reading starts afresh, a bar is cut short."""
    lines = [0]
    for line in np.rint(reading.beats - reading.in_bar).astype(int).tolist():
        if line > lines[-1]:
            lines += [*range(lines[-1] + whole, line, whole), line]
    return np.array(lines)


def _beat_seconds(reading: Reading) -> Floats:
    """When each beat fell: near its onsets, and with a tempo that changes no more than it must."""
    beat = np.arange(int(reading.beats[-1]) + 3)
    outside = beat - beat.clip(reading.beats[0], reading.beats[-1])
    rough = np.interp(beat, reading.beats, reading.seconds) + outside * np.interp(beat, reading.beats, reading.periods)
    stiffness = np.interp(beat, reading.beats, _STIFFNESS[reading.freedom])
    misses = reading.seconds - np.interp(reading.beats, beat, rough)
    seconds = rough.copy()
    for first in range(0, len(beat), _STRETCH):
        some = beat[max(first - _MARGIN, 0) : first + _STRETCH + _MARGIN]
        inside = (reading.beats >= some[0]) & (reading.beats <= some[-1])
        between = (1 - abs(reading.beats[inside, None] - some)).clip(0)  # (onset, beat)
        bends = stiffness[some[1:-1], None] * np.diff(np.eye(len(some)), 2, axis=0)
        normal = between.T @ between + bends.T @ bends + 1e-4 * np.eye(len(some))
        moves = np.linalg.solve(normal, between.T @ misses[inside] - bends.T @ bends @ rough[some])
        seconds[first : first + _STRETCH] += moves[first - some[0] :][:_STRETCH]
    return np.asarray(np.maximum.accumulate(seconds - _SHORTEST_BEAT * beat) + _SHORTEST_BEAT * beat)
