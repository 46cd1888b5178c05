"""A simulated player with no click, who plays stretches of scores and knows where their beats fell."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from melograft.engine.analysis.timing.onsets import Playing
from melograft.engine.analysis.timing.places import beats_at, beats_in, nearest_places
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre
from melograft.engine.training.beats.scores import BAND, DRUMS, LEFT_HAND, TUNE, WrittenMusic

_NEAR = 0.07  # in beats; a note further than this from every place is an ornament


class Played(NamedTuple):
    playing: Playing
    places: Ints  # each note's place in its bar, or -1
    periods: Floats  # how long a beat is at each note
    bar_seconds: Floats


def arranged(score: WrittenMusic, rng: Generator, bars: float, tune_alone: float) -> WrittenMusic:
    """A stretch of the tune alone, with that chance. Or else of a piano piece made of it, or of some of its band."""
    if score.metre == Metre(4, 4) and rng.random() < 0.1:
        score = _in_three(score)
    if score.collection == "pop909-chords":
        return _stretch(score, rng, bars)
    alone, choice = rng.random() < tune_alone, rng.random()
    if not alone and choice < (0.7 if score.collection == "nottingham" else 0.3):
        return _as_piano_piece(_stretch(score.only(score.roles <= BAND), rng, bars), rng)
    most = TUNE if alone else LEFT_HAND if choice < 0.55 else BAND if choice < 0.8 else DRUMS
    return _stretch(score.only(score.roles <= most), rng, bars)


def _in_three(score: WrittenMusic) -> WrittenMusic:
    """Without its third beats, since few songs are in 3/4."""
    cuts = score.bar_lines[:-1][np.diff(score.bar_lines) == 4] + 2
    edges = np.append(0, cuts[:, None] + (0, 1))
    lost = np.append(0, np.arange(len(cuts))[:, None] + (0, 1))
    score = score.only(np.searchsorted(edges, score.notes[:, 0] + _NEAR, "right") % 2 == 1)
    notes, lines = score.notes.copy(), score.bar_lines - np.interp(score.bar_lines, edges, lost)
    notes[:, :2] -= np.interp(notes[:, :2], edges, lost)
    return score._replace(metre=Metre(3, 4), bar_lines=lines, notes=notes)


def _as_piano_piece(score: WrittenMusic, rng: Generator) -> WrittenMusic:
    """The tune over a figure of broken chords that starts on the bass, as in much classical music."""
    if not len(score.notes):
        return score
    span = 2 if rng.random() < 0.3 and beats_in(score.metre) == 4 else beats_in(score.metre)
    a_beat = rng.choice([3, 3, 6] if score.metre.compound else [1, 2, 2, 3, 4, 4])
    chances = rng.random((a_beat * (span if a_beat < 3 or rng.random() < 0.5 else 1), 4))  # (step, chord note)
    chances[:, 0] = 0
    figure = (chances == chances.max(1, keepdims=True)) | (chances > rng.choice([0.01, 1, 1]))
    figure[0] = (True, *figure[0, 1:] * (rng.random() < 0.3))
    step, key = np.nonzero(np.resize(figure, (a_beat * span, 4)))
    start, end, pitch, velocity = score.notes.T
    rows, touch = [score.notes[score.roles == TUNE]], rng.choice([0.5, 1, 1]) / a_beat
    lines = score.bar_lines[(score.bar_lines > start[0] - _NEAR) & (score.bar_lines < start[-1])]
    for first in (lines[:, None] + np.arange(0, beats_in(score.metre), span)).ravel():
        overlap = (np.minimum(end, first + span) - np.maximum(start, first)).clip(0)
        if (overlap > _NEAR).any():
            triad = np.bincount(pitch.astype(np.int64) % 12, overlap, 12).argsort()[-3:]
            chord = np.append(38 + (pitch[overlap > _NEAR].min() - 38) % 12, np.sort(50 + (triad - 50) % 12))
            at = first + step / a_beat
            rows.append(np.column_stack([at, at + touch, chord[key], np.full(len(at), 0.8 * velocity.mean())]))
    notes = np.concatenate(rows)
    return score._replace(notes=notes[notes[:, 0].argsort()], roles=np.full(len(notes), BAND))


def _stretch(score: WrittenMusic, rng: Generator, bars: float) -> WrittenMusic:
    """That many bars from the start of a phrase or a bar."""
    if not len(score.notes):
        return score
    start, lines = score.notes[:, 0], score.bar_lines
    after_rest = np.diff(start, prepend=-9) > 1.9
    on_line = np.abs(start - lines[np.searchsorted(lines, start - _NEAR).clip(0, len(lines) - 1)]) < _NEAR
    choices = start[after_rest | (on_line & (score.collection == "pop909-chords" or rng.random() < 0.25))]
    length = bars * beats_in(score.metre)
    first = rng.choice(choices[choices <= max(start[-1] - length, start[0])])
    last = lines[np.abs(lines - first).argmin()] + length
    return score.only((start > first - _NEAR) & (start < last + _NEAR))


def played(score: WrittenMusic, rng: Generator, rubato: float) -> Played:
    """`rubato` is how far the tempo sways: about 0.03 for a steady player, and 0.15 for a Romantic one."""
    start, end, pitch, velocity = score.notes.astype(float).T
    lines = score.bar_lines
    bar = (np.searchsorted(lines, start + _NEAR, "right") - 1).clip(0, len(lines) - 2)
    places, off = nearest_places((start - lines[bar]).clip(0), score.metre)
    written = np.abs(off) < _NEAR
    start = np.where(written, lines[bar] + beats_at(places, score.metre), start)

    grid = np.arange(int(start.min()), int(end.max()) + 3)
    sway = np.sin(grid * rng.uniform(0.15, 0.9) + rng.uniform(0, 7)) * 0.8 + rng.normal(0, 0.4, len(grid))
    lingering = np.convolve(rng.random(len(grid)) < 0.04, (1, 2, 3), "full")[: len(grid)]
    wander = rng.normal(0, 0.008, len(grid)).cumsum()
    periods = score.beat_seconds * np.exp(rubato * (sway + lingering) + wander - wander.mean())
    clock = np.cumsum(periods)
    chord = np.rint((start - grid[0]) * 12).astype(np.int64)
    errors = rng.normal(0, rng.uniform(0.005, 0.028), chord.max() + 1)[chord]
    on = np.interp(start, grid, clock) + errors + rng.normal(0, rng.uniform(0, 0.012), len(start))
    touch = rng.uniform(0.7, 1.05) * np.exp(rng.normal(0, rubato * 1.5, len(start)))
    until = np.interp(start + (end - start) * touch, grid, clock)
    velocity = (
        np.full(len(start), 90) if rng.random() < 0.3 else velocity + rng.normal(0, rng.uniform(0, 8), len(start))
    )

    order = np.argsort(on)
    until = np.maximum(until, on + 0.03)
    notes = np.column_stack([on, until, pitch, velocity.clip(1, 127)])[order]
    places = np.where(written, places % (6 * beats_in(score.metre)), -1)
    inside = lines[(lines >= start.min()) & (lines <= start.max())]
    playing = Playing(notes, score.roles[order] == DRUMS)
    return Played(playing, places[order], np.interp(start, grid, periods)[order], np.interp(inside, grid, clock))
