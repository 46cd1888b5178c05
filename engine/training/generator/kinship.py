"""What the distance between two bars' codes is taught to say: how much the bars have in common."""

import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.generation.tokens.bars import PITCHES
from melograft.engine.generation.tokens.cues import Cue
from melograft.engine.generation.vae.encoder import GAPS, INTERVALS, ROLL, figures
from melograft.engine.generation.vae.network import Vae

_MOST_ALIKE = 8  # notes of one kind in a bar that are counted


def overlap(vae: Vae, notes: Tensor, cues: Tensor) -> Tensor:
    """For each pair of bars, shaped as kinships are.

    In each half they share onsets, moves and time on one pitch; anywhere, they share waits, intervals and pitches.
    """
    split, step = cues[..., Cue.SPLIT], torch.arange(int(cues[..., Cue.STEPS].max()), device=notes.device)
    tracks = vae.encoder.read(notes, notes, notes, split, torch.zeros_like(split)).tracks
    held, moves, starts = torch.split(
        vae.decoder.rolls.rows[tracks[..., : len(step), 0]], [PITCHES, ROLL - PITCHES - 1, 1], -1
    )
    turns = moves @ vae.decoder.same_turn.rows
    contour = torch.cat([0.35**0.5 * moves, 0.65**0.5 * F.normalize(turns, dim=-1)], -1)
    late = step >= split[..., None]
    parts = []
    for half in (~late, late & (step < cues[..., Cue.STEPS, None])):
        inside = half[..., None]
        line = 0.7 * held * inside * ((starts * inside).cumsum(-2) > 0)
        parts.append([starts * inside, contour * inside, torch.cat([line, 1.4 * held * starts * inside], -1)])
    sung, many = (notes[..., 1] > 0)[..., None], torch.arange(_MOST_ALIKE, device=notes.device)
    counts = [
        (F.one_hot(x, size) * sung).sum(-2)
        for x, size in zip(figures(notes).unbind(-1), (GAPS, INTERVALS, PITCHES), strict=True)
    ]
    parts.append([(count[..., 1:, None] > many).float() for count in counts])
    return torch.stack([torch.stack([_shared(x.flatten(2)) for x in part], -1) for part in parts], -2)


def _shared(features: Tensor) -> Tensor:
    sizes = features.square().sum(-1)
    return (2 * features @ features.mT + 1e-3) / (sizes[:, :, None] + sizes[:, None] + 1e-3)
