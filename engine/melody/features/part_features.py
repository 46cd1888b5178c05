"""What the part network sees of a song. Nothing here reads a name, a lyric, a channel or a part's position."""

from typing import NamedTuple

import numpy as np

from melograft.engine.melody.features.cells import STEPS, Cells
from melograft.engine.melody.features.controllers import controller_features
from melograft.engine.melody.features.lines import changes, count_alike
from melograft.engine.melody.features.strikes import Numbers, Strikes
from melograft.engine.music.notes import Flags, Floats, Ints

_WINDOW = np.array([-4, -2, -1, 0, 1, 2, 4])
_RANDOM_STRIDES = np.array([0.6180339887, 0.4142135624])  # irrational, so the links scatter but never vary
_INTERVAL_CLASS = np.digitize(np.arange(128), [1, 2, 3, 5, 6, 8, 12, 13])
_FINGERPRINTS = np.sin(np.arange(1.0, STEPS * 12 + 1) ** 2).reshape(STEPS, 12) * 2**30 // 1


class PartFeatures(NamedTuple):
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


def part_features(strikes: Strikes) -> PartFeatures:
    cells, frame = strikes.cells, strikes.cell_frame
    first_cell = np.flatnonzero(changes(cells.part))
    cell_count = np.bincount(cells.part)
    place = np.arange(len(cells.part)) - first_cell[cells.part]
    length = cell_count[cells.part, None]
    scattered = ((place[:, None] + 1) * _RANDOM_STRIDES % 1 * length).astype(np.int64)
    window = np.minimum(np.maximum(place[:, None] + _WINDOW, 0), length - 1)
    links = np.concatenate([window, scattered], 1) + first_cell[cells.part, None]

    figure = _alike(np.bincount(cells.strike_cell, _FINGERPRINTS[strikes.step % STEPS, strikes.pitch % 12]))
    rhythm = np.bincount(cells.strike_cell, _FINGERPRINTS[strikes.step % STEPS, 0])
    controllers, level = controller_features(strikes)
    sums = _sums_by_cell(strikes)
    played = np.bincount(cells.strike_cell)
    in_step = [_in_step(strikes, _alike(keys), played, level) for keys in (rhythm + frame, figure * len(frame) + frame)]
    setting = np.concatenate([_setting(strikes, figure, rhythm, played, links), *in_step], 1)
    part_means = np.add.reduceat(sums, first_cell) / strikes.count[:, None]
    part_setting = np.add.reduceat(setting, first_cell) / cell_count[:, None]
    statistics = np.column_stack([part_means, part_setting, _outline(strikes, first_cell), controllers, level])
    return PartFeatures(
        _rolls(strikes),
        np.concatenate([sums / played[:, None], setting], 1, dtype=np.float32),
        np.concatenate([statistics, _ranks(statistics), _instruments(cells)], 1, dtype=np.float32),
        links,
        cells.part,
        frame,
        figure,
        np.zeros(len(cells.parts), np.int64),
    )


def _rolls(strikes: Strikes) -> Floats:
    channels = [
        np.ones(len(strikes.step)),
        strikes.height,
        np.tanh(strikes.interval / 5),
        np.sqrt(np.abs(strikes.interval) / 4),
        np.sqrt(np.minimum(strikes.length, 8)),
        np.log(strikes.size),
        strikes.accent,
        strikes.doubled,
    ]
    rolls = np.zeros((len(strikes.cell_frame), STEPS, len(channels)), np.float32)
    rolls[strikes.cells.strike_cell, strikes.step % STEPS] = np.array(channels, np.float32).T
    return rolls


def _sums_by_cell(strikes: Strikes) -> Floats:
    pitch, step = strikes.pitch, strikes.step
    measures = [
        (pitch - 66) / 12,
        (pitch - pitch.mean()) / 12,
        np.abs(strikes.height),
        strikes.loudness,
        np.abs(strikes.accent) * 2,
        np.minimum(strikes.length / strikes.room, 1.5),
        strikes.length > strikes.room + 0.25,
        np.abs(strikes.lateness) * 4,
        strikes.doubled,
        strikes.company,
        _below_best(pitch, step) == 0,
        np.bincount(pitch % 12)[pitch % 12] * (8 / len(pitch)),
        strikes.since_last(strikes.room) == 0,
        strikes.since_last(strikes.length) == 0,
        strikes.since_last(strikes.loudness) == 0,
        strikes.since_last(strikes.interval) == 2 * strikes.interval,  # back to the note before last
        *_breathing(strikes),
    ]
    classes = [
        (_INTERVAL_CLASS[np.abs(strikes.interval)], 9),
        (np.log2(strikes.room) * 1.5 + 4.9, 10),
        (np.log2(strikes.length) * 1.5 + 5.4, 10),
        (np.log2(np.maximum(strikes.rest_seconds, 0.02)) / 2 + 3, 5),
        (strikes.size - 1, 4),
        (step % 4, 4),
    ]
    cell, count = strikes.cells.strike_cell, len(strikes.cell_frame)
    histograms = [
        2 * np.bincount(cell * bins + kind.clip(0, bins - 1).astype(np.int64), None, count * bins).reshape(-1, bins)
        for kind, bins in classes
    ]
    return np.concatenate([np.array([np.bincount(cell, measure) for measure in measures]).T, *histograms], 1)


