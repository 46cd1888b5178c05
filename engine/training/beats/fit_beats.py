"""The beat network's examples and its training run."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.analysis.timing.beat_network import (
    ANSWERS,
    LOG_PERIODS,
    BeatSizes,
    OnsetFeatures,
    score_onsets,
    usual_places,
)
from melograft.engine.analysis.timing.onsets import onset_measures, onset_numbers
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.training.beats.player import arranged, played
from melograft.engine.training.beats.scores import WrittenMusic
from melograft.engine.training.loop import fit
from melograft.engine.training.torch_layers import TorchLayers, batched

CLIPS, STEPS, BATCH_ONSETS = 9_000, 1_600, 1_400
_SHARES = {"pop909-chords": 0.33, "melody-tracks": 0.52, "nottingham": 0.15}
_MOST_NOTES = 700


class BeatExample(NamedTuple):
    measures: Floats
    answers: Ints
    log_periods: Floats


def beat_examples(scores: list[WrittenMusic], count: int) -> list[BeatExample]:
    """Short ideas as Capture hears them, and longer stretches, some with much rubato and at another tempo."""
    rng, examples = np.random.default_rng(0), list[BeatExample]()
    pools = [[score for score in scores if score.collection == collection] for collection in _SHARES]
    while len(examples) < count:
        pool, short = pools[rng.choice(len(pools), p=list(_SHARES.values()))], rng.random() < 0.6
        bars, tune_alone = (int(rng.choice([2, 4, 4, 8])), 0.7) if short else (14, 0.25)
        score = arranged(pool[rng.integers(len(pool))], rng, bars, tune_alone).only(slice(_MOST_NOTES))
        free = not short and rng.random() < 0.5
        pace = score.beat_seconds * np.exp(rng.normal(0, 0.22 if free else 0.07))
        score = score._replace(beat_seconds=pace)
        if len(score.notes) < 6:
            continue
        playing, places, periods, _ = played(score, rng, rng.uniform(0.05, 0.2) if free else rng.uniform(0, 0.04))
        onset = onset_numbers(playing.notes[:, 0])
        # An onset is where its middle note is.
        middle = np.bincount(onset).cumsum() - np.bincount(onset) // 2 - 1
        if np.mean(places[middle] < 0) < 0.3:
            answers = np.r_[ANSWERS[score.metre]][places[middle]]
            examples.append(BeatExample(onset_measures(playing, onset), answers, np.log(periods[middle], dtype="f4")))
    return examples


def _losses(net: TorchLayers[BeatSizes], examples: list[BeatExample]) -> tuple[Tensor, Tensor, Tensor]:
    measures, answers, log_periods = zip(*examples, strict=True)
    wanted = net.tensor(np.concatenate(answers))
    features = OnsetFeatures._make(map(net.tensor, batched(list(map(OnsetFeatures.of, measures)))))
    place, period = (logits[: len(wanted)].float() for logits in score_onsets(net, features))
    near = net.tensor(-((np.concatenate(log_periods)[:, None] - LOG_PERIODS) ** 2) / 0.01).float().softmax(1)
    usual = usual_places(net).expand_as(place)
    return F.cross_entropy(place, wanted), F.cross_entropy(period, near), F.cross_entropy(usual, wanted)


def train_beats(
    net: TorchLayers[BeatSizes],
    training: list[BeatExample],
    validation: list[BeatExample],
    checkpoint: Path,
    steps: int,
) -> None:
    def loss(rng: Generator) -> Tensor:
        drawn = [training[index] for index in rng.integers(len(training), size=100)]
        enough = np.searchsorted(np.cumsum([len(example.answers) for example in drawn]), BATCH_ONSETS)
        place, period, usual = _losses(net, drawn[: enough + 1])
        return place + 0.4 * period + 0.1 * usual

    def validate() -> dict[str, float]:
        return dict(zip(("place", "period", "usual"), map(float, _losses(net, validation)), strict=True))

    torch.manual_seed(0)
    _losses(net, training[:1])
    fit(net, loss, validate, checkpoint, steps, learning_rate=6e-3, weight_decay=0.05)
