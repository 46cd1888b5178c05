"""The part trees, boosted on the part network's loss: a softmax over a song's parts that tolerates wrong labels."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from rich.progress import track

from melograft.engine.music.notes import Floats, Ints
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.known_melody import KnownMelody
from melograft.engine.training.melody.fit_parts import part_example, rearranged

TREES, DEPTH = 1_600, 6
_BINS, _COLUMNS_TRIED, _RATE, _SHRINKAGE = 32, 24, 0.035, 20.0
# The Free songs are few and varied, and with more doubt the trees write them off as wrongly labelled.
_FREE_DOUBT = 0.01


def grow_trees(corpus: list[KnownMelody], count: int) -> dict[str, Floats]:
    """Arrays with a row for each tree."""
    rng = np.random.default_rng(0)
    statistics, shares, doubts = zip(*_examples(corpus, rng), strict=True)
    song = np.repeat(np.arange(len(shares)), list(map(len, shares)))
    floor = (np.array(doubts) / np.bincount(song))[song]
    trees = _boost(np.concatenate(statistics), np.concatenate(shares), song, floor, rng)
    grown = zip(*track(islice(trees, count), "Growing trees", count), strict=True)
    return {name: np.array(x, np.float32) for name, x in zip(("columns", "thresholds", "leaves"), grown, strict=True)}


def _examples(corpus: list[KnownMelody], rng: Generator) -> Iterator[tuple[Floats, Floats, float]]:
    """Each song as it is, rearranged, and in two covers, wherever that leaves a tune and a choice."""
    for known in track([known for known in corpus if not known.held_out], "Measuring parts"):
        marked = rearranging.marked(known.song, known.part)
        covers = (rearranging.covered(marked, rng) for _ in range(2))
        for song in (marked, rearranged(known, rng), *covers):
            each = part_example(song, known)
            if each.part_share.any() and len(each.part_share) > 1:
                doubt = _FREE_DOUBT if known.source == "free" else each.doubt[0]
                yield each.features.part_statistics, each.part_share, doubt


def _boost(
    x: Floats, share: Floats, song: Ints, floor: Floats, rng: Generator
) -> Iterator[tuple[Ints, Floats, Floats]]:
    edges = np.quantile(x[:: len(x) // 20_000 + 1], np.arange(1, _BINS) / _BINS, axis=0).T.astype(np.float32)
    binned = np.array([np.searchsorted(edge, column) for edge, column in zip(edges, x.T, strict=True)], np.uint8)
    varied = np.flatnonzero(edges[:, 0] < edges[:, -1])
    score = np.zeros(len(x))
    while True:
        chance = np.exp(score) / np.bincount(song, np.exp(score))[song]
        believed = share * chance / (chance + floor)
        trust = np.bincount(song, believed)[song]
        slope, curve = believed - trust * chance, trust * chance * (1 - chance)
        # Most parts are soon ruled out, so rows are drawn by how much they still have to teach.
        drawn = ((abs(slope) + curve) * 5 + 0.01).clip(max=1)
        rows = np.flatnonzero(rng.random(len(x)) < drawn / 2)
        sample = (binned[:, rows], slope[rows] / drawn[rows], curve[rows] / drawn[rows])
        leaf, questions = np.zeros(len(x), np.int64), []
        for depth in range(DEPTH):
            column, cut = _best_question(rng.choice(varied, _COLUMNS_TRIED), leaf[rows], 2**depth, *sample)
            leaf = 2 * leaf + (binned[column] > cut)
            questions.append((column, cut))
        values = _RATE * np.bincount(leaf, slope, 2**DEPTH) / (np.bincount(leaf, curve, 2**DEPTH) + _SHRINKAGE)
        score += values[leaf]
        columns, cuts = np.array(questions).T
        yield columns, edges[columns, cuts], values


def _best_question(
    columns: Ints, leaf: Ints, leaves: int, binned: NDArray[np.uint8], slope: Floats, curve: Floats
) -> tuple[int, int]:
    places = leaf * _BINS + binned[columns]
    g, h = (
        np.array([np.bincount(place, x, leaves * _BINS) for place in places]).reshape(-1, leaves, _BINS).cumsum(2)
        for x in (slope, curve)
    )
    gain = g**2 / (h + _SHRINKAGE) + (g[..., -1:] - g) ** 2 / (h[..., -1:] - h + _SHRINKAGE)
    best, cut = divmod(int(gain.sum(1)[:, :-1].argmax()), _BINS - 1)
    return int(columns[best]), cut
