"""Tell when one tune quotes another, in any key."""

import numpy as np

from melograft.engine.generation.tokens.bars import Bars

QUOTE_MOVES = 8  # nine notes; shorter runs of scale and arpeggio belong to everyone


def runs(bars: Bars) -> frozenset[bytes]:
    """Every stretch of that many intervals with its rhythm, but for those that mostly stay on one note."""
    bar, step = np.nonzero(bars["pitch"])
    if len(bar) <= QUOTE_MOVES:
        return frozenset()
    steps = bars["steps"].astype(np.int64)
    onsets = (np.cumsum(steps) - steps)[bar] + step
    moves = np.diff([bars["pitch"][bar, step].astype(np.int64), onsets])
    windows = np.lib.stride_tricks.sliding_window_view(moves, QUOTE_MOVES, 1).swapaxes(0, 1)
    return frozenset(window.tobytes() for window in windows[(windows[:, 0] != 0).sum(1) > 2])