def _breathing(strikes: Strikes) -> list[Numbers]:
    """A singer is bound by the clock and not the beat: by how fast words go, and how long a breath lasts."""
    enters = strikes.opens | np.roll(strikes.breathes, 1)
    breath = enters.cumsum() - 1
    seconds = np.bincount(breath, np.minimum(strikes.room_seconds, strikes.seconds + 0.5))
    notes = np.bincount(breath)
    pace = np.log(strikes.room_seconds.clip(0.05, 2)) + 1
    closing = 4 * strikes.breathes
    return [
        pace,
        pace**2,
        strikes.room_seconds < 0.12,
        closing,
        closing * np.minimum(strikes.seconds, 3),
        closing * strikes.height,
        closing * np.tanh(strikes.interval / 3),
        4 * (enters & (strikes.step % STEPS == 0)),
        (np.log(seconds.clip(0.1, 100)) / 2 - 1)[breath],
        (np.log(notes.clip(1, 300)) / 2 - 1)[breath],
        (seconds > 8)[breath],
        (notes < 3)[breath],
    ]


def _setting(strikes: Strikes, figure: Ints, rhythm: Numbers, played: Ints, links: Ints) -> Floats:
    """How each cell stands among the others: its rests, its company and how often it comes back."""
    cells, frame = strikes.cells, strikes.cell_frame
    repeats = count_alike(figure * len(cells.parts) + cells.part)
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
        2 / count_alike(rhythm + cells.part),
        rhythm == rhythm[before],
        rhythm == rhythm[two_before],
        figure == figure[before],
    ]
    return np.array(columns).T


def _in_step(strikes: Strikes, group: Ints, played: Ints, level: Floats) -> Floats:
    """Who leads among cells that move together: a second voice is mostly lower, quieter, and sings in fewer bars."""
    part = strikes.cells.part
    pitch = np.bincount(strikes.cells.strike_cell, strikes.pitch) / played
    under, over = _below_best(pitch, group), _below_best(-pitch, group)
    quieter, bars = _below_best(level[part], group), np.log(np.bincount(part))[part]
    columns = [
        np.log(np.bincount(group)[group]),
        under > 0,
        (under > 0) & (under < 10),
        (over > 0) & (over < 10),
        np.minimum(quieter, 3),
        quieter > 1e-6,
        _below_best(bars, group),
        _below_best(-bars, group),
    ]
    return np.where(played > 2, columns, 0).T  # two notes in a bar move together by chance


def _outline(strikes: Strikes, first_cell: Ints) -> Floats:
    """Each part over the whole song: when it plays, and over what range."""
    cells, frame = strikes.cells, strikes.cell_frame
    count, frames = len(cells.parts), frame.max() + 1
    pitches = np.bincount(strikes.part * 128 + strikes.pitch, minlength=count * 128).reshape(count, 128) > 0
    lowest, highest = pitches.argmax(1), 127 - pitches[:, ::-1].argmax(1)
    columns = [
        np.bincount(cells.part) / frames * 2,
        np.log(strikes.count.clip(0, 3000)) / 2 - 2,
        np.log1p(np.bincount(strikes.part, strikes.breathes).clip(0, 300)) / 2 - 1,
        np.log1p(frame[first_cell].clip(0, 200)) / 2,
        frame[first_cell] / frames * 2,
        np.maximum.reduceat(frame, first_cell) / frames,
        np.log(pitches.sum(1)) - 2,
        (highest - lowest) / 24,
        (lowest - 54) / 12,
        np.full(count, np.log2(strikes.bpm / 110)),
        np.full(count, np.log(min(int(frames), 300)) - 4),
        np.full(count, np.log(min(count, 24)) - 2),
    ]
    return np.array(columns).T


def _instruments(cells: Cells) -> Flags:
    """The General MIDI program and its family, one-hot."""
    program = np.array([[cells.song.parts[index].program] for index in cells.parts])
    return np.concatenate([program == np.arange(128), program // 8 == np.arange(16)], 1)


def _ranks(statistics: Floats) -> Floats:
    """From -1 for the part that is lowest in a column to 1 for the highest."""
    return np.asarray(np.sign((statistics[:, None] - statistics).round(6)).mean(1))


def _below_best(values: Numbers, group: Ints) -> Numbers:
    best = np.full(group.max() + 1, values.min())
    np.maximum.at(best, group, values)
    return np.asarray(best[group] - values)


def _alike(keys: Numbers) -> Ints:
    order = keys.argsort()
    group = np.empty(len(keys), np.int64)
    group[order] = changes(keys[order]).cumsum() - 1
    return group
