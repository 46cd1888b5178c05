"""The content's own bars, and bars made of two of its halves: what a graft may follow anywhere in its form."""

from typing import NamedTuple

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import STEP, Bars
from melograft.engine.generation.tokens.chord_names import late_slots
from melograft.engine.music.notes import Ints

MOST_BARS, MOST_SPLICES = 96, 96


class Stock(NamedTuple):
    bars: Bars
    halves: Ints  # the content's bar that each half is from
    rows: Ints  # where each bar of the content is


def as_stock(content: Bars) -> Stock:
    rows = np.arange(len(content))
    return Stock(content, np.column_stack([rows, rows]), rows)


def stock_of(content: Bars) -> Stock:
    """Each different bar once, and the smoothest splices, after a silent bar that stands for all rests."""
    sung = content["pitch"].any(1)
    firsts = tokens.first_equals(content["pitch"], content["steps"])
    own = np.unique(firsts[sung])[:MOST_BARS]
    early, late = (index.ravel() for index in np.meshgrid(own, own, indexing="ij"))
    whole: Ints = np.column_stack([own, own])
    splices: Ints = np.column_stack([early, late])[_smoothest(content[own])]
    halves = np.vstack([whole, splices])

    starts, ends = content[halves[:, 0]], content[halves[:, 1]]
    bars = tokens.spliced(starts, ends, starts["split"])
    bars["chords"] = np.where(late_slots(bars), ends["chords"], bars["chords"])
    kept = np.unique(tokens.first_equals(bars["pitch"], bars["steps"]))
    has_notes = bars["pitch"][kept].any(1)
    kept = np.append(0, kept[has_notes])
    bars, halves = bars[kept], halves[kept]
    bars["pitch"][0] = 0
    stocked, rows = np.isin(firsts, own) & sung, 1 + np.searchsorted(own, firsts)
    return Stock(bars, halves, rows * stocked)


def _smoothest(bars: Bars) -> Ints:
    """Among all pairs of these bars, those whose halves meet most nearly as one of the two bars' own halves did."""
    first, second = bars.copy(), bars.copy()
    first["pitch"] *= bars["split"][:, None] > STEP
    second["pitch"] *= bars["split"][:, None] <= STEP
    leaves, enters = tokens.pitch_at(first, tokens.last_step(first)), tokens.pitch_at(second, tokens.first_step(second))
    both = np.outer(leaves > 0, enters > 0)
    move = abs(leaves[:, None] - enters) * both
    leaving, entering = abs(leaves[:, None] - leaves), abs(enters[:, None] - enters)
    roughness = move.clip(2) + 0.5 * leaving.clip(max=entering)
    possible = bars["steps"][:, None] == bars["steps"]
    possible &= move <= 5
    np.fill_diagonal(possible, False)
    order = np.argsort(roughness, axis=None, kind="stable")
    allowed = possible.ravel()[order]
    smoothest: Ints = order[allowed]
    return smoothest[:MOST_SPLICES]
