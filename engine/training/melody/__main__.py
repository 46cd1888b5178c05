"""Train the part network: `python -m melograft.engine.training.melody DATA --work FOLDER`."""

from pathlib import Path

import typer

from melograft.engine.melody.networks.part_network import PART_MODEL, PartSizes
from melograft.engine.training.data.known_melody import load_corpus
from melograft.engine.training.melody.fit_parts import DROPOUT, STEPS, train_parts
from melograft.engine.training.torch_layers import TorchLayers
from melograft.engine.weights import save_weights, weights_path


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that finds the melody's part, going on from the checkpoint in --work if there is one."""
    net = TorchLayers(PartSizes(), DROPOUT)
    train_parts(net, load_corpus(data, work), work / f"{PART_MODEL}.pt", steps)
    save_weights(net, net.sizes, out or weights_path(PART_MODEL))


if __name__ == "__main__":
    typer.run(main)
