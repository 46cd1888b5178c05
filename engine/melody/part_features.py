"""What the part network hears of a song. Nothing here reads a name, a lyric, a channel or a part's position."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from melograft.engine.melody.cells import STEPS, Cells
from melograft.engine.melody.lines import changes, distinct
from melograft.engine.music.controls import BEND, CONTROLLER, EXPRESSION, PAN, SUSTAIN, VOLUME
from melograft.engine.music.notes import Floats, Ints

Numbers = NDArray[Any]

_WINDOW = np.array([-4, -2, -1, 0, 1, 2, 4])
_RANDOM_STRIDES = np.array([0.6180339887, 0.4142135624])  # irrational, so the links scatter but never vary
_INTERVAL_CLASS = np.digitize(np.arange(128), [1, 2, 3, 5, 6, 8, 12, 13])
_FINGERPRINTS = np.sin(np.arange(1.0, STEPS * 12 + 1) ** 2).reshape(STEPS, 12) * 2**30 // 1
_MODULATION, _REVERB = 1, 91
# The controls that tell how a part was mixed and played, each with its value where a file never sets it.
_MIXING = {VOLUME: 100, EXPRESSION: 127, PAN: 64, _REVERB: 40, _MODULATION: 0, SUSTAIN: 0, BEND: 64}
_MIXING_COLUMN = np.full(256, len(_MIXING))
_MIXING_COLUMN[list(_MIXING)] = range(len(_MIXING))


@dataclass(frozen=True)
class PartFeatures:
    """Of one song, or of a training batch of them."""

    rolls: Floats  # (cells, STEPS, channels) each cell's top line
    cell_statistics: Floats  # (cells, n)
    part_statistics: Floats  # (parts, n)
    links: Ints  # (cells, n) the cells of the same part that each one attends to
    # Groups, numbered from 0 with no gaps:
    part: Ints  # (cells,)
    frame: Ints  # (cells,)
    figure: Ints  # (cells,) the same for cells with the same notes in any octave, whichever part plays them
    song: Ints  # (parts,)


def part_features(cells: Cells) -> PartFeatures:
    frame = (np.bincount(cells.frame) > 0).cumsum()[cells.frame] - 1  # among those that are not silent
    strikes = _Strikes(cells, frame)
    first_cell = np.flatnonzero(changes(cells.part))
    cell_count = np.bincount(cells.part)
    place = np.arange(len(cells.part)) - first_cell[cells.part]
    length = cell_count[cells.part, None]
    scattered = ((place[:, None] + 1) * _RANDOM_STRIDES % 1 * length).astype(np.int64)
    window = np.minimum(np.maximum(place[:, None] + _WINDOW, 0), length - 1)
    links = np.concatenate([window, scattered], 1) + first_cell[cells.part, None]

    figure = _alike(np.bincount(cells.strike_cell, _FINGERPRINTS[strikes.step % STEPS, strikes.pitch % 12]))
    rhythm = np.bincount(cells.strike_cell, _FINGERPRINTS[strikes.step % STEPS, 0])
    sums = strikes.sums_by_cell()
    played = np.bincount(cells.strike_cell)
    setting = _setting(cells, frame, figure, rhythm, played, links)
    part_means = np.add.reduceat(sums, first_cell) / np.bincount(strikes.part)[:, None]
    part_setting = np.add.reduceat(setting, first_cell) / cell_count[:, None]
    statistics = np.concatenate([part_means, part_setting, _outline(cells, strikes, frame, first_cell)], 1)
    return PartFeatures(
        strikes.rolls(),
        np.concatenate([sums / played[:, None], setting], 1, dtype=np.float32),
        np.concatenate([statistics, _ranks(statistics), _instruments(cells)], 1, dtype=np.float32),
        links,
        cells.part,
        frame,
        figure,
        np.zeros(len(cells.parts), np.int64),
    )


class _Strikes:
    """Each strike's top note, measured against the one before it and against the other parts."""

    def __init__(self, cells: Cells, frame: Ints) -> None:
        self.cells = cells
        quarter = cells.song.ticks_per_quarter
        onset, duration, self.pitch, velocity, _ = np.ascontiguousarray(cells.notes[cells.top].T)
        self.part = cells.part[cells.strike_cell]
        self.step = frame[cells.strike_cell] * STEPS + (cells.strike_place + 0.5).astype(np.int64) % STEPS
        self.size = np.bincount(cells.note_strike, distinct(cells.notes[:, 0], cells.notes[:, 2])).clip(1)
        self.length = duration / quarter
        self.loudness = (velocity - velocity.mean()) / 24
        self.opens = changes(self.part)
        self.interval = self.since_last(self.pitch)
        self.room = np.full(len(onset), 8.0)  # quarters until the part's next strike
        self.room[:-1] = np.where(self.opens[1:], 8, np.maximum(onset[1:] - onset[:-1], 1) / quarter)
        self.height = (self.pitch - self.part_mean(self.pitch)[self.part]) / 6
        self.accent = self.loudness - self.part_mean(self.loudness)[self.part]
        voiced = self.step * 12 + self.pitch % 12
        self.doubled = np.bincount(voiced)[voiced] > 1

    def since_last(self, values: Numbers) -> Numbers:
        """0 for each part's first strike, so that nothing tells which part came before."""
        steps = np.zeros_like(values)
        steps[1:] = values[1:] - values[:-1]
        steps[self.opens] = 0
        return steps

    def part_mean(self, values: Numbers) -> Floats:
        return np.bincount(self.part, values) / np.bincount(self.part)

    def rolls(self) -> Floats:
        channels = [
            np.ones(len(self.step)),
            self.height,
            np.tanh(self.interval / 5),
            np.sqrt(np.abs(self.interval) / 4),
            np.sqrt(np.minimum(self.length, 8)),
            np.log(self.size),
            self.accent,
            self.doubled,
        ]
        rolls = np.zeros((len(self.cells.part), STEPS, len(channels)), np.float32)
        rolls[self.cells.strike_cell, self.step % STEPS] = np.array(channels, np.float32).T
        return rolls

    def sums_by_cell(self) -> Floats:
        highest = np.zeros(self.step.max() + 1, np.int64)
        np.maximum.at(highest, self.step, self.pitch)
        pitch_class = self.pitch % 12
        measures = [
            (self.pitch - 66) / 12,
            (self.pitch - self.pitch.mean()) / 12,
            np.abs(self.height),
            self.loudness,
            np.abs(self.accent) * 2,
            np.minimum(self.length / self.room, 1.5),
            self.length > self.room + 0.25,
            np.abs(self.cells.strike_place - np.rint(self.cells.strike_place)) * 4,
            self.doubled,
            np.log(np.bincount(self.step)[self.step]),
            self.pitch == highest[self.step],
            np.bincount(pitch_class)[pitch_class] * (8 / len(pitch_class)),
            self.since_last(self.room) == 0,
            self.since_last(self.length) == 0,
            self.since_last(self.loudness) == 0,
            self.since_last(self.interval) == 2 * self.interval,  # back to the note before last
        ]
        classes = [
            (_INTERVAL_CLASS[np.abs(self.interval)], 9),
            (np.log2(self.room) * 1.5 + 4.9, 10),
            (np.log2(self.length) * 1.5 + 5.4, 10),
            (self.size - 1, 4),
            (self.step % 4, 4),
        ]
        cell, count = self.cells.strike_cell, len(self.cells.part)
        histograms = [
            2
            * np.bincount(cell * bins + kind.clip(0, bins - 1).astype(np.int64), minlength=count * bins).reshape(
                -1, bins
            )
            for kind, bins in classes
        ]
        return np.concatenate([np.array([np.bincount(cell, measure) for measure in measures]).T, *histograms], 1)


