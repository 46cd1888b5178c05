"""A song's form: its phrases of any length, their letters and pickups, and its echoes."""

from functools import cache
from itertools import pairwise

import numpy as np
import torch

from melograft.engine.analysis.echoes import SAME, find_echoes
from melograft.engine.analysis.form.band_cues import arrangement_odds
from melograft.engine.analysis.form.lettering import letter_phrases
from melograft.engine.analysis.form.markers import CERTAIN, as_marked, marker_odds
from melograft.engine.analysis.form.phrase_features import BarViews, bar_views
from melograft.engine.analysis.form.phrase_network import LONGEST_PHRASE, PhraseNetwork, PhraseSizes
from melograft.engine.analysis.pickups import pickup_ticks, upbeat_bars
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import Song
from melograft.engine.weights import load_weights, one_thread, weights_path

WINDOW_BARS, CONTEXT_BARS = 192, 40
LEAST_CHANCE = 0.3
LONG_PHRASE, LONG_BAR_COST = 10, 0.04
ODD_LENGTHS, REPEAT_ODDS = (5, 6, 7), 4.0


@cache
def phrase_network() -> PhraseNetwork:
    return load_weights(PhraseNetwork, PhraseSizes, weights_path("phrases"))


def find_form(song: Song, tune: Notes, harmony: Harmony, network: PhraseNetwork | None = None) -> Form:
    views = bar_views(song, tune, harmony)
    scores = _phrase_scores(network or phrase_network(), views)
    scores += (arrangement_odds(song, tune) + marker_odds(song, tune) + _repeat_odds(views.notes))[:, None]
    if upbeat := upbeat_bars(song, tune):
        scores[upbeat] += CERTAIN
    spans = [range(*ends) for ends in pairwise(_likeliest_lines(_boundary_chances(scores)))]
    sung = _sung(song, tune, spans)
    labels = as_marked(song, spans, letter_phrases(spans, sung, views))
    phrases = (
        Phrase(span.start, len(span), label, pickup_ticks(song, tune, span.start) * tuneful)
        for span, label, tuneful in zip(spans, labels, sung, strict=True)
    )
    return Form(tuple(phrases), find_echoes(song, tune))


@one_thread()
@torch.inference_mode()
def _phrase_scores(network: PhraseNetwork, views: BarViews) -> Floats:
    """In windows, since the network compares every bar with every other."""
    windows = []
    for start in range(0, len(views.features), WINDOW_BARS):
        skip = min(start, CONTEXT_BARS)
        bars = slice(start - skip, start + WINDOW_BARS + CONTEXT_BARS)
        features, likenesses = torch.from_numpy(views.features[bars]), torch.from_numpy(views.likenesses(bars))
        scores = network(features[None], likenesses[None], torch.tensor([len(features)]))
        windows.append(scores[0, skip : skip + WINDOW_BARS].double().numpy())
    return np.concatenate(windows)


def _repeat_odds(notes: Floats) -> Floats:
    """An odd phrase that is played twice running, which the network would still cut into fours and eights."""
    odds = np.zeros(len(notes) + 2 * max(ODD_LENGTHS))
    for length in ODD_LENGTHS:
        comes_again = (notes[length:] * notes[:-length]).sum(1) > SAME
        for start, end in np.flatnonzero(np.diff(comes_again, prepend=0, append=0)).reshape(-1, 2):
            if length - 1 <= end - start <= length:  # the last bar may lead on in another way
                odds[[start, start + length, start + 2 * length]] = REPEAT_ODDS
    return odds[: len(notes)]


def _boundary_chances(scores: Floats) -> Floats:
    """The chance that each bar line parts two phrases, by the forward and backward sums."""
    bars = len(scores)
    before, after = np.full((2, bars + LONGEST_PHRASE + 1), -np.inf)
    before[0] = after[bars] = 0
    for bar in range(bars):
        ends = slice(bar + 1, bar + 1 + LONGEST_PHRASE)
        before[ends] = np.logaddexp(before[ends], before[bar] + scores[bar])
    for bar in reversed(range(bars)):
        after[bar] = np.logaddexp.reduce(scores[bar] + after[bar + 1 : bar + 1 + LONGEST_PHRASE])
    return np.asarray(np.exp(before + after - after[0])[: bars + 1])


def _likeliest_lines(chances: Floats) -> list[int]:
    """The boundaries with the most expected hits, which is steadier than the single likeliest cutting."""
    gains = (chances - LEAST_CHANCE).tolist()
    # Where the chance is spread over neighbouring lines, they are one boundary: not two, and not none.
    costs = [0.3 * (bars == 1) + LONG_BAR_COST * max(0, bars - LONG_PHRASE) for bars in range(LONGEST_PHRASE + 1)]
    best, previous = [0.0], [0]
    for line in range(1, len(gains)):
        options = ((best[a] - costs[line - a], a) for a in range(max(0, line - LONGEST_PHRASE), line))
        total, start = max(options)
        best.append(total + gains[line])
        previous.append(start)
    lines = [len(gains) - 1]
    while lines[-1]:
        lines.append(previous[lines[-1]])
    return lines[::-1]


def _sung(song: Song, tune: Notes, spans: list[range]) -> list[bool]:
    """A phrase has a tune of its own unless it only holds its neighbours' last notes and pickups."""
    early = song.timeline.early_ticks
    sung: list[bool] = []
    for span in spans:
        start, end = song.bar_lines[[span.start, span.stop]].tolist()
        notes = tune.starting_in(start - early, end - max(pickup_ticks(song, tune, span.stop), early))
        bars = set(song.bar_at(notes.onset + early).tolist())
        tail = sung[-1:] == [True] and bars == {span.start} and (len(span) > 2 or len(notes) < 3)
        sung.append(bool(bars) and not tail and (len(notes) >= len(span) / 2))
    if len(tune) and not any(sung):
        sung = [int(song.bar_at(tune.onset[len(tune) // 2])) in span for span in spans]
    return sung
