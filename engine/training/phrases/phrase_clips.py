"""Clips of whole phrases, the loss on them, and the scores on whole songs."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from melograft.engine.analysis.form.band_cues import arrangement_odds
from melograft.engine.analysis.form.phrase_features import BAR_FEATURES, LIKENESSES, bar_views
from melograft.engine.analysis.form.phrase_network import IMPOSSIBLE, LONGEST_PHRASE, PhraseNetwork, log_totals
from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.training.data.known_harmony import KnownHarmony, bands, folk_tunes, lead_sheets, named_tune

BATCH_BARS = 800
CLIP_BARS = (12, 32, 100, 100, 100, 100)
SHARES = {"pop": 0.67, "folk": 0.08, "band": 0.25}


class Example(NamedTuple):
    features: Floats
    likenesses: Floats
    boundaries: tuple[Ints, ...]  # each annotator's, from bar line 0 to the last
    odds: Floats | None = None  # for a song with no labels; its boundaries are then only places to cut clips


def boundaries_of(phrasing: Iterable[tuple[str, int]], bars: int) -> Ints:
    lines = np.cumsum([0, *(length for _, length in phrasing)])
    return np.append(lines[lines < bars], bars)


def example_of(labelled: KnownHarmony, tune: Notes, harmony: Harmony) -> Example:
    views = bar_views(labelled.song, tune, harmony)
    boundaries = tuple(boundaries_of(phrasing, labelled.song.bar_count) for phrasing in labelled.phrasings)
    return Example(views.features, views.likenesses(slice(None)).astype(np.float16), boundaries)


def _with_strains(tune: KnownHarmony) -> KnownHarmony:
    """Dance tunes have no labels, but those of 16, 32 or 64 bars are built of eights."""
    song = tune.song
    notes = song.pitched_notes
    lead_in = int(notes.onset[0] > 0)
    bars = int(song.bar_at(notes.onset[-1])) + 1 - lead_in
    if bars not in (16, 32, 48, 64) or len(song.timeline.metres) > 1:
        return tune
    return replace(tune, phrasings=((("i", 1),) * lead_in + (("A", 8),) * (bars // 8 - 1),))


def _played(tune: Notes, rng: np.random.Generator) -> Notes:
    """As a melody found in a file is: detached or slurred, with a few notes missed."""
    tune = tune[rng.random(len(tune)) > rng.uniform(0, 0.06)]
    return tune.replaced(duration=np.maximum(1, tune.duration * rng.uniform(0.6, 1.2) * rng.uniform(0.8, 1, len(tune))))


def examples_by_kind(data: Path) -> dict[str, list[Example]]:
    rng = np.random.default_rng(0)
    examples: dict[str, list[Example]] = {kind: [] for kind in SHARES}
    for kind, songs in (("pop", lead_sheets(data)), ("folk", map(_with_strains, folk_tunes(data)))):
        for labelled in songs:
            if labelled.phrasings and not labelled.held_out:
                tune, proposed = labelled.song.pitched_notes, find_harmony(labelled.song)
                known = Harmony(labelled.keys or proposed.keys, labelled.chords)
                examples[kind] += 2 * [example_of(labelled, tune, known)]
                examples[kind].append(
                    example_of(labelled, _played(tune, rng), proposed if rng.random() < 0.5 else known)
                )
    for band in bands(data, every=5):
        song, tune = band.song, named_tune(band.song)
        if not band.held_out and len(tune) > 100 and 24 <= song.bar_count <= 160 and len(song.parts) > 4:
            odds = arrangement_odds(song, tune)
            cuts = np.union1d(np.flatnonzero(odds > 2), (0, song.bar_count))
            examples["band"].append(example_of(band, tune, find_harmony(song))._replace(boundaries=(cuts,), odds=odds))
    return examples


def _clip(example: Example, length: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """At most `length` bars that make whole phrases, and those phrases' lengths. Some are left out or played twice."""
    lines = example.boundaries[rng.integers(len(example.boundaries))]
    first = rng.integers(min(len(lines) - 1, 2 + (lines < lines[-1] - length).sum()))
    phrases = np.arange(first, len(lines) - 1)
    if example.odds is None and rng.random() < 0.4:
        phrases = np.repeat(phrases, rng.choice(3, len(phrases), p=(0.25, 0.7, 0.05)))
    lengths = np.diff(lines)[phrases]
    fitting = np.cumsum(lengths) <= length
    bars = [bar for phrase in phrases[fitting] for bar in range(lines[phrase], lines[phrase + 1])]
    return np.array(bars, np.int64), lengths[fitting]


def clips_loss(network: PhraseNetwork, examples: dict[str, list[Example]], rng: np.random.Generator) -> Tensor:
    """The negative log chance of what is known: an annotator's phrases, or else the cues in a band's backing."""
    length = int(rng.choice(CLIP_BARS))
    rows = min(BATCH_BARS // length, 24)
    features = np.zeros((rows, length, BAR_FEATURES), np.float32)
    likenesses = np.zeros((rows, LIKENESSES, length, length), np.float32)
    known, counts = np.full((rows, length, LONGEST_PHRASE), IMPOSSIBLE, np.float32), np.zeros(rows, np.int64)
    row = 0
    while row < rows:
        songs = examples[rng.choice(list(SHARES), p=list(SHARES.values()))]
        example = songs[rng.integers(len(songs))]
        bars, lengths = _clip(example, length, rng)
        if not len(bars) or example.odds is None and lengths.max() > LONGEST_PHRASE:
            continue
        count = counts[row] = len(bars)
        features[row, :count] = example.features[bars]
        likenesses[row, :, :count, :count] = example.likenesses[:, bars[:, None], bars]
        if example.odds is None:
            known[row, np.cumsum(lengths) - lengths, lengths - 1] = 0
        else:
            known[row, :count] = example.odds[bars, None]
        row += 1
    ends = torch.from_numpy(counts)
    scores = network(torch.from_numpy(features), torch.from_numpy(likenesses), ends)
    totals = log_totals(torch.cat([scores, scores + torch.from_numpy(known)])).gather(1, ends.repeat(2)[:, None])
    return (totals[:rows].sum() - totals[rows:].sum()) / ends.sum()


def boundary_f1(found: Iterable[int], wanted: Iterable[int]) -> float:
    ours, theirs = set(found), set(wanted)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def agreement(songs: Iterable[KnownHarmony], network: PhraseNetwork | None = None) -> dict[str, float]:
    """Boundary F1 against each annotator, given the labelled chords."""
    scores = []
    for labelled in songs:
        song = labelled.song
        harmony = Harmony(labelled.keys or find_harmony(song).keys, labelled.chords)
        found = [phrase.first_bar for phrase in find_form(song, song.pitched_notes, harmony, network).phrases[1:]]
        scores += [boundary_f1(found, boundaries_of(p, song.bar_count)[1:-1].tolist()) for p in labelled.phrasings]
    return {"boundaries": float(np.mean(scores))}
