from itertools import pairwise, product

import numpy as np
import pytest

from melograft.engine.viterbi import best_path


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("shape", [(5,), (5, 3, 3)], ids=["any change", "matrix"])
def test_the_best_path_is_the_best_of_all_paths(shape, seed):
    rng = np.random.default_rng(seed)
    scores, costs = rng.normal(size=(6, 3)), rng.uniform(0, 2, shape)
    matrices = costs if costs.ndim > 1 else costs[:, None, None] * (1 - np.eye(3))

    def total(path):
        return scores[range(6), path].sum() - sum(x[move] for x, move in zip(matrices, pairwise(path), strict=True))

    assert tuple(best_path(scores, costs)) == max(product(range(3), repeat=6), key=total)


def test_a_tie_stays_put_and_one_row_needs_no_cost():
    assert best_path(np.array([[1.0, 0], [0, 2]]), [1]).tolist() == [1, 1]
    assert best_path(np.array([[0.0, 1]]), []).tolist() == [1]
