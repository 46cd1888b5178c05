"""What might stand in a bar, drawn from the reference's attention: decoded afresh, or spliced from halves."""

import numpy as np
import torch

from melograft.engine.generation.search.draft import INVENTED, Draft, Plan, content_bars
from melograft.engine.generation.search.shaping import bent, breathing, ended, flowing
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import PAUSE, STEP, Bars, Breath
from melograft.engine.generation.vae.attention import HEAD_OF_ASPECT
from melograft.engine.generation.vae.decoder import EXACT, FREE, level_of
from melograft.engine.generation.vae.encoder import Aspect
from melograft.engine.generation.vae.sampler import Context, Sampler
from melograft.engine.music.grid import BEAT
from melograft.engine.music.notes import Floats, Ints

_SAME = 0.97  # kinship from which a head is taken over exactly
_CONTENT_BARS, _HALF_DONORS, _SEQUENCES = 12, 5, 12


class Proposer:
    def __init__(self, plan: Plan, draft: Draft, rng: np.random.Generator) -> None:
        self.plan, self.draft, self.rng = plan, draft, rng
        material = plan.material
        low, high = material.compass
        pitches = (
            material.pitches & (np.arange(len(material.pitches)) >= low) & (np.arange(len(material.pitches)) <= high)
        )
        self.sampler = Sampler(plan.vae.decoder, rng, 0.9, material.places, pitches)

    def attended(self, bar: int, count: int) -> Ints:
        """Draws from the attention: the bar that each half and aspect points at, (count, 2, 3)."""
        attention = self.plan.attention.of_bar(bar)
        noise = torch.as_tensor(self.rng.standard_normal((count, *attention.mu.shape[1:]), np.float32))
        weights = attention.weights(noise.to(attention.mu.device)).cpu().numpy()
        # One draw serves the whole bar, so that halves which are both in doubt tend to go the same way.
        chosen = (weights.cumsum(1) < 0.999 * self.rng.random((count, 1, 1, 1))).sum(1)
        return np.asarray(attention.choices[0].cpu().numpy()[chosen][..., HEAD_OF_ASPECT])

    def decoded(self, bar: int, context: Context, count: int) -> Bars:
        """Equation 5: each head comes from an earlier bar of the take, as closely as in the form, or the content."""
        plan, draft = self.plan, self.draft
        outline, decoder, start = plan.outline, plan.vae.decoder, plan.first_draft[bar]
        pointers = self.attended(bar, count)
        inherits = pointers != bar
        half, aspect = np.ogrid[:2, : len(Aspect)]
        kinship = np.where(inherits, outline.heads[bar, pointers, half, aspect], self._own_kinship(bar, count))
        # A tune can be followed exactly only in its own rhythm.
        mismatched = (pointers != pointers[..., :1]) | (kinship[..., :1] < _SAME)
        kinship = np.where(mismatched, np.minimum(kinship, 0.85), kinship)
        levels = level_of(torch.as_tensor(kinship)).numpy()
        levels = np.where(kinship >= _SAME, EXACT, np.where(kinship <= 0, FREE, levels))
        own = plan.material.codes.values[int(start["source"])]
        codes = torch.where(decoder.tensor(inherits)[..., None] > 0, draft.codes.values[pointers, half, aspect], own)

        settings = np.repeat(start, count)
        tune_from = pointers[:, 0, Aspect.PITCH]
        settings["inherited"] = (tune_from != bar) & (kinship[:, 0].mean(1) > 0.5)
        invented = kinship[..., Aspect.CONTOUR :].mean((1, 2)) < 0.3
        settings["source"] = np.where(settings["inherited"], tune_from, np.where(invented, INVENTED, start["source"]))
        if not plan.given_chords[bar]:
            travels = settings["inherited"] & (kinship[:, 0, Aspect.PITCH] > 0.6) & ~plan.given_chords[tune_from]
            travels &= draft.bars["steps"][tune_from] == start["steps"]
            for field in ("backing", "chords"):
                settings[field][travels] = draft.bars[field][tune_from[travels]]
        settings["breath"] = self._breath(bar) * (levels < EXACT).any((1, 2))
        components = decoder.components(codes, decoder.tensor(levels))
        return self.sampler.sample(settings, components, context, plan.limits[bar])

    def spliced(self, bar: int, to_content: Floats) -> Bars:
        """Bars that need no decoding: the content's, and the start of one bar joined to the rest of another."""
        plan, bars = self.plan, self.draft.bars
        outline, start = plan.outline, plan.first_draft[bar]
        pointed = np.unique(self.attended(bar, 6))
        others = np.flatnonzero(outline.is_new)
        closest = others[np.argsort(-outline.kinship[bar, others])[:3]]
        relatives = np.setdiff1d(np.union1d(pointed, closest), np.flatnonzero(outline.repeats == bar))
        inherited = bars[relatives]
        earlier = relatives < bar  # what comes from a later bar is credited to the content, as that bar's own was
        inherited["source"] = np.where(
            earlier, relatives, np.where(inherited["inherited"], inherited["backing"], inherited["source"])
        )
        inherited["inherited"] = earlier

        content = self._content_near(bar, to_content)
        donors = self._in_metre(np.concatenate([bars[[bar]], inherited, content[:_HALF_DONORS]]), start)
        early, late = np.repeat(donors, len(donors)), np.tile(donors, len(donors))
        beats = BEAT * self.rng.integers(1, max(start["steps"] // BEAT, 2), len(early))
        cuts = np.where(self.rng.random(len(early)) < 0.6, early["split"], beats)
        proposals = [self._in_metre(content, start), tokens.spliced(early, late, cuts)]
        proposals.append(self._sequences(bar, donors))
        if plan.limits[bar].line is not None:
            proposals.append(self._retimed(bars[bar]))
        return np.concatenate(proposals)

    def reshaped(self, bar: int, proposals: Bars) -> Bars:
        """These bars with the breath, cadence or upbeat that their place calls for."""
        plan, following = self.plan, self.draft.bars[bar + 1 : bar + 2]
        if bar == plan.ending:
            return ended(proposals, plan.given_chords[bar])
        shapes = [proposals]
        if self._breath(bar) >= Breath.PAUSES:
            shapes.append(breathing(proposals, plan.outline.closes[bar]))
        elif self._breath(bar) == Breath.FLOWS:
            shapes.append(flowing(proposals, int(tokens.first_step(following).sum()), self.rng))
        if plan.given_chords[bar]:
            shapes.append(bent(proposals))
        pickups = plan.material.pickups
        ends, awaited = pickups.ends(proposals), pickups.awaited(following).any(0)
        if (orphaned := ends.any(1) & ~(ends & awaited).any(1)).any():
            cut = proposals[orphaned]
            cut["pitch"] *= pickups.starts[ends[orphaned].argmax(1), None] > STEP
            shapes.append(cut)
        if awaited.any():
            pickup, plain = awaited.argmax(), np.concatenate(shapes)
            shapes.append(tokens.spliced(plain, pickups.before[[pickup]], np.full(len(plain), pickups.starts[pickup])))
        return np.concatenate(shapes)

    def _breath(self, bar: int) -> Breath:
        outline = self.plan.outline
        if outline.closes[bar] or bar == self.plan.ending:
            return Breath.CLOSES
        if bar == outline.last:
            return Breath.PAUSES
        return (
            Breath.ANY if np.isnan(outline.gaps[bar]) else Breath.PAUSES if outline.gaps[bar] >= PAUSE else Breath.FLOWS
        )

    def _own_kinship(self, bar: int, count: int) -> Floats:
        """How closely each draw follows the content where it inherits nothing. The first draw is the plainest."""
        closeness = self.plan.closeness[bar]
        stray = self.rng.normal(0, 0.35, (count, 1, 1)) + self.rng.normal(0, 0.2, (count, 2, 2))[..., HEAD_OF_ASPECT]
        stray[0] = 0
        kinship = np.minimum(closeness + stray + (0.2 * (1 - closeness), 0, 0), 1)
        return np.asarray(np.where(kinship < 0.25, 0, kinship))

    def _content_near(self, bar: int, to_content: Floats) -> Bars:
        """Bars of the content, first those that would carry on from the bar before or lead to the bar after."""
        plan = self.plan
        own = int(plan.first_draft["source"][bar])
        if plan.in_place:
            return content_bars(plan.material, np.array([own]))
        promise = np.asarray(self.rng.uniform(0, 0.5, len(plan.material.bars)))
        if bar > 0:
            promise[1:] += to_content[bar - 1, :-1]
        if bar + 1 < len(to_content):
            promise[:-1] += to_content[bar + 1, 1:]
        promise[own] = np.inf
        order = np.argsort(-promise)
        order = order[plan.material.transcript.sung[order]][: 3 * _CONTENT_BARS]
        distinct = np.unique(tokens.first_equals(plan.material.bars["pitch"][order]))
        return content_bars(plan.material, order[distinct[:_CONTENT_BARS]])

    def _sequences(self, bar: int, donors: Bars) -> Bars:
        """The same shapes on other steps of the scale, each over the chords of some donor."""
        moved = donors[self.rng.integers(len(donors), size=_SEQUENCES)]
        backing = self.rng.choice(donors["backing"], _SEQUENCES)
        steps = self.rng.choice([-2, -1, 1, 2], _SEQUENCES)
        precedent, asked = self.plan.outline.sequences.get(bar, (bar, 0))
        if asked and len(precedents := self._in_metre(self.draft.bars[[precedent] * len(donors)], donors[0])):
            precedents["source"], precedents["inherited"] = precedent, True
            moved, backing = np.append(moved, precedents), np.append(backing, donors["backing"])
            steps = np.append(steps, [asked] * len(donors))
        moved["pitch"], moved["backing"] = tokens.stepped(moved["pitch"], steps[:, None]), backing
        low, high = self.plan.material.compass
        singable = (moved["pitch"] == 0) | (moved["pitch"] >= low - 2) & (moved["pitch"] <= high + 2)
        return np.asarray(moved[singable.all(1)])

    def _retimed(self, bar: Bars) -> Bars:
        """The bar with one note early or late by an eighth or a beat, for each of its notes."""
        sizes = np.array([-1, 1])[:, None] * (4 if bar["compound"] else 6, BEAT)
        was, shift = (x.ravel() for x in np.meshgrid(np.flatnonzero(bar["pitch"]), sizes))
        inside = (was + shift >= 0) & (was + shift < bar["steps"])
        was, now = was[inside], (was + shift)[inside]
        bars, row = np.repeat(bar, len(was)), np.arange(len(was))
        bars["pitch"][row, now], bars["pitch"][row, was], bars["length"] = bar["pitch"][was], 0, tokens.LEGATO
        return np.asarray(bars)

    @staticmethod
    def _in_metre(bars: Bars, precedent: Bars) -> Bars:
        return np.asarray(bars[(bars["steps"] == precedent["steps"]) & (bars["compound"] == precedent["compound"])])
