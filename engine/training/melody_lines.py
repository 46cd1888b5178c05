"""Train the line network: `python -m melograft.engine.training.melody_lines DATA --work FOLDER`.

Most parts are plainly no tune and teach nothing, so a tune's rivals are drawn by how far the trees fall for them.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer
from numpy.random import Generator
from rich.progress import track
from torch import Tensor
from torch.nn import functional

from melograft.engine.melody.cells import cut_into_cells
from melograft.engine.melody.layers import trained_layers
from melograft.engine.melody.line_features import LineFeatures, Setting
from melograft.engine.melody.line_network import LINE_MODEL, score_line
from melograft.engine.melody.part_features import part_features
from melograft.engine.melody.part_trees import TREE_MODEL, tree_scores
from melograft.engine.melody.strikes import Strikes
from melograft.engine.music.notes import Floats
from melograft.engine.music.song import Song
from melograft.engine.training import melody_arranging as arranging
from melograft.engine.training.loop import fit
from melograft.engine.training.melody_corpus import Labelled, load_corpus
from melograft.engine.training.melody_layers import TorchLayers, batched, some_stretch, with_gaps
from melograft.engine.training.muon import muon_steps
from melograft.engine.weights import weights_path

STEPS, BATCH_SONGS, STRETCH_NOTES = 3_100, 64, 96
DROPOUT, GAPS = 0.1, 0.1
_LEAST_BELIEF = 0.3  # that the trees must have in a label which no lyrics confirm
_RIVAL_POWER, _DOUBT = 0.3, 0.01


class Contest(NamedTuple):
    song: Song  # with its tune first
    rivalry: Floats  # for each part, how much there is to learn from it; 0 for the tune and its doubles


def contest(known: Labelled) -> Contest | None:
    song = arranging.marked(known.song, known.part)
    strikes, quarter = Strikes(cut_into_cells(song)), song.ticks_per_quarter
    scores = tree_scores(trained_layers(TREE_MODEL).weights, part_features(strikes).part_statistics)
    chances = np.exp(scores - np.logaddexp.reduce(scores))
    apart = [arranging.doubling_share(part.notes, song.parts[0].notes, quarter) < 0.75 for part in song.parts]
    rivalry = chances**_RIVAL_POWER * np.minimum(strikes.count / 100, 1) * apart
    return Contest(song, rivalry) if rivalry.any() and (known.sung or chances[0] > _LEAST_BELIEF) else None


def stretches(contests: list[Contest], weights: Floats, rng: Generator) -> tuple[LineFeatures, Floats]:
    """From each of some songs, two stretches of the tune and two of its rivals; and which notes are the tune's."""
    heard, answers = [], []
    for index in rng.choice(len(contests), BATCH_SONGS, p=weights):
        song, rivalry = contests[index]
        setting = Setting(Strikes(cut_into_cells(arranging.covered(song, rng))))
        parts = (0, 0, *rng.choice(len(rivalry), 2, p=rivalry / rivalry.sum()))
        lines = {part: setting.measures(part) for part in set(parts)}
        for part in parts:
            line = lines[part]
            count = min(len(line), STRETCH_NOTES)
            heard.append(LineFeatures.of(with_gaps(line[some_stretch(len(line), count, rng)], GAPS, rng)))
            answers.append(np.full(count, _DOUBT if part else 1 - _DOUBT, np.float32))
    return batched(heard), np.concatenate(answers)


def stretches_loss(net: TorchLayers, heard: LineFeatures, answers: Tensor) -> Tensor:
    odds = score_line(net, heard)[: len(answers)].float()
    return functional.binary_cross_entropy_with_logits(odds, answers.to(odds.device))


def weighed_contests(corpus: list[Labelled]) -> tuple[list[Contest], Floats]:
    contests = [each for known in track(corpus, "Finding rivals") if (each := contest(known))]
    weights = np.sqrt([each.rivalry.sum() for each in contests])
    return contests, weights / weights.sum()


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that tells a tune from its rivals. It needs the trees, and goes on from its checkpoint."""
    corpus = load_corpus(data, work)
    seen, unseen = (weighed_contests([x for x in corpus if x.held_out == held_out]) for held_out in (False, True))
    heard, answers = stretches(*unseen, np.random.default_rng(0))
    torch.manual_seed(0)
    net = TorchLayers(DROPOUT)
    score_line(net, heard)
    with muon_steps(net):
        fit(
            net,
            lambda batch: stretches_loss(net, *batch),
            lambda: {"validation": float(stretches_loss(net, heard, torch.from_numpy(answers)))},
            work / f"{LINE_MODEL}.pt",
            steps,
            learning_rate=3e-3,
            weight_decay=0.1,
            draw=lambda rng: stretches(*seen, rng),
        )
    net.save(out or weights_path(LINE_MODEL), steps)


if __name__ == "__main__":
    typer.run(main)
