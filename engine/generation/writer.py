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
from melograft.engine.music.notes import Ints

DRAWS = (16, 0)  # decoded for each bar, in each pass
SHORTLIST, CONTENDING = 8, 0.2  # only this many, this near the best, are worth the decoder's opinion
CHANCE = 0.01


class Writer:
    def __init__(self, commission: Commission, rng: np.random.Generator) -> None:
        self.commission, self.rng = commission, rng
        self.draft = Draft(commission.first_draft.copy(), Heard.of(commission.vae, commission.first_draft))
        self.proposer = Proposer(commission, self.draft, rng)
        self.ranking = Ranking(commission, self.draft)
        self.context, self.remembered = Context(), 0

    def write(self, passes: tuple[int, ...] = DRAWS) -> Bars:
        outline, limits = self.commission.outline, self.commission.limits
        firsts = np.flatnonzero(outline.sung & (outline.repeats == np.arange(len(outline.sung)))).tolist()
        for draws in passes:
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
        best = np.argsort(-merits)[:SHORTLIST]
        best = best[merits[best] > merits[best[0]] - CONTENDING]
        if len(best) > 1:
            best = best[
                (merits[best] - self.ranking.surprises(bar, shaped[best], self.context_at(bar))).argmax(keepdims=True)
            ]
        return shaped[best], heard[best]

    def context_at(self, bar: int) -> Context:
        self.context = self.context.after(self.commission.vae.decoder, self.draft.bars[self.remembered : bar])
        self.remembered = bar
        return self.context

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
