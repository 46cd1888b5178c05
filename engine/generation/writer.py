"""Write a take's tune. Each pass goes left to right, and revisits every bar with both its neighbours in place."""

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.bars import Bars
from melograft.engine.generation.draft import Commission, Draft
from melograft.engine.generation.hearing import Heard
from melograft.engine.generation.proposals import Proposer
from melograft.engine.generation.ranking import Ranking
from melograft.engine.generation.sampler import Context
from melograft.engine.music.notes import Floats, Ints

DRAWS = (16, 0)  # decoded for each bar, in each pass
SHORTLIST, CHANCE = 6, 0.02


class Writer:
    def __init__(self, commission: Commission, rng: np.random.Generator) -> None:
        self.commission, self.rng = commission, rng
        self.draft = Draft(commission.first_draft.copy(), Heard.of(commission.vae, commission.first_draft))
        self.proposer = Proposer(commission, self.draft, rng)
        self.ranking = Ranking(commission, self.draft)

    def write(self, passes: tuple[int, ...] = DRAWS) -> Bars:
        outline, limits = self.commission.outline, self.commission.limits
        firsts = np.flatnonzero(outline.sung & (outline.repeats == np.arange(len(outline.sung)))).tolist()
        for draws in passes:
            context, remembered = Context(), 0
            for bar in (bar for bar in firsts if not limits[bar].settled):
                context, remembered = context.after(self.commission.vae.decoder, self.draft.bars[remembered:bar]), bar
                places = np.flatnonzero(outline.repeats == bar)
                chosen, heard = self.choose(places, context, draws)
                self.draft.put(places, chosen, heard, self.commission.given_chords)
                self.ranking.put(places, heard)
        return self.draft.bars

    def choose(self, places: Ints, context: Context, draws: int) -> tuple[Bars, Heard]:
        bar, proposer = int(places[0]), self.proposer
        proposals = proposer.spliced(bar, self.ranking.to_content)
        if draws:
            proposals = np.concatenate([proposals, proposer.decoded(bar, context, draws)])
        allowed = self._allowed(bar, proposals)
        if not len(allowed):
            allowed = self._allowed(bar, self._single_note(bar))
        if not len(allowed):
            raise ImpossibleLimits(f"No notes for bar {bar + 1} can keep to both the locks and the range.")
        shortlist, *_ = self._best(places, allowed)
        reshaped = self._allowed(bar, proposer.reshaped(bar, shortlist))
        shortlist, heard, merits = self._best(places, reshaped if len(reshaped) else shortlist)
        merits = merits - self.ranking.surprises(bar, shortlist, context) + CHANCE * self.rng.gumbel(size=len(merits))
        best = merits.argmax(keepdims=True)
        return shortlist[best], heard[best]

    def _best(self, places: Ints, proposals: Bars) -> tuple[Bars, Heard, Floats]:
        heard = Heard.of(self.commission.vae, proposals)
        merits = self.ranking.merits(places, proposals, heard)
        best = np.argsort(-merits)[:SHORTLIST]
        return proposals[best], heard[best], merits[best]

    def _allowed(self, bar: int, proposals: Bars) -> Bars:
        """Those that keep to the bar's limits, once each, and over its chords if they are given."""
        proposals = self.commission.limits[bar].imposed(proposals)
        if self.commission.given_chords[bar]:
            for field in ("chords", "minor", "home"):
                proposals[field] = self.commission.first_draft[field][bar]
        else:
            proposals["chords"] = self.commission.material.bars["chords"][proposals["home"]]
        return proposals[np.unique(tokens.first_equals(proposals["pitch"], proposals["chords"]))]

    def _single_note(self, bar: int) -> Bars:
        """A last resort, for limits so tight that every proposal came out silent."""
        limits, bars = self.commission.limits[bar], self.draft.bars[[bar]]
        bars["pitch"] = 0
        bars["pitch"][0, limits.barred.argmin()] = np.clip(tokens.MIDDLE - 2, limits.lowest, limits.highest)
        return bars
