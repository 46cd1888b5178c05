"""Draw a bar for each take, several times over: its attention, then its chords, then its notes.

Each take's luck comes from a generator of its own, so no take depends on which others are drawn beside it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.bars import PITCHES, Bars
from melograft.engine.generation.tokens.chord_names import NAMED_CODES, chord_names, late_slots
from melograft.engine.generation.tokens.cues import Cue
from melograft.engine.generation.tokens.note_rows import with_rows
from melograft.engine.generation.vae.attention import Level, Source, source_of
from melograft.engine.generation.vae.context import FARTHEST_GOAL, REACH, goal_of
from melograft.engine.generation.vae.decoder import Setting
from melograft.engine.generation.vae.drafts import Drafts
from melograft.engine.generation.vae.encoder import Aspect, Reading
from melograft.engine.generation.vae.layers import picked
from melograft.engine.generation.vae.planner import BarPlan
from melograft.engine.music.grid import STEPS
from melograft.engine.music.notes import Flags, Floats, Ints

# A choice is dropped if its chance is under this share of the likeliest's. The corpus's chords are model-labelled,
# so their rare choices are mostly slips.
FLOOR, CHORD_FLOOR, LENGTH_FLOOR = 0.02, 0.02, 0.4
PITCH_SHARPNESS, LEVEL_SHARPNESS = 1.12, 1.25  # the network's doubts would otherwise blur its motifs
NEVER, BARRED, UNFINISHED = -1e4, -60.0, -30.0  # log odds, so that the weaker rule gives way where two collide


class Pointers(NamedTuple):
    bars: Ints  # (takes, draws, 2 halves)
    levels: Ints  # (takes, draws, 2 halves, 3 aspects)

    @classmethod
    def none(cls, takes: int, draws: int) -> Pointers:
        return cls(np.zeros((takes, draws, 2), np.int64), np.zeros((takes, draws, 2, len(Aspect)), np.int64))


class Leanings(NamedTuple):
    """Log odds added to the network's own."""

    onsets: Floats  # (steps)
    downbeat: Floats  # (takes)
    pitches: Floats  # (takes, pitches)
    outside_chord: Floats  # (pitches), for a note that is no chord tone
    chords: Floats  # (takes, 2 halves, names)

    @classmethod
    def none(cls, takes: int) -> Leanings:
        return cls(*map(np.zeros, ([STEPS], [takes], [takes, PITCHES], [PITCHES], [takes, 2, len(NAMED_CODES)])))


@dataclass(frozen=True)
class Request:
    """One bar of each take."""

    bar: int
    cues: Ints  # (takes, cues)
    limits: Limits
    leanings: Leanings
    content: Pointers
    echo: Pointers | None  # None asks the prior
    kinships: Floats | None = None  # (bars, 3, 3): how the form has this bar stand to each other
    keeps_chords: bool = False
    notes_known: Flags | None = None  # for each bar, whether it is written already
    chords_known: Flags | None = None
    must_differ: Flags | None = None  # bars that the prior may not copy

    @cached_property
    def onset_odds(self) -> Floats:
        return np.where(self.limits.needed, -BARRED, np.where(self.limits.barred, BARRED, self.leanings.onsets))

    def free_steps(self, steps: int) -> Ints:
        return np.flatnonzero(self.onset_odds[:steps] > BARRED / 4)


class Drawn(NamedTuple):
    bars: Bars  # (takes, draws)
    echo: Pointers


def choice(logits: Tensor, luck: Tensor, floor: float = FLOOR) -> Tensor:
    """`luck` is uniform, with a last axis of 1. With a floor of 1 the likeliest is taken."""
    chances = (logits - logits.amax(-1, keepdim=True)).exp()
    totals = (chances * (chances >= floor)).cumsum(-1)
    return (totals < luck * totals[..., -1:]).sum(-1)


