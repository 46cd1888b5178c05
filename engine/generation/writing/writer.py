"""Write a plan's takes side by side, from left to right."""

from collections.abc import Iterator, Sequence
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np
import torch

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.plan.outline import KINSHIP
from melograft.engine.generation.plan.plan import ANY, NONE, Plan
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.chord_names import chord_names, late_slots
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.vae.attention import Level
from melograft.engine.generation.vae.drafts import Drafts, codes_of, read
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.vae.sampling import Request, Sampler
from melograft.engine.generation.writing.following import Following
from melograft.engine.generation.writing.layout import Layout
from melograft.engine.generation.writing.sketch import Coded, Options, Sketch
from melograft.engine.generation.writing.steering import Steering, plan_cues
from melograft.engine.generation.writing.weights import WEIGHTS, Weights
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.weights import one_thread

INVENTED_DRAWS, DRAWS, MOST_DRAWS = 2, 5, 20  # for each bar of each take
SHORT_BARS = 10
NEW_RHYTHM_BELOW = 0.5  # closeness
_BARRED = 1e5
SIDE_BY_SIDE, TRIES = 4, 6


class Written(NamedTuple):
    bars: Bars
    to_content: Floats  # each bar's kinship to each of the content's
    to_take: Floats
    form_match: float


def write(vae: Vae, plan: Plan, seeds: range, **settings: Any) -> Iterator[tuple[int, np.random.Generator, Written]]:
    """Each seed with its generator and what it wrote."""

    @one_thread()
    @torch.inference_mode()
    def written(*rngs: np.random.Generator) -> list[Written]:
        return Writer(vae, plan, rngs, **settings).write()

    for batch in batched(seeds, SIDE_BY_SIDE, strict=False):
        rngs = [np.random.default_rng(seed % 2**64) for seed in batch]
        for seed, rng, first in zip(batch, rngs, written(*rngs), strict=True):
            tries = chain([first], (written(rng)[0] for _ in range(TRIES)))
            take = next((take for take in tries if plan.quotes.isdisjoint(runs(take.bars))), None)
            if take is None:
                raise ImpossibleLimits("Every take quoted the reference, whose tune is too like the content's.")
            yield seed, rng, take


class _Offer(NamedTuple):
    """What stands for one bar of each take."""

    bars: Bars
    options: Options
    handicaps: Floats


