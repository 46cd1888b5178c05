"""The second phase of the VAE's training: the form attention, with the codes and the decoder frozen.

Trained together, the attention learns to copy before the codes hold anything. Trained after, the cost of rebuilding a
half bar from each earlier bar can be worked out once, and the loss is its exact expectation under the attention.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from melograft.engine.generation.tokens.bars import Bars, Breath, note_counts
from melograft.engine.generation.vae.decoder import FREE, level_of
from melograft.engine.generation.vae.network import Vae

# Equation 10 charges every new bar alike, which would make each sparse bar a variation of something. Here new
# material costs this share of what it takes to state it from nothing.
DIAGONAL_PENALTY = 0.82
KL_WEIGHT = 0.02


class Example(NamedTuple):
    kinship: Tensor
    counts: Tensor
    costs: Tensor  # (bars, choices, 2 halves, 2 heads), in nats


@torch.no_grad()
def form_example(vae: Vae, bars: Bars) -> Example:
    bars = bars.copy()
    bars["breath"] = Breath.ANY
    codes, _ = vae.encoder(bars)
    kinship, counts = vae.encoder.kinships(codes, codes), vae.decoder.tensor(note_counts(bars))
    choices = vae.attention(kinship, counts).choices.T
    levels = level_of(kinship[torch.arange(len(bars)), choices])
    levels[0] = FREE
    components = vae.decoder.components(codes[choices].flatten(0, 1), levels.flatten(0, 1))
    losses = vae.decoder(np.tile(bars, len(choices)), components, np.repeat(np.arange(len(choices)), len(bars)))
    costs = torch.stack([losses.onsets, losses.pitches], -1).view(*choices.shape, 2, 2)
    costs[0] *= DIAGONAL_PENALTY
    return Example(kinship, counts, costs.transpose(0, 1))


def form_loss(vae: Vae, example: Example) -> Tensor:
    attention = vae.attention(example.kinship, example.counts)
    mu, log_var = attention.mu, attention.log_var
    expected = (attention.weights(torch.randn_like(mu)) * example.costs).sum(1)
    kl = ((mu.square() + log_var.exp() - 1 - log_var) / 2 * attention.allowed[..., None, None]).sum(1)
    loss: Tensor = (expected + KL_WEIGHT * kl).mean()
    return loss
