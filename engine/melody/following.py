"""Follow the tune from part to part, bar by bar."""

import numpy as np

from melograft.engine.melody.features.cells import Cells
from melograft.engine.melody.features.lines import changes
from melograft.engine.music.notes import Flags, Floats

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
    merit = np.zeros(len(cells.parts))
    merit[favourite] = SWITCH_COST / 2
    trail = []
    for in_frame in frames:
        leader = merit.argmax()
        taken_over = merit < merit[leader] - SWITCH_COST
        merit[taken_over] = merit[leader] - SWITCH_COST
        merit[cells.part[in_frame]] += gain[in_frame]
        trail.append((leader, taken_over))
    part = merit.argmax()
    carries = np.zeros(len(cells.part), bool)
    for in_frame, (leader, taken_over) in zip(frames[::-1], trail[::-1], strict=True):
        carries[in_frame] = cells.part[in_frame] == part
        part = leader if taken_over[part] else part
    return carries & (cell_odds > REST_ODDS)