class Writer:
    def __init__(
        self,
        vae: Vae,
        plan: Plan,
        rngs: Sequence[np.random.Generator],
        weights: Weights = WEIGHTS,
        draws: int = MOST_DRAWS,
    ) -> None:
        """With one draw nothing is ranked: the network's bar is taken as it comes."""
        self.plan, self.rngs, self.weights, self.draws = plan, rngs, weights, draws
        cues, content = plan_cues(plan), read(vae, plan.content[None])
        if plan.blend:
            content = content._replace(codes=content.codes.lerp(codes_of(vae, plan.blend[0][None]), plan.blend[1]))
        self.drafts = Drafts(vae, plan.bars, cues, len(rngs))
        self.sampler = Sampler(self.drafts, content, rngs)
        self.steering = Steering(plan, self.drafts, cues, rngs)
        self.sketch = Sketch(vae, plan, Coded(content.codes, content.counts), weights, rngs)
        self.following = Following(plan, self.sketch, rngs)
        self.layout = Layout(self.sketch, self.steering, rngs) if self.sketch.roams else None
        self.notes_known, self.chords_known = plan.settled.copy(), plan.keeps_chords.copy()

    def write(self) -> list[Written]:
        sketch, offers = self.sketch, {}
        for bar in self.plan.places:
            offers[bar] = self._offer(bar)
            self._keep_best(bar, offers[bar])
        if self.layout and self.draws > 1:  # a last look, now that the bars on both sides are written
            for bar, offer in offers.items():
                options = offer.options._replace(to_take=sketch.kinship(sketch.take_codes, offer.options.coded))
                self._keep_best(bar, offer._replace(options=options))
        to_take, to_content = (
            sketch.kinship(sketch.take_codes, sketch.take_codes),
            sketch.to_stock[:, :, sketch.stock.rows],
        )
        takes = zip(self.drafts.bars, to_content[..., 0], to_take[..., 0], strict=True)
        # The last digits of a product of matrices depend on how many takes are in it.
        return [Written(*take, round(self._form_match(take[2]), 3)) for take in takes]

    def _offer(self, bar: int) -> _Offer:
        plan, takes = self.plan, np.arange(len(self.rngs))
        source, settled, limits = int(plan.sources[bar]), plan.settled[bar], plan.limits[bar]
        invents = source == NONE and not plan.shapes[bar, :3].any() and plan.outline.bars_left[bar] > 0
        # Each bar weighs more in a short form, where there is also time to spare; and an ending has most to meet.
        hard = source == ANY and (plan.outline.sung.sum() <= SHORT_BARS or not limits.closing.all())
        draws = min(INVENTED_DRAWS if invents else MOST_DRAWS if hard else DRAWS, self.draws)
        sources = np.full((len(takes), draws, 2), max(source, 0))
        unchanged = plan.content[sources[:, :1, 0]]
        if self.layout and source == ANY and not settled:
            halves, unchanged = self.layout.best(bar, (draws + 1) // 2)
            sources = halves[:, np.arange(draws) // 2]
        cues, echo = self.steering.cues(bar), self.following.echo(bar, draws)
        content = self.following.content(bar, sources, echo)
        known = bool(plan.keeps_chords[bar]), self.notes_known, self.chords_known, self.sketch.must_differ[bar]
        request = Request(
            bar, cues, limits, self.steering.leanings(bar), content, echo, self.following.kinships(bar), *known
        )
        bars, echo = self.sampler.draw(request)
        if not plan.keeps_chords[bar] and plan.old_chords is None:
            bars = _with_chords_of(bars, self.drafts.bars[takes[:, None, None], echo.bars], echo.levels)
            bars = _with_chords_of(bars, plan.content[sources], content.levels)
        if self.draws > 1 and source != NONE and not (settled or plan.blend):  # the content's own bars stand too
            bars = np.hstack([bars, plan.in_place(bar, unchanged)])

        allowed = limits.admits(bars) & (bars["steps"] == plan.bars["steps"][bar])
        if not allowed.any(1).all():
            raise ImpossibleLimits(f"No notes for bar {bar + 1} can keep to both the locks and the range.")
        options = self.sketch.options(bars)
        luck = np.array([rng.gumbel(size=bars.shape[1]) for rng in self.rngs])
        handicaps = self.weights.shape * self.steering.misses(bar, cues, options.profiles) - self.weights.chance * luck
        handicaps[:, draws:] += self.weights.unchanged
        # Locks come first, then the ending, and then that a bar which is written again does change.
        stale = source >= 0 and plan.closeness[bar] < 1 and tokens.same_notes(bars, plan.content[source])
        if source >= 0 and plan.closeness[bar] < NEW_RHYTHM_BELOW:
            stale = stale + 0.1 * ((bars["pitch"] > 0) == (plan.content["pitch"][source] > 0)).all(-1)
        return _Offer(bars, options, handicaps + _BARRED * (~allowed + 0.1 * ~limits.closed(bars) + 0.01 * stale))

    def _keep_best(self, bar: int, offer: _Offer) -> None:
        plan, takes, places = self.plan, np.arange(len(self.rngs)), self.plan.places[bar]
        costs = self.sketch.costs(bar, offer.options) + offer.handicaps
        chosen = costs.argmin(1)
        for take in range(len(takes)) if plan.quotes else ():
            order = (index for index in np.argsort(costs[take]) if offer.handicaps[take, index] < _BARRED / 20)
            chosen[take] = next((i for i in order if not self._quotes(take, bar, offer.bars[take, i])), chosen[take])
        best = offer.bars[takes, chosen]
        if not plan.limits[bar].closing.all():  # the last note is held, unless it is locked
            best["length"][takes, tokens.last_step(best)] *= plan.limits[bar].needed[tokens.last_step(best)]
        self.sketch.put(bar, offer.options, chosen)
        codes = offer.options.coded.codes[takes.tolist(), chosen.tolist()]
        self.drafts.put(places, best, codes[:, None], plan.keeps_chords[places])
        self.notes_known[places] = self.chords_known[places] = True

    def _quotes(self, take: int, bar: int, written: Bars) -> bool:
        """Whether it would make a run of the reference's, alone or with the bars around it."""
        places = self.plan.places[bar]
        near = np.unique((places[:, None] + np.arange(-2, 3)).clip(0, len(self.notes_known) - 1))
        passage = self.drafts.bars[take, near]
        passage[np.isin(near, places)] = written
        return not self.plan.quotes.isdisjoint(runs(passage))

    def _form_match(self, kinship: Floats) -> float:
        """The correlation with the form's kinships; or for a typed form, how nearly its echoes are as stated."""
        if not self.sketch.form:
            echoes = self.following.echoes.values()
            misses = [abs(kinship[echo.bar, echo.source] - np.mean(KINSHIP[echo.relation][:2])) for echo in echoes]
            return float(1 - np.mean(misses or [0]))
        pairs = np.tril(np.outer(self.plan.outline.sung, self.plan.outline.sung), -1)
        ours, theirs = kinship[pairs], self.sketch.wanted[pairs, 0]
        if len(ours) < 2 or min(ours.std(), theirs.std()) < 0.02:
            return float(1 - np.abs(ours - theirs).sum() / max(len(ours), 1))
        return float(np.corrcoef(ours, theirs)[0, 1])


def _with_chords_of(bars: Bars, sources: Bars, levels: Ints) -> Bars:
    """Where a half has its source's chord by name, it takes all of that half's: a ninth, or a change on a beat."""
    same = np.diagonal(chord_names(sources), axis1=-2, axis2=-1) == chord_names(bars)
    same &= (levels[..., 0] >= Level.UNSTATED) & (sources["steps"] == bars["steps"][..., None])
    late = late_slots(bars)
    theirs = np.where(late, sources["chords"][..., 1, :], sources["chords"][..., 0, :])
    bars["chords"] = np.where(np.where(late, same[..., 1:], same[..., :1]) & (theirs > 0), theirs, bars["chords"])
    return bars
