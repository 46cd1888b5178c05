"""From log odds to chances, in ways that cannot overflow."""

import numpy as np

from melograft.engine.music.notes import Floats


def chance_of(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def log_shares(odds: Floats) -> Floats:
    """The log chance of each, where exactly one of them holds."""
    return np.asarray(odds - np.logaddexp.reduce(odds))
