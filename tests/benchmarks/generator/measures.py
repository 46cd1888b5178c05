"""Measures of a take that use none of the VAE. A tune is a list of bars, each a tuple of (step, pitch)."""

from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import combinations, pairwise

import numpy as np

from melograft.engine.generation.tokens.bars import PAUSE, inner_gap, longest_gap, waits


def tune_of(bars):
    return [tuple((int(step), int(bar["pitch"][step])) for step in np.flatnonzero(bar["pitch"])) for bar in bars]


def _dice(these, those):
    return 2 * len(these & those) / (len(these) + len(those)) if these or those else 1.0


def aligned(a, b):
    """Likeness in place: the mean share of onsets, of notes and of ups and downs that two bars have in common."""

    def turns(bar):
        return {(step, np.sign(pitch - before)) for (_, before), (step, pitch) in pairwise(bar[:1] + bar)}

    return (_dice({s for s, _ in a}, {s for s, _ in b}) + _dice(set(a), set(b)) + _dice(turns(a), turns(b))) / 3


def sequential(a, b):
    """Likeness wherever it falls in the bar: the longest matching runs of pitches, intervals and note spacings."""

    def strings(bar):
        steps, pitches = zip(*bar, strict=True) if bar else ((), ())
        return pitches, tuple(np.diff(pitches)), tuple(np.diff(steps))

    return np.mean([SequenceMatcher(None, x, y).ratio() for x, y in zip(strings(a), strings(b), strict=True)])


def form(take, reference, likeness):
    """How the likenesses among the take's bars correlate with those among the reference's."""
    sung = combinations([i for i, bar in enumerate(reference) if bar], 2)
    table = np.array([(likeness(take[i], take[j]), likeness(reference[i], reference[j])) for i, j in sung])
    return float(np.corrcoef(table.T)[0, 1]) if table.std(0).all() else 0.0


def motif(take, content, likeness=aligned):
    """How like two neighbouring bars of the content each two of the take are."""
    table = np.array([[likeness(ours, theirs) for theirs in content] for ours in take])
    best = ((table[:-1, :-1] + table[1:, 1:]) / 2).max(1)
    return float(best[[bool(a or b) for a, b in pairwise(take)]].mean())


class NgramMelody:
    """A model of melody apart from the VAE: interpolated n-grams of pitch and of rhythm (Witten and Bell, 1991)."""

    def __init__(self, tunes):
        self.counts = defaultdict(Counter)
        for tune in tunes:
            for contexts, symbol in self._events(tune):
                for context in contexts:
                    self.counts[context][symbol] += 1
        self.totals = {context: seen.total() for context, seen in self.counts.items()}

    def surprise(self, tune):
        """Bits a note."""
        bits = []
        for contexts, symbol in self._events(tune):
            chance = 1 / 64
            for context in filter(self.totals.__contains__, contexts):
                seen = self.counts[context]
                chance = (seen[symbol] + 3 * len(seen) * chance) / (self.totals[context] + 3 * len(seen))
            bits.append(-np.log2(chance))
        return 2 * float(np.mean(bits))

    @staticmethod
    def _events(tune):
        notes = [(index, step, pitch) for index, bar in enumerate(tune) for step, pitch in bar]
        moves = [(b[2] - a[2], (min(b[0] - a[0], 2), b[1])) for a, b in pairwise(notes)]
        for i, (interval, onset) in enumerate(moves):
            _, step, pitch = notes[i]
            past = moves[max(i - 2, 0) : i][::-1]
            yield [("pitch", pitch % 12, *(move for move, _ in past[:n])) for n in range(len(past) + 1)], interval
            yield [("rhythm", step, *(place for _, place in past[:n])) for n in range(len(past) + 1)], onset


def pauses(bars):
    """The bars in which half a bar or more passes before the next note."""
    gaps, last = longest_gap(bars, waits(bars))[0], np.flatnonzero(bars["pitch"].any(1))[-1]
    gaps[last] = inner_gap(bars[last])
    return set(np.flatnonzero(gaps >= PAUSE))


def singing(bars):
    """The shares of moves that stay and that leap past a fifth, and of notes that are in their chords."""
    bar, step = np.nonzero(bars["pitch"])
    pitch = bars["pitch"][bar, step].astype(int)
    moves = np.abs(np.diff(pitch))
    return np.array(
        [np.mean(moves == 0), np.mean(moves > 7), np.mean(bars["chords"][bar, step // 6] >> pitch % 12 & 1)]
    )


def graft_scores(take, content, reference):
    """From bars. The last three are the take's less the content's."""
    ours, own, theirs = map(tune_of, (take, content, reference))
    scores = form(ours, theirs, aligned), form(ours, theirs, sequential), motif(ours, own)
    values = *scores, _dice(pauses(take), pauses(reference)), *(singing(take) - singing(content))
    return dict(zip(("form", "second", "motif", "breath", "stays", "leaps", "fit"), values, strict=True))
