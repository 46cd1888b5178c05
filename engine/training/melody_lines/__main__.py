"""Train the line network: `python -m melograft.engine.training.melody_lines DATA --work FOLDER`."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
import typer
from rich.progress import track

from melograft.engine.melody.features.cells import pitched_parts
from melograft.engine.melody.networks.line_network import LINE_MODEL, LineSizes, score_line
from melograft.engine.training.data.known_melody import load_corpus
from melograft.engine.training.loop import fit
from melograft.engine.training.melody_lines.contests import DROPOUT, STEPS, contest, stretches
from melograft.engine.training.torch_layers import TorchLayers, note_loss
from melograft.engine.weights import save_weights, weights_path


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that tells which notes are sung. It needs the trees, and goes on from its checkpoint."""
    songs = [known for known in load_corpus(data, work) if known.sung and len(pitched_parts(known.song)) > 1]
    seen = [contest(known) for known in track(songs, "Finding rivals") if not known.held_out]
    features, answers = stretches([contest(known) for known in songs if known.held_out], np.random.default_rng(0))
    torch.manual_seed(0)
    net = TorchLayers(LineSizes(), DROPOUT)
    score_line(net, features)
    fit(
        net,
        partial(note_loss, net, score_line),
        lambda: {"validation": float(note_loss(net, score_line, (features, answers)))},
        work / f"{LINE_MODEL}.pt",
        steps,
        learning_rate=3e-3,
        weight_decay=0.1,
        muon=True,
        draw=partial(stretches, seen),
    )
    save_weights(net, net.sizes, out or weights_path(LINE_MODEL))


if __name__ == "__main__":
    typer.run(main)
