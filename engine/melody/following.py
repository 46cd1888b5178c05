"""Follow the tune from part to part, bar by bar."""

from itertools import chain, repeat

import numpy as np

from melograft.engine.melody.features.cells import Cells
from melograft.engine.melody.features.lines import changes
from melograft.engine.music.notes import Flags, Floats
from melograft.engine.viterbi import best_path

# Chosen on the validation songs; `python -m tests.benchmarks.melody_validation` measures their effect.
SWITCH_COST = 2.0  # in log odds, of the tune passing to another part
REST_ODDS = -1.0  # a bar of tune that is missed costs a composer more than a fill that is kept


def follow_tune(cells: Cells, cell_odds: Floats, favourite: int) -> Flags:
    """The cells that carry the tune, at most one in a frame, by Viterbi over which part has it.

    A part keeps the tune through its rests, so a double or a fill has to be better for some bars to take it over.
    """
    by_frame = cells.frame.argsort(kind="stable")
    frames = np.split(by_frame, np.flatnonzero(changes(cells.frame[by_frame]))[1:])
    gain = np.logaddexp(cell_odds - REST_ODDS, 0)  # over a rest
    gains = (np.bincount(cells.part[in_frame], gain[in_frame], len(cells.parts)) for in_frame in frames)
    opening = next(gains) + SWITCH_COST / 2 * (np.arange(len(cells.parts)) == favourite)
    player = best_path(chain([opening], gains), repeat(SWITCH_COST))
    return np.asarray((cells.part == player[np.unique_inverse(cells.frame)[1]]) & (cell_odds > REST_ODDS))
