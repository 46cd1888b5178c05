"""Train the note network: `python -m melograft.engine.training.melody_notes DATA --work FOLDER`."""

from pathlib import Path

import typer

from melograft.engine.melody.networks.note_network import NOTE_MODEL, NoteSizes
from melograft.engine.training.data.known_melody import load_corpus
from melograft.engine.training.melody_notes.fit_notes import DROPOUT, STEPS, train_notes
from melograft.engine.training.torch_layers import TorchLayers
from melograft.engine.weights import save_weights, weights_path


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that finds a tune inside one part, going on from the checkpoint in --work if there is one."""
    net = TorchLayers(NoteSizes(), DROPOUT)
    train_notes(net, load_corpus(data, work), work / f"{NOTE_MODEL}.pt", steps)
    save_weights(net, net.sizes, out or weights_path(NOTE_MODEL))


if __name__ == "__main__":
    typer.run(main)