class Sampler:
    def __init__(
        self, drafts: Drafts, content: Reading, rngs: Sequence[np.random.Generator], floor: float = FLOOR
    ) -> None:
        self.drafts, self.vae, self.content, self.rngs, self.floor = drafts, drafts.vae, content, rngs, floor

    def draw(self, request: Request) -> Drawn:
        """A bar whose limits leave nothing to choose keeps its notes, and gets chords that suit them."""
        drafts, vae, bar = self.drafts, self.vae, request.bar
        takes, draws = request.content.bars.shape[:2]
        bars = drafts.bars[:, bar, None].repeat(draws, 1)
        steps, near = int(bars["steps"][0, 0]), slice(max(bar + 1 - REACH, 0), bar + 1)
        luck = vae.tensor(np.stack([rng.uniform(1e-6, 1, (6 + 3 * steps + 2, draws, 1)) for rng in self.rngs], 1))
        cues = vae.tensor(request.cues)[:, None]
        late = (torch.arange(steps, device=cues.device) >= cues[..., Cue.SPLIT, None])[:1]

        goal = goal_of(*self._ahead(request))
        aims = vae.context.aims(drafts.state_at(bar), cues, goal)
        seen = Reading(*(x[:, near] for x in drafts.reading))
        lag = torch.arange(bar - near.start, -1, -1, device=cues.device)[None]
        if request.echo is None:
            pointers, levels = self._attention(request, near, seen, lag, aims.expand(-1, draws, -1), luck[:4])
        else:
            pointers, levels = map(vae.tensor, request.echo)
        given = request.kinships is not None
        kinships = np.zeros((bar + 1, 3, 3)) if request.kinships is None else request.kinships
        flags = torch.full((takes, 1), given, device=cues.device)
        summary, mixes = vae.survey(seen, lag, vae.tensor(kinships[None, None, near]), flags, late)
        plan = vae.planner(
            aims + summary, source_of(drafts.reading, pointers, levels, late), self._content(request, late)
        )

        if not request.keeps_chords:
            codes = NAMED_CODES[self._chords(request, plan, cues, luck[4:6]).cpu().numpy()]
            bars["chords"] = np.where(late_slots(bars), codes[..., 1:], codes[..., :1])
        if not request.limits.settled:
            names, chords = vae.tensor(chord_names(bars)), vae.tensor(bars["chords"])
            setting = vae.decoder.setting(plan, names, chords, cues, mixes, goal.first_note[..., 1])
            pitch_odds = self._pitch_odds(request, setting)
            if request.content.levels[0, 0, 0, 0] in (Level.CODE, Level.BLEND):
                onsets, pitches = vae.unroller.leanings(plan.content, cues[..., Cue.SPLIT])
                setting, pitch_odds = (
                    setting._replace(onset_odds=setting.onset_odds + onsets[:, :, None]),
                    pitch_odds + pitches,
                )
            bars = with_rows(bars, self._notes(request, setting, pitch_odds, luck[6:, :, :, None]).cpu().numpy())
        return Drawn(bars, Pointers(pointers.cpu().numpy(), levels.cpu().numpy()))

    def _ahead(self, request: Request) -> tuple[Reading, Tensor, Tensor, Tensor]:
        """The next bar whose notes are known, or else the very next; how far off it is; and what is known of it."""
        later = slice(request.bar + 1, request.bar + 1 + FARTHEST_GOAL)
        notes, chords = (
            np.append([] if x is None else x[later], False) for x in (request.notes_known, request.chords_known)
        )
        index = int(notes.argmax())
        bar = min(later.start + index, self.drafts.bars.shape[1] - 1)
        facts = self.vae.tensor(np.array([index + 1, notes[index], chords[min(index, len(chords) - 1)]], np.int64))
        distance, notes_known, chord_known = facts[:, None, None].expand(-1, len(self.rngs), 1)
        return Reading(*(x[:, bar : bar + 1] for x in self.drafts.reading)), distance, notes_known > 0, chord_known > 0

    def _content(self, request: Request, late: Tensor) -> Source:
        pointers, levels = (self.vae.tensor(x).flatten(0, 1)[None] for x in request.content)
        return Source(
            *(torch.unflatten(x[0], 0, (len(self.rngs), -1)) for x in source_of(self.content, pointers, levels, late))
        )

    def _attention(
        self, request: Request, near: slice, seen: Reading, lag: Tensor, aims: Tensor, luck: Tensor
    ) -> tuple[Tensor, Tensor]:
        prior, drafts, own = self.vae.prior, self.drafts, near.stop - 1 - near.start
        before = F.pad(seen.codes, (0, 0, 0, 0, 0, 0, 1, -1))
        runs_on = self.vae.encoder.kinships(before[:, -1:], before)
        runs_on[:, :, 0] = 0
        options = prior.options(drafts.states[:, near], seen.codes, drafts.cues[:, near], lag, runs_on)
        allowed = (lag == 0) | seen.counts.any(-1)[:, None]
        pointers: list[Tensor] = []
        levels: list[Tensor] = []
        for half in range(2):
            logits, seen_by_half = prior.pointer(aims, options, pointers[0] if half else None)
            pointer = choice(logits.where(allowed, NEVER), luck[half])
            follows = (pointer != own)[..., None]
            logits, aims = prior.levels(
                aims, seen_by_half, pointer, picked(seen.codes[:, :, half], pointer) * follows[..., None], half
            )
            if request.must_differ is not None and not half:
                copies = self.vae.tensor(request.must_differ[near])[pointer, None] * (
                    prior.level_table.rows[:, -1] == Level.EXACT
                )
                logits = logits + NEVER * copies
            level = prior.level_table.rows[choice(LEVEL_SHARPNESS * logits, luck[2 + half], 0)].where(
                follows, Level.NEW
            )
            aims = aims + 3 * prior.level_fields(level)
            pointers.append(pointer)
            levels.append(level)
        return near.start + torch.stack(pointers, -1), torch.stack(levels, -2)

    def _chords(self, request: Request, plan: BarPlan, cues: Tensor, luck: Tensor) -> Tensor:
        planner, reading, bar = self.vae.planner, self.drafts.reading, request.bar
        tune = None
        if request.limits.settled:
            tune = planner.under(reading.tracks[:, bar : bar + 1], cues[..., Cue.SPLIT], cues[..., Cue.STEPS])
        leanings = self.vae.tensor(request.leanings.chords)
        leanings[..., 0] = NEVER
        names = [(reading.chords[:, bar - 1, 1:] * (bar > 0)).expand(plan.whole.shape[:2])]
        for half in range(2):
            logits = planner.chord(plan, half, names[-1], tune) + leanings[:, None, half]
            names.append(choice(logits, luck[half], max(CHORD_FLOOR, self.floor)))
        return torch.stack(names[1:], -1)

    def _notes(self, request: Request, setting: Setting, pitch_odds: Tensor, luck: Tensor) -> Tensor:
        decoder, limits, tensor = self.vae.decoder, request.limits, self.vae.tensor
        takes, draws, steps = setting.at_step.shape[:3]
        odds = request.onset_odds[:steps] + np.outer(request.leanings.downbeat, np.arange(steps) == 0)
        setting = setting._replace(onset_odds=setting.onset_odds + tensor(odds[:, None, None]))
        free, closing = request.free_steps(steps), tensor(UNFINISHED * ~limits.closing)
        recall, state = self.drafts.recall_at(request.bar), setting.start.flatten(0, 1)[None].contiguous()
        pasts = self.drafts.past[:, None, None].expand(-1, draws, -1, -1, -1)
        sync, going = pasts.new_zeros(takes, draws, 1, 2), torch.ones_like(luck[0, ..., 0], dtype=torch.bool)
        notes = []
        for index in range(steps if limits.line is None else len(limits.line)):
            thought, state = decoder.think(setting, pasts, sync, recall, state)
            last = pasts[..., 2, :]
            onsets = decoder.onsets(setting, thought, last[..., 0])
            if limits.line is not None:  # leave a place for each pitch that is still to come
                onsets[..., free[max(len(free) + index - len(limits.line), 0)] + 1 :] = NEVER
            onsets[..., -1] += closing[last[..., 1]] if index else NEVER * limits.sung
            step = choice(onsets, luck[2 * index], self.floor)
            going = going & (step < steps)
            if index and not going.any():
                break
            step = step.clamp(max=steps - 1)
            logits, hidden, at_step = decoder.pitches(setting, thought, last, step)
            pitch = choice(
                PITCH_SHARPNESS * logits + pitch_odds[setting.tune, setting.bar, step], luck[2 * index + 1], self.floor
            )
            if limits.line is not None:
                pitch[:] = int(limits.line[index])
            sync = decoder.in_sync(at_step, pitch)
            pasts = torch.cat([pasts[..., 1:, :], torch.stack([step, pitch], -1)[..., None, :]], -2)
            notes.append((step, pitch * going, hidden, at_step))
        step, pitch, hidden, at_step = (torch.cat(column, 2) for column in zip(*notes, strict=True))
        lengths = decoder.lengths(setting, hidden, at_step, step, pitch > 0)
        # One draw serves the whole bar, so that its notes are played alike.
        length = choice(lengths, luck[-1], max(LENGTH_FLOOR, self.floor))
        return torch.stack(
            [step, pitch, length.where(~tensor(limits.needed)[step].bool(), tensor(limits.length)[step])], -1
        )

    def _pitch_odds(self, request: Request, setting: Setting) -> Tensor:
        """For a note at each step of each draw."""
        limits, leanings, tensor = request.limits, request.leanings, self.vae.tensor
        pitch = np.arange(PITCHES)
        odds = np.tile(np.where((pitch < limits.lowest) | (pitch > limits.highest), NEVER, 0), (STEPS, 1))
        odds[request.free_steps(setting.at_step.shape[2])[-1:]] += BARRED * ~limits.closing
        odds[limits.pitch > 0] = NEVER * (limits.pitch[limits.pitch > 0, None] != pitch)
        odds = odds[: setting.at_step.shape[2]] + leanings.pitches[:, None, None]
        outside = (1 - self.vae.decoder.bits.rows[setting.at_step[..., 4]]).repeat(1, 1, 1, PITCHES // 12)
        return torch.addcmul(tensor(odds), outside, tensor(leanings.outside_chord))
