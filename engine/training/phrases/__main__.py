"""Train the phrase network: `python -m melograft.engine.training.phrases DATA --work FOLDER`."""

from pathlib import Path
from typing import Annotated

import torch
import typer
from joblib import Memory

from melograft.engine.analysis.form.phrase_network import PhraseNetwork, PhraseSizes
from melograft.engine.training.data.known_harmony import lead_sheets
from melograft.engine.training.loop import fit
from melograft.engine.training.phrases.phrase_clips import agreement, clips_loss, examples_by_kind
from melograft.engine.weights import save_weights, weights_path


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds the data sets that the model card names.")],
    work: Annotated[Path, typer.Option(help="Where examples and checkpoints are kept, so that a run can resume.")],
    steps: int = 2000,
    out: Path = weights_path("phrases"),  # noqa: B008
) -> None:
    """Train the phrase network. It needs the key and chord network's weights."""
    examples = Memory(work, verbose=0).cache(examples_by_kind)(data)
    held_out = [sheet for sheet in lead_sheets(data) if sheet.held_out]
    torch.manual_seed(0)
    sizes = PhraseSizes()
    network = PhraseNetwork(sizes)
    fit(
        network,
        lambda rng: clips_loss(network, examples, rng),
        lambda: agreement(held_out, network),
        work / "phrases.pt",
        steps,
        learning_rate=3e-3,
        weight_decay=0.1,
    )
    save_weights(network, sizes, out)


if __name__ == "__main__":
    typer.run(main)
