"""What the note network sees of one part. It knows no bars and no key, since piano files often get both wrong."""

from typing import NamedTuple

import numpy as np

from melograft.engine.melody.features.lines import best_of_strikes, changes, count_alike, strides, strike_starts
from melograft.engine.music.notes import Floats, Ints, Notes

_REACH = 14  # notes on either side among which a note looks for its neighbours
_PASSAGE_NOTES, _LAGS = 32, 6
_INTERVAL_CLASS = np.digitize(np.arange(128), [1, 3, 5, 6, 8, 12, 13])


class NoteFeatures(NamedTuple):
    """Of one part, or of a training batch of them. Links come in pairs: one back, one on."""

    measures: Floats  # (notes, n)
    # Links, each (notes, 2):
    beside: Ints  # in order of strike and then pitch
    voice: Ints  # the notes that it most plausibly continues and leads to
    top: Ints  # the highest notes of the strikes on either side
    same_pitch: Ints
    near: Ints  # like `beside`, in longer strides
    far: Ints
    # Groups, each (notes,):
    strike: Ints
    passage: Ints
    figure: Ints  # the same wherever a pitch comes between the same neighbours
    part: Ints


def note_features(notes: Notes, ticks_per_quarter: int) -> tuple[NoteFeatures, Ints]:
    """The features, and for each of their rows the row in `notes`."""
    starts = strike_starts(notes.onset, notes.duration, ticks_per_quarter)
    strike = starts.cumsum() - 1
    order = np.lexsort((notes.duration, notes.pitch, strike))
    onset, duration, pitch, velocity, _ = np.ascontiguousarray(notes.table[order].T)
    time = notes.onset[starts][strike] / ticks_per_quarter
    length = duration / ticks_per_quarter
    loudness = (velocity - velocity.mean()) / (velocity.std() + 4)
    row, beside = np.arange(len(notes)), strides(len(notes), 1)

    tops = best_of_strikes(starts, pitch)
    top = tops[(strike[:, None] + (-1, 1)).clip(0, len(tops) - 1)]
    voice, ringing = _voice_leading(time, length, pitch)
    same_pitch = _same_pitch(pitch)
    from_top, size = tops[strike] - row, np.bincount(strike)[strike]
    _, figure = np.unique((pitch * 128 + pitch[voice[:, 0]]) * 128 + pitch[voice[:, 1]], return_inverse=True)
    own = [
        (pitch - 66) / 12,
        (pitch - pitch[tops].mean()) / 8,
        np.log2(length.clip(0.03, 16)) / 1.5,
        loudness,
        loudness - (np.bincount(strike, loudness)[strike] / size),
        np.full(len(row), velocity.std() > 1),
        from_top == 0,
        from_top == 1,
        from_top == size - 1,
        np.log(size),
        np.sqrt((pitch[tops[strike]] - pitch) / 6),
        (onset / ticks_per_quarter - time) * 12,
        np.bincount(pitch % 12)[pitch % 12] * (8 / len(row)),
        np.bincount(velocity).cumsum()[velocity] * (3 / len(row)) - 1.5,
        np.log(np.bincount(figure)[figure]) / 2,
        np.log(count_alike((duration * 128 + pitch) * 128 + velocity)) / 2,
        np.log(count_alike(onset + duration)),
        np.log(count_alike(duration)) / 3,
        *ringing,
        *_timing(onset, pitch, ticks_per_quarter),
        *_returns(time, pitch),
    ]
    for other in np.concatenate([beside, voice, top, same_pitch], 1).T:
        interval, wait = pitch[other] - pitch, time[other] - time
        silence = np.abs(wait) - np.where(other < row, length[other], length)
        own += [
            np.tanh(interval / 8),
            *(np.arange(8)[:, None] == _INTERVAL_CLASS[np.abs(interval)]),
            wait == 0,
            np.log1p(np.abs(wait).clip(0, 16) * 4),
            np.tanh(silence * 3),
            np.tanh(np.log(length[other] / length) * 2),
            np.abs(duration[other] - duration) <= ticks_per_quarter // 96,
            np.tanh(loudness[other] - loudness),
            velocity[other] == velocity,
        ]
    measures = np.array(own, np.float32).T
    links = (beside, voice, top, same_pitch, strides(len(row), 6), strides(len(row), 24))
    return NoteFeatures(measures, *links, strike, row // _PASSAGE_NOTES, figure, np.zeros_like(row)), order


def _voice_leading(time: Floats, length: Floats, pitch: Ints) -> tuple[Ints, list[Floats]]:
    """Links to the closest notes in pitch and time, and how many earlier notes still ring above and below."""
    row = np.arange(len(time))
    steps = np.arange(1, _REACH + 1)[:, None]
    before, after = np.maximum(row - steps, 0), np.minimum(row + steps, row[-1])  # (_REACH, notes)
    links = []
    for other, first, second in ((before, before, row), (after, row, after)):
        wait = time[second] - time[first]
        overlap = np.maximum(length[first] - wait, 0)
        cost = np.abs(pitch[other] - pitch) / 4 + wait + np.minimum(overlap, 1) + 100 * (wait == 0)
        links.append(other[cost.argmin(0), row])
    rings = (time[before] < time) & (time[before] + length[before] > time + 0.1)
    above = pitch[before] > pitch
    return np.column_stack(links), [np.sqrt((rings & side).sum(0)) for side in (above, ~above)]


def _timing(onset: Ints, pitch: Ints, ticks_per_quarter: int) -> list[Floats]:
    """Where each note falls on a grid that is fitted to the notes, and how far it is from the music's two ends."""
    sixteenth = ticks_per_quarter // 4
    grid = np.bincount(onset % sixteenth).argmax()
    step = (onset - grid) / sixteenth
    miss = step - np.rint(step)
    columns = [miss == 0, np.tanh(miss * 10), np.sqrt(np.abs(miss)) * 2]
    weight = np.exp((pitch.min() - pitch) / 8)  # the bass marks the beat
    for period in (2, 4, 8, 16):
        turn = np.exp(2j * np.pi * step / period)
        phase = np.angle(turn / (turn @ weight + 1e-9))
        columns += [np.cos(phase), np.sin(phase)]
    since, until = step - step.min(), step.max() - step
    return [*columns, *(np.exp(-steps / reach) * 2 for steps in (since, until, since + until) for reach in (100, 400))]


def _returns(time: Floats, pitch: Ints) -> list[Floats]:
    """Whether a note comes back when its section does: a tune is repeated exactly, and its accompaniment less so."""
    step = np.rint((time - time[0]) * 4).astype(np.int64)
    key = np.unique(step * 128 + pitch)
    by_pitch = key[(key % 128).argsort(kind="stable")]
    gaps = np.concatenate([by_pitch[apart:] - by_pitch[:-apart] for apart in range(1, 120, 3)])
    lags, votes = np.unique(gaps[(gaps % 128 == 0) & (gaps >= 100 * 128)], return_counts=True)
    own = step * 128 + pitch
    commonest = lags[np.argsort(-votes, kind="stable")[:_LAGS], None]
    sides = (own - commonest, own + commonest)
    return [np.sqrt((key[np.searchsorted(key, side) % len(key)] == side).sum(0)) for side in sides]


def _same_pitch(pitch: Ints) -> Ints:
    order = pitch.argsort(kind="stable")
    first = changes(pitch[order])
    links = np.empty((len(pitch), 2), np.int64)
    links[order, 0] = np.where(first, order, np.roll(order, 1))
    links[order, 1] = np.where(np.roll(first, -1), order, np.roll(order, -1))
    return links
