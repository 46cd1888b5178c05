"""The VAE's loss on a batch.

Each bar gets a lesson at random, which says what the decoder is shown: so one network learns to invent, to follow a
form, to vary a bar as the song's composer did, to bend a line onto chords, and to rebuild a bar from its codes.
"""

from enum import IntEnum

import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.generation.tokens.cues import TRAITS, Cue
from melograft.engine.generation.vae.attention import GRADES, Level, Source, level_of, posterior, source_of
from melograft.engine.generation.vae.context import goal_of
from melograft.engine.generation.vae.decoder import (
    LONG_AGO,
    RECALLED_BARS,
    RECALLED_NOTES,
    Setting,
    pasts_of,
    recall_of,
)
from melograft.engine.generation.vae.encoder import FIGURES, MOVES, Reading
from melograft.engine.generation.vae.layers import picked
from melograft.engine.generation.vae.network import Vae
from melograft.engine.training.generator.kinship import overlap
from melograft.engine.training.generator.passages import Batch


class Lesson(IntEnum):
    INVENT = 0  # the attention alone
    UNAIDED = 1
    FORM = 2  # the attention, and the kinships to all earlier bars
    RELATIVE = 3  # another bar of the song is the content
    BLURRED = 4
    REBUILD = 5
    BLEND = 6


SHARES = (0.33, 0.04, 0.13, 0.24, 0.11, 0.11, 0.04)
WEIGHTS = {"lengths": 0.4, "chords under": 0.5, "traits": 0.1, "codes": 0.002, "unrolled": 0.5, "kinship": 200.0}
_GOALS = (1, 1, 1, 1, 1, 2, 2, 3, 4, 6, 8)


def loss(vae: Vae, batch: Batch) -> Tensor:
    lesson = torch.multinomial(batch.weight.new_tensor(SHARES), batch.weight.numel(), True).view_as(batch.weight)
    return torch.stack([WEIGHTS.get(name, 1) * x for name, x in losses(vae, batch, lesson).items()]).sum()


def losses(vae: Vae, batch: Batch, lesson: Tensor, cued: bool = True) -> dict[str, Tensor]:
    """Each term, in nats a bar where it is a likelihood. Without `cued`, nothing is wanted of any bar."""
    cues, split = batch.cues, batch.cues[..., Cue.SPLIT]
    count = split.shape[1]
    bar, step = (
        torch.arange(count, device=cues.device),
        torch.arange(int(cues[..., Cue.STEPS].max()), device=cues.device),
    )
    lag, late = bar[:, None] - bar, step >= split[..., None]

    # The blurred bars come after the true ones.
    notes, both_cues = torch.cat([batch.notes, batch.blurred], 1), cues.repeat(1, 2, 1)
    mu, log_var = vae.encoder(notes, both_cues[..., Cue.SPLIT])
    all_kinships = vae.encoder.kinships(mu, mu)
    kinships = all_kinships.detach()[:, :count]
    pasts = pasts_of(batch.notes, cues[..., Cue.STEPS], cues.new_tensor([LONG_AGO, 0]).expand(len(cues), 3, 2))
    names = torch.cat([batch.names, batch.names.where(_chance(0.5, split)[..., None], batch.names.roll(3, 1))], 1)
    both = vae.encoder.read(notes, mu.detach(), names, both_cues[..., Cue.SPLIT], pasts[:, :, 0, 2, 1].repeat(1, 2))
    bars = Reading(*(x[:, :count] for x in both))
    before = Reading(*(torch.cat([x[:, :1] * 0, x[:, :-1]], 1) for x in bars))
    states = vae.context(before, cues)

    wanted = _wanted(batch, cued)
    distance = cues.new_tensor(_GOALS)[torch.randint_like(split, len(_GOALS))]
    later = (bar + distance).clamp(max=count - 1)
    cuts = cues[..., Cue.CUT].cumsum(1)
    known = (
        _chance(0.45 * cued, split)
        & (later == bar + distance)
        & (picked(cuts, later) == cuts)
        & (picked(batch.weight, later) > 0)
    )
    ahead = Reading(*(picked(x, later) for x in bars))
    goal = goal_of(ahead, distance, known & _chance(0.85, split), known & _chance(0.7, split))
    aims = vae.context.aims(states, wanted, goal)

    logits = posterior(kinships[:, :, :count], bars.counts)
    pointers = (logits + 0.9 * torch.randn_like(logits[..., :1]) + 0.44 * torch.randn_like(logits)).argmax(2)
    levels = _levels(kinships, pointers).masked_fill((pointers == bar[:, None])[..., None], Level.NEW)
    terms = _prior_terms(vae, bars, states, aims, cues, lag, kinships[:, :, :count], pointers, levels)
    traits = zip(vae.context.traits(states), cues[..., TRAITS].unbind(-1), strict=True)
    terms["traits"] = torch.stack([_surprise(x, trait) * (trait > 0) for x, trait in traits]).sum(0)

    with_content = (lesson == Lesson.RELATIVE) | (lesson == Lesson.BLURRED)
    attends = (lesson == Lesson.INVENT) | (lesson == Lesson.FORM) | with_content & _chance(0.6, split)
    surveys = (lesson == Lesson.FORM) | with_content & attends & _chance(0.6, split)
    echo = source_of(bars, pointers, levels * attends[..., None, None], late)
    z = mu + (log_var / 2).exp() * torch.randn_like(mu) if vae.training else mu
    content = _content(both._replace(codes=z), kinships, lesson, late)
    noisy = kinships[:, :, :count] + 0.12 * torch.rand_like(batch.weight)[..., None, None, None] * torch.randn_like(
        kinships[:, :, :count]
    )
    summary, mixes = vae.survey(bars, lag, noisy, surveys, late)
    plan = vae.planner(aims + summary, echo, content)

    tune = vae.planner.under(bars.tracks, split, cues[..., Cue.STEPS])
    for name, given in (("chords", None), ("chords under", tune)):
        halves = enumerate([before.chords[..., 1], bars.chords[..., 0]])
        chances = torch.stack([vae.planner.chord(plan, half, last, given) for half, last in halves], 2)
        terms[name] = (_surprise(chances, bars.chords) * (bars.chords > 0)).sum(-1)
    shown = _chance(0.96 if cued else 1, split)[..., None]
    setting = vae.decoder.setting(
        plan, batch.names * shown, batch.chords * shown, wanted, mixes, goal.first_note[..., 1]
    )
    onset_odds, pitch_odds = vae.unroller.leanings(content, split)
    setting = setting._replace(onset_odds=setting.onset_odds + onset_odds[:, :, None])
    terms |= _note_terms(vae, setting, pitch_odds, batch.notes, pasts, lag)
    terms["unrolled"] = _unrolled_cost(vae, z[:, :count, :FIGURES], bars.tracks[:, :, : len(step)], split)

    terms["codes"] = (mu.square() + log_var.exp() - 1 - log_var)[:, :count].sum((2, 3, 4)) / 2
    terms = {name: (x * batch.weight).sum() / batch.weight.sum() for name, x in terms.items()}
    compared = slice(None, None, 6)  # the passages whose pairs of bars teach kinship
    true = overlap(vae, notes[compared], both_cues[compared])
    sung = both.counts[compared].any(-1)
    weights = (1 + 3 * true.square()) * (0.1 + (sung[:, :, None] & sung[:, None]))[..., None, None]
    return terms | {"kinship": (weights * (all_kinships[compared] - true).square()).sum() / weights.sum()}


