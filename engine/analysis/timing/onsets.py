"""Free playing as a row of onsets, and what can be measured of each with no beat known."""

from typing import NamedTuple

import numpy as np

from melograft.engine.music.notes import Flags, Floats, Ints

_CHORD_SECONDS = 0.05
_NEAR = np.arange(1, 13)
_DRUM_KINDS = np.full(128, 3)  # kick, snare, crash or other
_DRUM_KINDS[[35, 36]], _DRUM_KINDS[37:41], _DRUM_KINDS[[49, 52, 55, 57]] = 0, 1, 2


class Playing(NamedTuple):
    notes: Floats  # rows of start and end in seconds, pitch and velocity, in order
    drums: Flags


def onset_numbers(seconds: Floats) -> Ints:
    """Notes struck together, or quickly rolled, share an onset."""
    numbers, number, first, last = [], -1, -np.inf, -np.inf
    for second in seconds.tolist():
        if second - last > _CHORD_SECONDS or second - first > 1.6 * _CHORD_SECONDS:
            number, first = number + 1, second
        numbers.append(number)
        last = second
    return np.array(numbers)


def onset_measures(playing: Playing, onset: Ints) -> Floats:
    """A row for each onset, the same in every key and at every overall loudness."""
    start, end, pitch, velocity = playing.notes.T
    pitch, pitched, length = pitch.astype(np.int64), ~playing.drums, (end - start).clip(0.03, 4)
    firsts = np.flatnonzero(np.diff(onset, prepend=-1))
    count, time = len(firsts), np.bincount(onset, start) / np.bincount(onset)
    row, size = np.arange(count), np.bincount(onset, pitched)
    bass = np.minimum.reduceat(np.where(pitched, pitch, 127), firsts)
    top = np.maximum.reduceat(pitch * pitched, firsts)
    is_bass, is_top = pitched & (pitch == bass[onset]), pitched & (pitch == top[onset])
    loudness = (velocity - velocity.mean()) / (velocity.std() + 8)

    def mean(values: Floats, which: Flags) -> Floats:
        return np.asarray(np.bincount(onset, values * which) / np.bincount(onset, which).clip(1))

    before, after = np.log(np.stack([np.diff(time, prepend=-np.inf), np.diff(time, append=np.inf)]).clip(0.04, 4))
    usual, log_length = np.median(after), np.log(length)
    lengths = [mean(log_length, which) for which in (pitched, is_bass, is_top)]
    ends = np.sort(end[pitched])
    ended = [np.searchsorted(ends, time + wait) for wait in (-0.15, 0.08)]
    timing = [before + 1, after + 1, after - usual, np.tanh(4 * (after - before)), np.exp(-8 * (after - before) ** 2)]
    timing += [np.exp(-8 * (after - usual - ratio) ** 2) for ratio in np.log([0.5, 1, 1.5, 2, 3, 4])]
    timing += [*np.exp(-6 * (after - np.linspace(-2.6, 0.4, 8)[:, None]) ** 2), *(each + 1 for each in lengths)]
    timing += [lengths[1] - after, np.log1p(ended[1] - ended[0]), np.log1p((size.cumsum() - size - ended[1]).clip(0))]
    timing += [row == 0, row == count - 1, 1 / (1 + time - time[0]), 1 / (1 + time[-1] - time)]

    sounds, middle = size > 0, pitch[pitched].mean() if pitched.any() else 60
    pitches = [(bass - middle) / 8, (top - middle) / 8, (bass - 55) / 12, np.log1p(size)]
    pitches += [np.tanh(np.diff(line, prepend=line[0]) / 3) for line in (bass, top)]
    pitches += [mean(loudness, which) for which in (pitched, is_bass, is_top)]
    for near in ((row[:, None] + way * _NEAR).clip(0, count - 1) for way in (-1, 1)):
        # How long this stays the lowest note, and how it stands to the next that is as low.
        next_low = near[row, np.argmax((bass[near] <= bass[:, None] + 4) | (_NEAR[-1] == _NEAR), 1)]
        pitches += [np.log(np.abs(time[next_low] - time) + 0.2), (bass[next_low] - bass) % 12 == 0]
        pitches += [np.tanh((bass - bass[near[:, :reach]].min(1)) / 5) for reach in (3, 12)]

    struck = np.bincount(onset * 12 + pitch % 12, pitched * length**0.5, 12 * count).reshape(count, 12)
    so_far = np.vstack([np.zeros(12), struck.cumsum(0)])
    own, whole = _unit(struck), _unit(so_far[-1:])[0]
    harmony = [3 * whole[bass % 12] - 1, 3 * whole[top % 12] - 1]
    for seconds in (0.6, 1.2, 2.4):
        past = _unit(so_far[:-1] - so_far[np.searchsorted(time, time - seconds)])
        future = _unit(so_far[np.searchsorted(time, time + seconds * 0.8)] - so_far[:-1])
        likenesses = np.vecdot(past, future), np.vecdot(past, own), past[row, bass % 12], future[row, bass % 12]
        harmony += [4 * likeness - 2 for likeness in likenesses]

    drums = np.bincount(onset * 4 + _DRUM_KINDS[pitch], playing.drums, 4 * count).reshape(count, 4) > 0
    return np.vstack([timing, np.array(pitches + harmony) * sounds, drums.T]).T.astype(np.float32)


def _unit(rows: Floats) -> Floats:
    lengths = np.sqrt(np.vecdot(rows, rows) + 1e-6)
    return np.asarray(rows / lengths[:, None])
