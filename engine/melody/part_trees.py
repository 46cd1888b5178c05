"""A second opinion on which part has the tune, from boosted trees on the parts' statistics.

The trees are oblivious: all the nodes at one depth ask the same question, so a leaf's number is its answers in binary.
"""

import numpy as np

from melograft.engine.music.notes import Floats

TREE_MODEL = "melody_trees"


def tree_scores(trees: dict[str, Floats], statistics: Floats) -> Floats:
    """(parts,), from `columns` and `thresholds`, both (depth, trees), and `leaves`, (2**depth, trees)."""
    answers = statistics[:, trees["columns"].astype(np.int64)] > trees["thresholds"]
    leaf = 2 ** np.arange(answers.shape[1])[::-1] @ answers
    return np.asarray(np.take_along_axis(trees["leaves"], leaf, 0).sum(1))
