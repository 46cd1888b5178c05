"""Each take as it stands, and what a bar would cost there. Bars still to be written hold what they are likely to be.

Form and closeness are kinships between the encoder's codes. Arrays are shaped (takes, bars or options, ...).
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from melograft.engine.generation.plan.outline import phrase_numbers
from melograft.engine.generation.plan.plan import ANY, NONE, Plan
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import PAUSE, Bars
from melograft.engine.generation.tokens.cues import WIDEST_STEP
from melograft.engine.generation.vae.drafts import codes_of
from melograft.engine.generation.vae.encoder import FIGURES, whole_bars
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.writing.form_match import FormMatch
from melograft.engine.generation.writing.profiles import WIDEST_LEAP, Profiles, profiles_of
from melograft.engine.generation.writing.stock import as_stock, stock_of
from melograft.engine.generation.writing.weights import Weights
from melograft.engine.music.form import Relation
from melograft.engine.music.notes import Floats, Ints

SAME, VARIANT = 0.995, 0.65
_USUAL_CLASH = 0.27  # the share of a real tune that lies outside its chords
_EARLY, _LATE = slice(None, -1), slice(1, None)
_MOST_PLACES = 3  # of a bar that is repeated, whose neighbours are looked at


class Coded(NamedTuple):
    codes: Tensor
    counts: Tensor


class Options(NamedTuple):
    profiles: Profiles
    coded: Coded
    to_take: Floats  # (takes, bars, options, 2): kinship half by half, and by figures
    to_stock: Floats  # (takes, options, stock, 2)


def pausing(gaps: Floats) -> Floats:
    """How much of a pause each wait is, from 0 to 1."""
    shares: Floats = 0.7 * (gaps >= PAUSE) + 0.3 * gaps.clip(max=1)
    return shares


def _paired(kinships: Tensor, these: Tensor, those: Tensor) -> Floats:
    return torch.stack([whole_bars(kinships, these, those), kinships[..., FIGURES, :].mean(-1)], -1).cpu().numpy()


class Sketch:
    def __init__(
        self, vae: Vae, plan: Plan, content: Coded, weights: Weights, rngs: Sequence[np.random.Generator]
    ) -> None:
        self.vae, self.plan, self.weights = vae, plan, weights
        outline, takes = plan.outline, len(rngs)
        # Bars are compared with the stock where any of it may be followed, and else with the content as it is.
        self.roams = bool((plan.sources == ANY).any())
        self.stock = stock_of(plan.content) if self.roams else as_stock(plan.content)
        self.stock_codes = self.coded(self.stock.bars[None]) if self.roams else content
        start = self.coded(plan.bars[None])
        self.take_codes = Coded(*(x.repeat_interleave(takes, 0) for x in start))
        self.to_stock = self.kinship(start, self.stock_codes).repeat(takes, 0)
        followed = tokens.with_notes(plan.bars, plan.content[plan.sources.clip(0)])
        self.profiles = profiles_of(np.where(plan.settled | (plan.sources < 0), plan.bars, followed)[None]).repeat(
            takes, 0
        )
        self.present = plan.settled & outline.sung
        powers = np.exp(plan.spread * np.array([rng.uniform(-1, 1, len(plan.bars)) for rng in rngs]))
        self.closeness = (1 - (1 - plan.closeness) ** powers) * (1 - 0.3 * np.abs(plan.shapes[:, :3]).max(1))

        habits = profiles_of(plan.content[plan.content["pitch"].any(1)])
        self.stays = habits["stays"].sum() / max((habits["notes"] - 1).sum(), 1)
        self.clash = float(habits["clash"].mean())
        self.form: FormMatch | None = None
        if outline.kinships is None:
            letters = np.array([phrase.letter for phrase in outline.form.phrases])[phrase_numbers(outline.form)]
            self.must_differ = letters[:, None] != letters
            for echo in outline.form.echoes:
                self.must_differ[echo.bar, echo.source] = echo.relation != Relation.REPEAT
            return
        counts = vae.tensor(outline.counts[None])
        self.wanted = _paired(vae.tensor(outline.kinships[None]), counts, counts)[0]
        pairs = np.outer(outline.sung, outline.sung) & ~np.eye(len(plan.bars), dtype=bool)
        self.must_differ = pairs & (outline.repeats[:, None] != outline.repeats) & (self.wanted[..., 0] < SAME)
        self.stretch = self._stretch()
        # A bar that is asked to change must not be held back by a locked bar that it repeats.
        self.held_back = np.outer(~plan.settled & (plan.sources >= 0), plan.settled) & (self.wanted[..., 0] > VARIANT)
        self.form = FormMatch(1 - (1 - self.wanted) * self.stretch, pairs & ~self.held_back & ~self.held_back.T, takes)
        among = self.kinship(start, start).repeat(takes, 0)
        for bar in np.flatnonzero(self.present):
            self.form.put(bar[None], among[:, bar], 1)

    def coded(self, bars: Bars) -> Coded:
        return Coded(codes_of(self.vae, bars), self.vae.tensor(tokens.note_counts(bars)))

    def kinship(self, these: Coded, those: Coded) -> Floats:
        return _paired(self.vae.encoder.kinships(these.codes, those.codes), these.counts, those.counts)

    def options(self, bars: Bars) -> Options:
        coded = self.coded(bars)
        return Options(
            profiles_of(bars), coded, self.kinship(self.take_codes, coded), self.kinship(coded, self.stock_codes)
        )

    @cached_property
    def among_stock(self) -> Floats:
        return self.kinship(self.stock_codes, self.stock_codes)

    def put(self, bar: int, options: Options, chosen: Ints, trust: float = 1) -> None:
        places, takes = self.plan.places[bar], np.arange(len(chosen))
        if self.form:
            self.form.put(places, options.to_take[takes, :, chosen], trust)
        offered: list[Any] = [options.profiles, options.to_stock, *options.coded]
        wholes: list[Any] = [self.profiles, self.to_stock, *self.take_codes]
        for whole, part in zip(wholes, offered, strict=True):
            whole[:, places] = part[takes % len(part), chosen][:, None]
        self.present[places] = True

    def _stretch(self) -> float:
        """Some tunes' bars are all more alike than others', so a form's distances are put on the content's scale."""
        own = np.unique(self.stock.rows[self.stock.rows > 0])
        if not (self.roams and self.must_differ.any() and len(own) > 2):
            return 1
        usual = self.among_stock[0, own[:, None], own, 0][~np.eye(len(own), dtype=bool)].mean()
        ratio = (1 - usual) / (1 - self.wanted[self.must_differ, 0].mean())
        return float(self.weights.contrast * np.clip(ratio, 0.7, 1.2))

    def costs(self, bar: int, options: Options) -> Floats:
        plan, weights, profiles = self.plan, self.weights, options.profiles
        repeated = options.to_take[..., 0][:, self.present & self.must_differ[bar]] > SAME
        costs = weights.false_repeat * repeated.any(1) + weights.leap * profiles["leaps"]
        if not self.form and bar > 1:  # a third bar running is stuck
            costs += weights.false_repeat * (options.to_take[:, bar - 2 : bar, :, 0] > SAME).all(1)
        if self.form:
            match = self.form.given(plan.places[bar], options.to_take) @ [weights.form, weights.figures]
            costs = costs - match * plan.outline.sung.sum() / len(plan.places[bar])
        if plan.sources[bar] != NONE:
            costs += weights.stays * np.maximum(profiles["stays"] - self.stays * (profiles["notes"] - 1), 0)
        if plan.over_other_chords[bar]:
            costs += weights.new_clash * np.maximum(profiles["clash"] - min(self.clash, _USUAL_CLASH), 0)
        elif plan.sources[bar] != NONE:
            costs += weights.clash * np.maximum(profiles["clash"] - self.clash, 0)
        to_content = options.to_stock[..., 0][..., self.stock.rows]
        places = plan.places[bar][:_MOST_PLACES].tolist()
        return np.asarray(costs + sum(self._costs_at(place, profiles, to_content) for place in places) / len(places))

    def _costs_at(self, bar: int, own: Profiles, to_content: Floats) -> Floats:
        plan, weights, outline = self.plan, self.weights, self.plan.outline
        before = self.profiles[:, bar - 1 : bar] if bar and self.present[bar - 1] else None
        after = self.profiles[:, bar + 1 : bar + 2] if self.present[bar + 1 : bar + 2].any() else None
        costs = weights.cadence * outline.closes[bar] * (1 - own["on_tonic"])
        costs = costs + weights.hanging * (outline.bars_left[bar] < 2) * own["hanging"]
        if plan.sources[bar] != NONE:
            bends = plan.over_other_chords[bar] and plan.sources[bar] != ANY
            distance = np.abs(self._closeness(bar, to_content) - self.closeness[:, bar, None])
            costs = costs + weights.closeness * plan.pull * distance * (weights.bend if bends else 1)
        if not np.isnan(outline.gaps[bar]):
            wait = self.profiles["first"][:, bar + 1 : bar + 2] if bar < outline.last else -own["steps"]
            costs = costs + self._breath(bar, own, wait)
        if before is not None and not np.isnan(outline.gaps[bar - 1]):
            costs = costs + self._breath(bar - 1, before, own["first"])
        for early, late in ((before, own), (own, after)):
            if early is not None and late is not None:
                move = np.abs(early["last_pitch"] - late["first_pitch"]) * (early["notes"] * late["notes"] > 0)
                costs = costs + weights.leap * (move > WIDEST_LEAP) * move / WIDEST_LEAP * (
                    plan.sources[bar] != NONE or late is after
                )
                costs = costs + weights.join * np.maximum(move - WIDEST_STEP, 0) * (plan.sources[bar] == ANY)
        return np.asarray(costs)

    def _breath(self, bar: int, profiles: Profiles, wait: Floats) -> Floats:
        gap = np.maximum(profiles["inner_gap"], 1 + (wait - profiles["last"]) / profiles["steps"])
        return np.asarray(self.weights.breath * np.abs(pausing(gap) - pausing(self.plan.outline.gaps[bar])))

    def _closeness(self, bar: int, to_content: Floats) -> Floats:
        """A motif is longer than a bar, so a graft is compared two bars at a time with any two of the content's."""
        if (source := self.plan.sources[bar]) != ANY:
            return to_content[..., source]
        sides = [to_content.max(-1)] * 2
        for side, (other, theirs, ours) in enumerate(((bar - 1, _EARLY, _LATE), (bar + 1, _LATE, _EARLY))):
            if to_content.shape[-1] > 1 and 0 <= other < len(self.present) and self.present[other]:
                near = self.to_stock[:, other, :, 0][:, None, self.stock.rows]
                sides[side] = (near[..., theirs] + to_content[..., ours]).max(-1) - near.max(-1)
        return np.asarray(sum(sides) / 2)