def _chance(share: float, like: Tensor) -> Tensor:
    return torch.rand(like.shape, device=like.device) < share


def _surprise(logits: Tensor, chosen: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, chosen[..., None])[..., 0]


def _levels(kinships: Tensor, pointers: Tensor) -> Tensor:
    return level_of(kinships[..., :FIGURES, :].take_along_dim(pointers[:, :, None, :, None], 2)[:, :, 0])


def _wanted(batch: Batch, cued: bool) -> Tensor:
    """The cues, with wants left open at random."""
    cues, bar = batch.cues.clone(), batch.weight
    cues[..., Cue.LOCAL] = local = _chance(0.35, bar)
    traits = batch.local_traits.where(local[..., None], cues[..., TRAITS])
    cues[..., TRAITS] = traits * (
        _chance(0.6 * cued, bar)[..., None] & (_chance(0.5, traits) | _chance(0.4, bar)[..., None])
    )
    cues[..., Cue.LOCAL] *= cues[..., TRAITS].any(-1)
    breaths = _chance(0.4 * cued, bar)
    for cue in (Cue.BREATH, Cue.BREATH_BEFORE):
        cues[..., cue] *= breaths ^ _chance(0.15 * cued, bar)
    for cue in (Cue.SUNG, Cue.CADENCE):
        cues[..., cue] *= _chance(0.5 * cued, bar)
    return torch.as_tensor(cues)


