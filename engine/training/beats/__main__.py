"""Train the beat network: `python -m melograft.engine.training.beats DATA --work FOLDER`."""

from pathlib import Path

import typer

from melograft.engine.analysis.timing.beat_network import BEAT_MODEL, BeatSizes
from melograft.engine.training.beats.fit_beats import CLIPS, STEPS, beat_examples, train_beats
from melograft.engine.training.beats.scores import scores
from melograft.engine.training.torch_layers import TorchLayers
from melograft.engine.weights import save_weights, weights_path


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that hears beats, going on from the checkpoint in --work if there is one."""
    known, net = list(scores(data)), TorchLayers(BeatSizes())
    training = beat_examples([score for score in known if not score.held_out], CLIPS)
    validation = beat_examples([score for score in known if score.held_out], 200)
    train_beats(net, training, validation, work / f"{BEAT_MODEL}.pt", steps)
    save_weights(net, net.sizes, out or weights_path(BEAT_MODEL))


if __name__ == "__main__":
    typer.run(main)
