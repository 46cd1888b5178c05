"""Write a take's tune, left to right. A last look then chooses again for each bar, with both neighbours in place."""

from typing import NamedTuple

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.search.draft import Draft, Plan
from melograft.engine.generation.search.proposals import Proposer
from melograft.engine.generation.search.ranking import Ranking
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.vae.codes import Codes
from melograft.engine.generation.vae.sampler import Context
from melograft.engine.music.notes import Floats, Ints

SHORTLIST, CHANCE = 12, 0.01
# How many bars are decoded for each place in each round of proposals. A short take can afford three rounds.
DRAWS, SHORT_DRAWS, SHORT_BARS = (14,), (14, 0, 14), 10


class Shortlist(NamedTuple):
    bars: Bars
    codes: Codes
    handicaps: Floats  # each one's surprise, and its luck


class Writer:
    def __init__(self, plan: Plan, rng: np.random.Generator) -> None:
        self.plan, self.rng = plan, rng
        self.draft = Draft(plan.first_draft.copy(), Codes.of(plan.vae, plan.first_draft))
        self.proposer = Proposer(plan, self.draft, rng)
        self.ranking = Ranking(plan, self.draft)
        self.context, self.remembered = Context(), 0
        outline = plan.outline
        firsts = np.flatnonzero(outline.is_new).tolist()
        # Each bar that is to be written, with its repeats.
        self.places = {bar: np.flatnonzero(outline.repeats == bar) for bar in firsts if not plan.limits[bar].settled}

    def write(self) -> Bars:
        shortlists: dict[int, Shortlist] = {}
        for draws in SHORT_DRAWS if self.plan.outline.sung.sum() <= SHORT_BARS else DRAWS:
            self.context, self.remembered = Context(), 0
            for bar in self.places:
                shortlists[bar], merits = self._shortlist(bar, draws)
                self._keep_best(bar, shortlists[bar], merits)
        for bar, shortlist in shortlists.items():
            self._keep_best(bar, shortlist, self.ranking.merits(self.places[bar], shortlist.bars, shortlist.codes))
        return self.draft.bars

    def put(self, bar: int, written: Bars, codes: Codes) -> None:
        self.draft.put(self.places[bar], written, codes, self.plan.given_chords)
        self.ranking.put(self.places[bar], codes)

    def _shortlist(self, bar: int, draws: int) -> tuple[Shortlist, Floats]:
        """The proposals that are worth the decoder's opinion, and their merits without it."""
        proposer, context = self.proposer, self.context_at(bar)
        proposals = proposer.spliced(bar, self.ranking.to_content)
        if draws:
            proposals = np.append(proposals, proposer.decoded(bar, context, draws))
        shaped = self._allowed(bar, proposer.reshaped(bar, self._allowed(bar, proposals)))
        # Limits outrank an ending, and may be so tight that every proposal comes out silent.
        if not len(shaped):
            shaped = self._allowed(bar, np.concatenate([proposals, self._single_note(bar)]))
        if not len(shaped):
            raise ImpossibleLimits(f"No notes for bar {bar + 1} can keep to both the locks and the range.")
        codes = Codes.of(self.plan.vae, shaped)
        merits = self.ranking.merits(self.places[bar], shaped, codes)
        order = np.argsort(-merits)
        best = np.union1d(order[:SHORTLIST], self._first_unquoting(bar, shaped, order))
        handicaps = self.ranking.surprises(bar, shaped[best], context) - CHANCE * self.rng.gumbel(size=len(best))
        return Shortlist(shaped[best], codes[best], handicaps), merits[best]

    def _keep_best(self, bar: int, shortlist: Shortlist, merits: Floats) -> None:
        order = np.argsort(shortlist.handicaps - merits)
        best = np.array([self._first_unquoting(bar, shortlist.bars, order)])
        self.put(bar, shortlist.bars[best], shortlist.codes[best])

    def context_at(self, bar: int) -> Context:
        self.context = self.context.after(self.plan.vae.decoder, self.draft.bars[self.remembered : bar])
        self.remembered = bar
        return self.context

    def _first_unquoting(self, bar: int, proposals: Bars, order: Ints) -> int:
        """Or the very first, if they all quote."""
        return int(next((index for index in order if not self._quotes(bar, proposals[index])), order[0]))

    def _quotes(self, bar: int, proposal: Bars) -> bool:
        """Whether it would make a run of the reference's, alone or with the bars around it."""
        if not self.plan.quotes:
            return False
        places = self.places[bar]
        near = np.unique((places[:, None] + np.arange(-2, 3)).clip(0, len(self.draft.bars) - 1))
        passage = self.draft.bars[near]
        passage[np.isin(near, places)] = proposal
        return not self.plan.quotes.isdisjoint(runs(passage))

    def _allowed(self, bar: int, proposals: Bars) -> Bars:
        """Those that keep to the bar's limits, once each, and over its chords if they are given."""
        proposals = self.plan.limits[bar].imposed(proposals)
        first_draft = self.plan.first_draft[bar]
        proposals["minor"] = first_draft["minor"]
        if self.plan.given_chords[bar]:
            proposals["chords"], proposals["backing"] = first_draft["chords"], first_draft["backing"]
        else:
            proposals["chords"] = self.plan.material.bars["chords"][proposals["backing"]]
        return proposals[np.unique(tokens.first_equals(proposals["pitch"], proposals["chords"]))]

    def _single_note(self, bar: int) -> Bars:
        limits, bars = self.plan.limits[bar], self.draft.bars[[bar]]
        bars["pitch"] = 0
        bars["pitch"][0, limits.barred.argmin()] = np.clip(tokens.MIDDLE - 2, limits.lowest, limits.highest)
        return bars
