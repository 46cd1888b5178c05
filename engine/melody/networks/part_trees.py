"""Which part has the tune, by boosted trees on the parts' statistics.

The trees are oblivious: all the nodes at one depth ask the same question, so a leaf's number is its answers in binary.
"""

from functools import cache
from pathlib import Path

import numpy as np

from melograft.engine.music.notes import Floats
from melograft.engine.weights import read_weights, weights_path

TREE_MODEL = "melody_trees"


@cache
def part_trees(path: Path = weights_path(TREE_MODEL)) -> dict[str, Floats]:  # noqa: B008
    return {name: np.ascontiguousarray(x.T) for name, x in read_weights(path)[0].items()}


def tree_scores(trees: dict[str, Floats], statistics: Floats) -> Floats:
    """(parts,), from `columns` and `thresholds`, both (depth, trees), and `leaves`, (2**depth, trees)."""
    answers = statistics.take(trees["columns"].astype(np.int64), 1) > trees["thresholds"]
    _, depth, count = answers.shape
    leaf = 2 ** np.arange(depth, dtype=np.float32)[::-1] @ answers.astype(np.float32)  # floats multiply far faster
    return np.asarray(trees["leaves"].take(leaf.astype(np.int64) * count + np.arange(count)).sum(1))