def _content(both: Reading, kinships: Tensor, lesson: Tensor, late: Tensor) -> Source:
    """What stands for the content in each bar's lesson."""
    count = lesson.shape[1]
    bar = torch.arange(count, device=lesson.device)
    halves = kinships[:, :, :count, :FIGURES].mean(-1)
    halves = halves.where(_chance(0.35, lesson)[..., None, None], halves.mean(-1, keepdim=True))
    # Most bars have exact repeats, which teach little.
    halves = halves * ((halves < 0.98) | _chance(0.3, lesson)[..., None, None])
    luck = -torch.empty_like(halves[..., :1]).exponential_().log()
    promise = 18 * torch.rand_like(halves[:, :, :1, :1]) * halves + luck
    promise = promise.where(((bar[:, None] != bar) & both.counts[:, None, :count].any(-1))[..., None], -100)
    lessons, own = lesson[..., None], bar[:, None].expand(-1, 2)
    pointers = torch.where(lessons == Lesson.RELATIVE, promise.argmax(2), own + count * (lessons == Lesson.BLURRED))
    levels = _levels(kinships, pointers)
    levels = levels.masked_fill(
        _chance(0.12, lesson)[..., None, None] | _chance(0.08, levels[:, :, :1]), Level.UNSTATED
    )
    lessons = lessons[..., None]
    levels = levels * ((lessons == Lesson.RELATIVE) | (lessons == Lesson.BLURRED))
    source = source_of(
        both,
        pointers,
        levels + Level.CODE * (lessons == Lesson.REBUILD) + Level.BLEND * (lessons == Lesson.BLEND),
        late,
    )
    # A blend is decoded as either of its bars, and the more often as the one that it is nearer to.
    share = (1 - torch.rand_like(kinships[:, :, :1, :1, :1]).sqrt()) * (lessons == Lesson.BLEND)[..., None]
    return source._replace(codes=source.codes.lerp(both.codes[:, :count, :FIGURES].roll(1, 0), share))


def _prior_terms(
    vae: Vae,
    bars: Reading,
    states: Tensor,
    aims: Tensor,
    cues: Tensor,
    lag: Tensor,
    kinships: Tensor,
    pointers: Tensor,
    levels: Tensor,
) -> dict[str, Tensor]:
    """The cost of a draw of the attention under the prior, which is the KL term but for a part that no weight moves."""
    options = vae.prior.options(states, bars.codes, cues, lag, F.pad(kinships, (0, 0, 0, 0, 1, -1, 1, -1)))
    allowed = (lag == 0) | (lag > 0) & bars.counts.any(-1)[:, None]
    terms = {"pointers": aims.new_zeros(()), "levels": aims.new_zeros(())}
    for half in range(2):
        pointer, follows = pointers[..., half], levels[..., half, 0] != Level.NEW
        logits, seen = vae.prior.pointer(aims, options, pointers[..., 0] if half else None)
        terms["pointers"] = terms["pointers"] + _surprise(logits.where(allowed, -torch.inf), pointer)
        codes = picked(bars.codes[:, :, half], pointer) * follows[..., None, None]
        logits, aims = vae.prior.levels(aims, seen, pointer, codes, half)
        row = ((levels[:, :, half] - Level.FARTHEST) * levels.new_tensor([GRADES**2, GRADES, 1])).sum(-1)
        terms["levels"] = terms["levels"] + _surprise(logits, row * follows) * follows
        aims = aims + 3 * vae.prior.level_fields(levels[:, :, half])
    return terms


def _unrolled_cost(vae: Vae, codes: Tensor, tracks: Tensor, split: Tensor) -> Tensor:
    """Every bar is rebuilt this way, whatever its lesson, so the codes soon hold all of it."""
    onsets, pitches = vae.unroller(codes, split, tracks.shape[2])
    starts, pitch = (tracks[..., 1] > 0).float(), tracks[..., 0] // (MOVES + 1)
    costs = F.binary_cross_entropy_with_logits(onsets, starts, reduction="none") + _surprise(pitches, pitch) * starts
    return costs.sum(-1)


def _note_terms(
    vae: Vae, setting: Setting, pitch_odds: Tensor, notes: Tensor, pasts: Tensor, lag: Tensor
) -> dict[str, Tensor]:
    decoder = vae.decoder
    step, pitch, length = F.pad(notes, (0, 0, 0, 1)).unbind(-1)
    sung = pitch > 0
    _, keys, values = decoder.embedded(pasts[:, :, : RECALLED_NOTES + 1], setting.steps)
    allowed = ((lag > 0) & (lag <= RECALLED_BARS))[..., None] & sung[:, None, :, :RECALLED_NOTES]
    recall = recall_of(keys[:, :, :-1], values[:, :, 1:], allowed.repeat_interleave(step.shape[2], 1))
    sync = F.pad(decoder.in_sync(setting.at_step[setting.tune, setting.bar, step], pitch), (0, 0, 1, -1))
    thought, _ = decoder.think(setting, pasts, sync, recall, setting.start.flatten(0, 1)[None].contiguous())
    onsets = decoder.onsets(setting, thought, pasts[..., 2, 0]).gather(
        -1, step.where(sung, setting.onset_odds.shape[-1])[..., None]
    )[..., 0]
    logits, hidden, at_step = decoder.pitches(setting, thought, pasts[..., 2, :], step)
    logits = logits + pitch_odds[setting.tune, setting.bar, step]
    return {
        "onsets": -(onsets * F.pad(sung[..., :-1], (1, 0), value=True)).sum(-1),
        "pitches": (_surprise(logits, pitch) * sung).sum(-1),
        "lengths": (_surprise(decoder.lengths(setting, hidden, at_step, step, sung), length) * sung).sum(-1),
    }
