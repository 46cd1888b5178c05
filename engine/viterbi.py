"""Viterbi's algorithm, by which chords, keys and the tune's part hold steady from moment to moment."""

from collections.abc import Iterable

import numpy as np

from melograft.engine.music.notes import Floats, Ints


def best_path(scores: Iterable[Floats], costs: Iterable[float | Floats]) -> Ints:
    """The column to take in each row of `scores`, for the most score less the costs of going on from row to row.

    A cost is one number for any change of column, where a tie stays put, or else a (from, to) matrix.
    """
    rows = iter(scores)
    totals: Floats = next(rows).astype(np.float64)
    columns = np.arange(len(totals), dtype=np.min_scalar_type(len(totals)))
    trail = []
    for row, cost in zip(rows, costs, strict=False):
        if np.ndim(cost):
            arrivals = totals[:, None] - cost
            trail.append(arrivals.argmax(0))
            totals = row + arrivals.max(0)
        else:
            leader = columns[totals.argmax()]
            changed = totals[leader] - cost
            trail.append(np.where(totals < changed, leader, columns))
            totals = row + np.maximum(totals, changed)
    path = [totals.argmax()]
    for came_from in reversed(trail):
        path.append(came_from[path[-1]])
    return np.array(path[::-1], np.int64)
