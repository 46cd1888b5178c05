"""A first sketch of a graft from the stock, so that each bar is written with some idea of the bars to come."""

from collections.abc import Sequence

import numpy as np

from melograft.engine.generation.plan.plan import ANY
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.writing.profiles import Profiles, profiles_of
from melograft.engine.generation.writing.sketch import Options, Sketch
from melograft.engine.generation.writing.steering import Steering
from melograft.engine.music.notes import Floats, Ints

SWEEPS = 3
_UNFIT = 1000


class Layout:
    def __init__(self, sketch: Sketch, steering: Steering, rngs: Sequence[np.random.Generator]) -> None:
        """Give each bar the one from the stock that suits it best, and again when the bars after it have theirs."""
        self.sketch, self.stock = sketch, sketch.stock
        plan, weights, stock = sketch.plan, sketch.weights, sketch.stock
        self.profiles: dict[int, Profiles] = {}
        self.handicaps: dict[int, Floats] = {}
        bars = [bar for bar in plan.places if not plan.settled[bar] and plan.sources[bar] == ANY]
        plain = profiles_of(stock.bars[None])
        for bar in bars:
            self.profiles[bar] = profiles_of(plan.in_place(bar, stock.bars[None])) if plan.keeps_chords[bar] else plain
            limits, luck = plan.limits[bar], np.array([rng.gumbel(size=len(stock.bars)) for rng in rngs])
            unfit = (stock.bars["steps"] != plan.bars["steps"][bar]) + 2 * (plain["notes"] == 0)
            costs = _UNFIT * unfit + weights.splice * (stock.halves[:, 0] != stock.halves[:, 1]) - weights.chance * luck
            costs += weights.cadence * ~(limits.admits(stock.bars) & limits.closed(stock.bars))
            if plan.roles is not None:
                costs += weights.role * plan.roles[bar, stock.halves].mean(1)
            if plan.shapes[bar, :3].any():
                costs += weights.shape * steering.misses(bar, steering.cues(bar), plain)
            self.handicaps[bar] = costs
        for bar in bars * SWEEPS:
            sketch.put(bar, self._options(bar), self._costs(bar).argmin(1), min(plan.pull, 1) ** weights.doubt)

    def best(self, bar: int, count: int) -> tuple[Ints, Bars]:
        """For each take as it now stands, the content's halves that suit the bar best, and the bars that they make."""
        costs = self._costs(bar)
        order = np.argsort(costs, 1)[:, np.arange(count) % max(int((costs[0] < _UNFIT / 2).sum()), 1)]
        return self.stock.halves[order], self.stock.bars[order]

    def _options(self, bar: int) -> Options:
        sketch = self.sketch
        return Options(self.profiles[bar], sketch.stock_codes, sketch.to_stock, sketch.among_stock)

    def _costs(self, bar: int) -> Floats:
        return self.sketch.costs(bar, self._options(bar)) + self.handicaps[bar]
