"""Batches of passages from the corpus, each with all of its cues."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import MIDDLE, PITCHES, Bars
from melograft.engine.generation.tokens.chord_names import chord_names
from melograft.engine.generation.tokens.cues import TRAITS, Cue, cadences, place_cues, traits
from melograft.engine.generation.tokens.note_rows import note_rows
from melograft.engine.generation.vae.context import REACH
from melograft.engine.generation.vae.decoder import RECALLED_NOTES
from melograft.engine.music.form import Phrase
from melograft.engine.music.notes import Ints
from melograft.engine.training.generator.tunes import Tune

MOST_NOTES = 16
SILENT_WEIGHT = 0.15


class Batch(NamedTuple):
    """Arrays or tensors, shaped (passages, bars, ...)."""

    notes: Any
    blurred: Any
    chords: Any
    names: Any
    cues: Any  # with the traits of each bar's phrase
    local_traits: Any
    weight: Any


class Passages:
    def __init__(self, tunes: Sequence[Tune], count: int) -> None:
        self.tunes, self.count = [tune for tune in tunes if any(phrase.sung for phrase in tune.phrases)], count
        weights = np.array([tune.weight * min(tune.bars["pitch"].any(1).sum(), 64) for tune in self.tunes])
        self.chances = weights / weights.sum()

    def __call__(self, rng: np.random.Generator) -> Batch:
        drawn = [_passage(self.tunes[index], rng) for index in rng.choice(len(self.tunes), self.count, p=self.chances)]
        bars, cues, local, weight = (np.stack(column) for column in zip(*drawn, strict=True))
        counts = tokens.note_counts(bars).sum(-1)
        # The busiest bar sets the size of every array, so the very busiest are left out.
        most = int(np.clip(np.percentile(counts, 99), RECALLED_NOTES, MOST_NOTES))
        weight *= counts <= most
        blurred = _blurred(bars.ravel(), np.roll(bars, rng.choice([1, 2, 4]), 1).ravel(), rng).reshape(bars.shape)
        notes = note_rows(bars, most), note_rows(blurred, most)
        return Batch(*notes, bars["chords"].astype(np.int64), chord_names(bars), cues, local, weight)


def _route(phrases: Sequence[Phrase], rng: np.random.Generator) -> list[Phrase]:
    """Phrases in the song's order, mostly from its start. At times it skips a return, as a typed form would."""
    sung = [index for index, phrase in enumerate(phrases) if phrase.sung]
    index = max(sung[0] - (rng.random() < 0.3), 0) if rng.random() < 0.6 else int(rng.choice(sung))
    skipping, cutting = rng.choice([0, 0.7]), rng.choice([0, 0, 0.2])
    route: list[Phrase] = []
    while index < len(phrases) and sum(phrase.bars for phrase in route) < REACH:
        phrase = phrases[index]
        dull = not phrase.sung or any(phrase.letter == earlier.letter for earlier in route)
        if not (route and dull and rng.random() < skipping):
            route.append(phrase)
        index = int(rng.choice(sung)) if rng.random() < cutting else index + 1
    return route


def _passage(tune: Tune, rng: np.random.Generator) -> tuple[Bars, Ints, Ints, np.ndarray]:
    route = _route(tune.phrases, rng)
    index = np.concatenate([np.array(phrase.span) for phrase in route])
    bars, phrase_of = tune.bars[index], np.repeat(np.arange(len(route)), [phrase.bars for phrase in route])
    sung = bars["pitch"].any(1)
    # The octave is set by the opening, as a hook's is, so that it says nothing of how high the rest will go.
    opening = bars["pitch"][sung][:4]
    octaves = round((MIDDLE + rng.normal(0, 2) - np.median(opening[opening > 0])) / 12) if sung.any() else 0
    pitch = bars["pitch"].astype(np.int64)
    moved = pitch + 12 * octaves
    bars["pitch"] = np.where(pitch > 0, moved + 12 * (moved < 1) - 12 * (moved >= PITCHES), 0).clip(0, PITCHES - 1)

    cues = place_cues(bars, route)
    cues[1:, Cue.CUT], cues[:, Cue.LOOSE], cues[:, Cue.SUNG] = np.diff(index) != 1, tune.loose, sung
    cues[:, Cue.BREATH], cues[:, Cue.CADENCE] = bars["breath"], cadences(tune.bars)[index]
    cues[1:, Cue.BREATH_BEFORE] = bars["breath"][:-1] * (1 - cues[1:, Cue.CUT])
    cues[:, TRAITS] = traits(bars, phrase_of)
    if rng.random() < 0.25:
        cues[:, Cue.ROLE] = 0
    if rng.random() < 0.05:
        cues[:, [Cue.LETTER_KIND, Cue.BARS_IN, Cue.BARS_LEFT, Cue.LETTER]] = 0
    local = traits(bars, (np.arange(len(bars)) + rng.integers(2)) // 2)
    weight = np.where(sung | np.array([phrase.sung for phrase in route])[phrase_of], 1, SILENT_WEIGHT)
    kept = np.minimum(np.arange(REACH), len(bars) - 1)
    return bars[kept], cues[kept], local[kept], (weight[kept] * (np.arange(REACH) < len(bars))).astype(np.float32)


def _blurred(bars: Bars, others: Bars, rng: np.random.Generator) -> Bars:
    """Each bar with some notes a step off, and at times in another bar's rhythm."""
    latest = np.maximum.accumulate(np.where(bars["pitch"] > 0, tokens.STEP.astype(np.int8), 0), -1)
    held = np.take_along_axis(bars["pitch"], latest, -1)
    held = np.where(held > 0, held, tokens.pitch_at(bars, tokens.first_step(bars))[:, None])
    retimed = tokens.with_notes(bars, others)
    retimed["pitch"] = held * (retimed["pitch"] > 0)
    swap = rng.random(len(bars)) < 0.35
    blurred: Bars = np.where(swap, retimed, bars)
    share = rng.random((len(bars), 1)) * np.where(swap, 0.2, 0.6)[:, None]
    nudges = rng.choice([-1, 1], held.shape) * (rng.random(held.shape) < share)
    shift = rng.choice([-2, -1, 1, 2], (len(bars), 1)) * (rng.random((len(bars), 1)) < 0.15)
    blurred["pitch"] = tokens.stepped(blurred["pitch"], nudges + shift)
    return blurred