def _setting(cells: Cells, frame: Ints, figure: Ints, rhythm: Numbers, played: Ints, links: Ints) -> Floats:
    """How each cell stands among the others: its rests, its company and how often it comes back."""
    own_figure = _alike(figure * len(cells.parts) + cells.part)
    repeats = np.bincount(own_figure)[own_figure]
    own_rhythm, shared_rhythm = _alike(rhythm + cells.part), _alike(rhythm + frame)
    two_before, before, after = links[:, 1], links[:, 2], links[:, 4]
    columns = [
        np.log(played) - 1,
        np.log1p(np.minimum(cells.frame - cells.frame[before], 16)),
        np.log1p(np.minimum(cells.frame[after] - cells.frame, 16)),
        np.abs(frame / (frame.max() + 1) * 4 - 2),
        np.log(np.bincount(frame)[frame]) - 1,
        np.log(repeats) / 2,
        2 / repeats,
        np.log(np.bincount(figure)[figure] / repeats).clip(0, 3),
        2 / np.bincount(own_rhythm)[own_rhythm],
        np.log(np.bincount(shared_rhythm)[shared_rhythm]),
        rhythm == rhythm[before],
        rhythm == rhythm[two_before],
        figure == figure[before],
    ]
    return np.array(columns).T


def _outline(cells: Cells, strikes: _Strikes, frame: Ints, first_cell: Ints) -> Floats:
    """Each part over the whole song: when it plays, over what range, and how it was mixed."""
    count, frames = len(cells.parts), frame.max() + 1
    pitches = np.bincount(strikes.part * 128 + strikes.pitch, minlength=count * 128).reshape(count, 128) > 0
    lowest, highest = pitches.argmax(1), 127 - pitches[:, ::-1].argmax(1)
    bpm = cells.song.timeline.bpm_at(int(cells.notes[:, 0].mean()))
    columns = [
        np.bincount(cells.part) / frames * 2,
        np.log(np.bincount(strikes.part).clip(0, 3000)) / 2 - 2,
        np.log1p(frame[first_cell].clip(0, 200)) / 2,
        frame[first_cell] / frames * 2,
        np.maximum.reduceat(frame, first_cell) / frames,
        np.log(pitches.sum(1)) - 2,
        (highest - lowest) / 24,
        (lowest - 54) / 12,
        np.full(count, np.log2(bpm / 110)),
        np.full(count, np.log(min(frames, 300)) - 4),
        np.full(count, np.log(min(count, 24)) - 2),
    ]
    return np.concatenate([np.array(columns).T, _mixing(cells)], 1)


