"""Write a take's tune. Each pass goes left to right, and revisits every bar with both its neighbours in place."""

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.bars import Bars
from melograft.engine.generation.draft import Commission, Draft
from melograft.engine.generation.hearing import Heard
from melograft.engine.generation.proposals import Proposer
from melograft.engine.generation.quotes import runs
from melograft.engine.generation.ranking import Ranking
from melograft.engine.generation.sampler import Context
from melograft.engine.music.notes import Ints

DRAWS = (16, 0)  # bars decoded for each place, in each pass
SHORT_BARS = 10  # a take this short can afford its passes twice
SHORTLIST, CONTENDING = 12, 0.7  # only this many, this near the best, are worth the decoder's opinion
CHANCE = 0.01


class Writer:
    def __init__(self, commission: Commission, rng: np.random.Generator) -> None:
        self.commission, self.rng = commission, rng
        self.draft = Draft(commission.first_draft.copy(), Heard.of(commission.vae, commission.first_draft))
        self.proposer = Proposer(commission, self.draft, rng)
        self.ranking = Ranking(commission, self.draft)
        self.context, self.remembered = Context(), 0
        self.passes = DRAWS * (2 if commission.outline.sung.sum() <= SHORT_BARS else 1)

    def write(self) -> Bars:
        outline, limits = self.commission.outline, self.commission.limits
        firsts = np.flatnonzero(outline.sung & (outline.repeats == np.arange(len(outline.sung)))).tolist()
        for draws in self.passes:
            self.context, self.remembered = Context(), 0
            for bar in (bar for bar in firsts if not limits[bar].settled):
                places = np.flatnonzero(outline.repeats == bar)
                chosen, heard = self.choose(places, draws)
                self.draft.put(places, chosen, heard, self.commission.given_chords)
                self.ranking.put(places, heard)
        return self.draft.bars

    def choose(self, places: Ints, draws: int) -> tuple[Bars, Heard]:
        bar, proposer = int(places[0]), self.proposer
        proposals = proposer.spliced(bar, self.ranking.to_content)
        if draws:
            proposals = np.concatenate([proposals, proposer.decoded(bar, self.context_at(bar), draws)])
        shaped = self._allowed(bar, proposer.reshaped(bar, self._allowed(bar, proposals)))
        # Limits outrank an ending, and may be so tight that every proposal comes out silent.
        if not len(shaped):
            shaped = self._allowed(bar, np.concatenate([proposals, self._single_note(bar)]))
        if not len(shaped):
            raise ImpossibleLimits(f"No notes for bar {bar + 1} can keep to both the locks and the range.")
        heard = Heard.of(self.commission.vae, shaped)
        merits = self.ranking.merits(places, shaped, heard) + CHANCE * self.rng.gumbel(size=len(shaped))
        order = np.argsort(-merits)
        best = order[:SHORTLIST][merits[order[:SHORTLIST]] > merits.max() - CONTENDING]
        if len(best) > 1:
            best = best[np.argsort(self.ranking.surprises(bar, shaped[best], self.context_at(bar)) - merits[best])]
        unquoting = (index for index in (*best, *order) if not self._quotes(places, shaped[index]))
        chosen = np.array([next(unquoting, best[0])])
        return shaped[chosen], heard[chosen]

    def context_at(self, bar: int) -> Context:
        self.context = self.context.after(self.commission.vae.decoder, self.draft.bars[self.remembered : bar])
        self.remembered = bar
        return self.context

    def _quotes(self, places: Ints, proposal: Bars) -> bool:
        """Whether it would make a run of the reference's, alone or with the bars around it."""
        if not self.commission.quotes:
            return False
        near = np.unique((places[:, None] + np.arange(-2, 3)).clip(0, len(self.draft.bars) - 1))
        passage = self.draft.bars[near]
        passage[np.isin(near, places)] = proposal
        return not self.commission.quotes.isdisjoint(runs(passage))

    def _allowed(self, bar: int, proposals: Bars) -> Bars:
        """Those that keep to the bar's limits, once each, and over its chords if they are given."""
        proposals = self.commission.limits[bar].imposed(proposals)
        first_draft = self.commission.first_draft[bar]
        proposals["minor"] = first_draft["minor"]
        if self.commission.given_chords[bar]:
            proposals["chords"], proposals["home"] = first_draft["chords"], first_draft["home"]
        else:
            proposals["chords"] = self.commission.material.bars["chords"][proposals["home"]]
        return proposals[np.unique(tokens.first_equals(proposals["pitch"], proposals["chords"]))]

    def _single_note(self, bar: int) -> Bars:
        limits, bars = self.commission.limits[bar], self.draft.bars[[bar]]
        bars["pitch"] = 0
        bars["pitch"][0, limits.barred.argmin()] = np.clip(tokens.MIDDLE - 2, limits.lowest, limits.highest)
        return bars
