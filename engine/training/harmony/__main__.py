"""Train the key and chord network: `python -m melograft.engine.training.harmony DATA --work FOLDER`."""

from copy import deepcopy
from pathlib import Path
from typing import Annotated

import torch
import typer
from joblib import Memory

from melograft.engine.analysis.harmony.harmony_network import HarmonyNetwork, HarmonySizes
from melograft.engine.training.data.known_harmony import piano_songs
from melograft.engine.training.harmony.chord_clips import agreement, clips_loss, drawn_clips, examples_by_kind
from melograft.engine.training.loop import fit
from melograft.engine.weights import best_device, save_weights, weights_path


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds the data sets that the model card names.")],
    work: Annotated[Path, typer.Option(help="Where examples and checkpoints are kept, so that a run can resume.")],
    steps: int = 7_000,
    out: Path = weights_path("harmony"),  # noqa: B008
) -> None:
    """Train the key and chord network."""
    examples = Memory(work, verbose=0).cache(examples_by_kind)(data)
    held_out = [piano for piano in piano_songs(data) if piano.held_out]
    torch.manual_seed(0)
    sizes = HarmonySizes()
    network = HarmonyNetwork(sizes).to(best_device())
    fit(
        network,
        lambda batch: clips_loss(network, *batch),
        lambda: agreement(held_out, deepcopy(network).cpu()),
        work / "harmony.pt",
        steps,
        learning_rate=2e-3,
        weight_decay=0.15,
        muon=True,
        draw=lambda rng: drawn_clips(examples, rng),
    )
    save_weights(network, sizes, out)


if __name__ == "__main__":
    typer.run(main)