def _mixing(cells: Cells) -> Floats:
    tables = [cells.song.parts[index].controls.table for index in cells.parts]
    _, kind, first, second = np.concatenate(tables).T
    width = len(_MIXING) + 1
    slot = np.repeat(np.arange(len(tables)) * width, list(map(len, tables)))
    slot += _MIXING_COLUMN[np.where(kind == CONTROLLER, first, kind)]
    count, total = (np.bincount(slot, x, len(tables) * width).reshape(-1, width)[:, :-1] for x in (None, second))
    mean = np.where(count, total / np.maximum(count, 1), list(_MIXING.values())) / 32 - 2
    pan = _MIXING_COLUMN[PAN]
    mean[:, pan] = np.abs(mean[:, pan])
    return np.concatenate([mean, np.log1p(count) / 4], 1)


def _instruments(cells: Cells) -> Floats:
    """The General MIDI program and its family, one-hot."""
    program = np.array([[cells.song.parts[index].program] for index in cells.parts])
    return np.concatenate([program == np.arange(128), program // 8 == np.arange(16)], 1)


def _ranks(statistics: Floats) -> Floats:
    """From -1 for the part that is lowest in a column to 1 for the highest."""
    return np.asarray(np.sign((statistics[:, None] - statistics).round(6)).mean(1))


def _alike(keys: Numbers) -> Ints:
    order = keys.argsort()
    group = np.empty(len(keys), np.int64)
    group[order] = changes(keys[order]).cumsum() - 1
    return group
