"""The first phase of the VAE's training: the codes and the decoder.

Each head of a bar is decoded from its own code, from none, from another bar's, or from a blurred copy's, and the
decoder is told how akin that code is to the truth. So it learns to rebuild, to invent, to vary a bar as the song's
composer did, and to bend a line onto chords.
"""

import numpy as np
import torch
from torch import Tensor

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import DEGREE, STEP, Bars
from melograft.engine.generation.vae.decoder import EXACT, FREE, level_of
from melograft.engine.generation.vae.encoder import Aspect
from melograft.engine.generation.vae.network import Vae
from melograft.engine.music.notes import Floats, Ints

KL_WEIGHT, KINSHIP_WEIGHT = 0.004, 60.0
OWN, NONE, RELATIVE, BLURRED = range(4)
# For each lesson its share of bars, then the chances of those four sources for rhythm and for contour and pitch.
_LESSONS = (
    (0.22, (1, 0, 0, 0), (1, 0, 0, 0)),
    (0.26, (0, 1, 0, 0), (0, 1, 0, 0)),
    (0.12, (0, 0, 1, 0), (0, 0, 1, 0)),
    (0.16, (1, 0, 0, 0), (0, 0.25, 0.15, 0.6)),
    (0.24, (0.4, 0.2, 0.3, 0.1), (0.3, 0.2, 0.3, 0.2)),
)


def code_loss(vae: Vae, bars: Bars, rows: Ints, rng: np.random.Generator) -> Tensor:
    count = len(bars)
    bars = bars.copy()
    bars["breath"] *= rng.random(count) < 0.5
    bars["chords"] *= (rng.random(rows[-1] + 1) < 0.93)[rows, None]
    neighbours = _neighbours(rows, rng)
    blurred = _blurred(bars, bars[neighbours[0]], rng)
    mu, log_var = vae.encoder(np.concatenate([bars, blurred]))
    z = mu + (log_var / 2).exp() * torch.randn_like(mu)

    others = np.vstack([neighbours, count + np.arange(count)])
    kinship = vae.encoder.kinship(mu[:count], mu[others])
    overlap = torch.as_tensor(_overlap(bars, np.concatenate([bars, blurred])[others]), device=mu.device)
    closeness = overlap[:-1].mean((2, 3)).cpu().numpy()
    relative = (4 * closeness * (closeness < 0.999) + rng.gumbel(size=closeness.shape) / 2).argmax(0)

    own = np.arange(count)
    source = vae.decoder.tensor(_sources(count, rng))[None]
    codes = torch.stack([z[:count], z[:count], z[neighbours[relative, own]], z[count:]])
    exact = torch.full_like(source[0], EXACT)
    levels = torch.stack([exact, exact * FREE, level_of(kinship[relative, own]), level_of(kinship[-1])])
    chosen = codes.take_along_dim(source[..., None], 0)[0]
    losses = vae.decoder(bars, vae.decoder.components(chosen, levels.take_along_dim(source, 0)[0]), rows)

    kl = (mu.square() + log_var.exp() - 1 - log_var)[:count].sum((1, 2, 3)).mean() / 2
    nll = (losses.onsets + losses.pitches + 0.5 * losses.lengths).sum(1).mean()
    loss: Tensor = nll + KL_WEIGHT * kl + KINSHIP_WEIGHT * (kinship - overlap).square().mean()
    return loss


def _neighbours(rows: Ints, rng: np.random.Generator) -> Ints:
    """Three other bars of its passage for each bar, mostly at the distances where songs repeat."""
    first, stop = np.searchsorted(rows, rows), np.searchsorted(rows, rows, "right")
    lags = rng.choice([1, 2, 2, 3, 4, 4, 5, 6, 8, 8], (3, len(rows))) * rng.choice([-1, 1], (3, len(rows)))
    return np.asarray(first + (np.arange(len(rows)) - first + lags) % (stop - first))


def _sources(count: int, rng: np.random.Generator) -> Ints:
    shares, *chances = (np.array(column) for column in zip(*_LESSONS, strict=True))
    lesson = rng.choice(len(shares), count, p=shares)
    # Halves mostly go together, as they do in a graft.
    draws = np.where(rng.random((count, 1, 1)) < 0.5, rng.random((count, 1, 2)), rng.random((count, 2, 2)))
    rhythm, tune = ((draws[..., i, None] > np.cumsum(chances[i], 1)[lesson, None]).sum(-1) for i in (0, 1))
    alone = rng.random((count, 1)) * (lesson > 2)[:, None]
    contour = np.where(alone > 0.88, NONE, np.where((alone > 0.8) & (rhythm == OWN), OWN, tune))
    return np.stack([rhythm, contour, np.where((alone > 0.76) & (alone <= 0.88), NONE, tune)], -1)


def _blurred(bars: Bars, others: Bars, rng: np.random.Generator) -> Bars:
    """Each bar with some notes a step off, and at times in another bar's rhythm."""
    held = _held(bars, by_half=False)
    held = np.where(held > 0, held, tokens.pitch_at(bars, tokens.first_step(bars))[:, None])
    retimed = tokens.with_notes(bars, others)
    retimed["pitch"] = held * (retimed["pitch"] > 0)
    swap = rng.random(len(bars)) < 0.35
    blurred = np.where(swap, retimed, bars)
    share = rng.random((len(bars), 1)) * np.where(swap, 0.2, 0.6)[:, None]
    nudges = rng.choice([-1, 1], held.shape) * (rng.random(held.shape) < share)
    shift = rng.choice([-2, -1, 1, 2], (len(bars), 1)) * (rng.random((len(bars), 1)) < 0.15)
    blurred["pitch"] = tokens.stepped(blurred["pitch"], nudges + shift)
    return blurred


def _held(bars: Bars, by_half: bool) -> Ints:
    """The latest pitch at each step."""
    latest = np.maximum.accumulate(np.where(bars["pitch"] > 0, STEP.astype(np.int8), 0), -1)
    held = np.take_along_axis(bars["pitch"], latest, -1) * (bars["steps"][..., None] > STEP)
    stale = tokens.second_half(bars) & (latest < bars["split"][..., None])
    return np.asarray(held * ~stale if by_half else held, np.int64)


def _overlap(these: Bars, those: Bars) -> Floats:
    """What kinship is taught to predict: shared onsets, shared moves, and time spent on the same pitch."""

    def traits(bars: Bars) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        before = np.roll(_held(bars, by_half=False), 1, -1) * (STEP > 0)
        return bars["pitch"] > 0, (DEGREE[bars["pitch"]] - DEGREE[before]) * (before > 0), _held(bars, by_half=True)

    (onsets, moves, line), (their_onsets, their_moves, their_line) = traits(these), traits(those)
    both = onsets & their_onsets
    alike = 0.65 * (np.sign(moves) == np.sign(their_moves)) + 0.35 * (moves == their_moves)
    late = tokens.second_half(these)
    halves = np.stack([~late, late], -1).astype(np.float32)
    overlap = np.zeros((*those.shape, 2, len(Aspect)), np.float32)
    for aspect, shared, total in (
        (Aspect.RHYTHM, both, 1 * onsets + their_onsets),
        (Aspect.CONTOUR, both * alike, 1 * onsets + their_onsets),
        (Aspect.PITCH, (line == their_line) & (line > 0), 1 * (line > 0) + (their_line > 0)),
    ):
        in_common, in_all = ((x.astype(np.float32)[..., None, :] @ halves)[..., 0, :] for x in (shared, total))
        overlap[..., aspect] = (2 * in_common + 1e-3) / (in_all + 1e-3)
    return overlap
