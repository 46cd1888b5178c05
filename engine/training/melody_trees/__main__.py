"""Grow the part trees: `python -m melograft.engine.training.melody_trees DATA --work FOLDER`."""

from pathlib import Path

import typer
from safetensors.numpy import save

from melograft.engine.files.atomic import replacing
from melograft.engine.melody.networks.part_trees import TREE_MODEL
from melograft.engine.training.data.known_melody import load_corpus
from melograft.engine.training.melody_trees.boosting import TREES, grow_trees
from melograft.engine.weights import weights_path


def main(data: Path, work: Path = Path("build/training"), steps: int = TREES, out: Path | None = None) -> None:
    """Grow the trees that vote on the melody's part. It takes minutes, and starts afresh."""
    trees = grow_trees(load_corpus(data, work), steps)
    with replacing(out or weights_path(TREE_MODEL)) as file:
        file.write(save(trees))


if __name__ == "__main__":
    typer.run(main)
