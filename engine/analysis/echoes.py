"""Which earlier bar each bar of a tune takes after, and how."""

import numpy as np

from melograft.engine.analysis.timing.note_grid import placed
from melograft.engine.music.form import Echo, Relation
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Song

REACH_BARS = 320  # how far back a source is sure to be found, which keeps the time linear
SAME = 0.999
_WEAKEST_FIRST = (None, Relation.RHYTHM, Relation.VARIATION, Relation.SEQUENCE, Relation.REPEAT)


def find_echoes(song: Song, tune: Notes) -> tuple[Echo, ...]:
    grid = placed(song, tune)
    views = grid.notes(), grid.shapes(), grid.rhythms(), grid.lines()
    counts = np.bincount(grid.bar, minlength=grid.bars)
    echoes = []
    for first in range(0, grid.bars, REACH_BARS):
        bars = np.arange(first, min(first + REACH_BARS, grid.bars))
        sources = np.arange(max(0, first - REACH_BARS), bars[-1] + 1)
        notes, shape, rhythm, line = (view[bars] @ view[sources].T for view in views)
        # One or two notes have no shape or rhythm that a listener would know again.
        motif = counts[bars, None] >= 3
        varied = (notes >= 0.6) | (line >= 0.75) & (notes >= 0.3)
        rank = np.select([notes > SAME, motif & (shape > SAME), varied, motif & (rhythm > SAME)], [4, 3, 2, 1])
        rank[sources >= bars[:, None]] = 0

        # Among equals, the source whose neighbours match too; after that, the earliest.
        likeness = np.pad((notes + line + shape + rhythm) / 4, 1)
        closeness = 0.4 * likeness[1:-1, 1:-1] + 0.25 * (likeness[:-2, :-2] + likeness[2:, 2:])
        best = (rank + closeness.round(3)).argmax(1)
        for row, column in enumerate(best.tolist()):
            if relation := _WEAKEST_FIRST[rank[row, column]]:
                echoes.append(Echo(first + row, int(sources[column]), relation))
    return tuple(echoes)
