"""The variational-attention VAE (Jiang and Wang, "Stylistic Melody Generation with Conditional VAE", 2019)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from torch import nn

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.bars import BAR, PITCHES
from melograft.engine.generation.vae.attention import FormAttention
from melograft.engine.generation.vae.decoder import Decoder
from melograft.engine.generation.vae.encoder import Encoder
from melograft.engine.generation.vae.sampler import Context, Sampler
from melograft.engine.music.grid import BEAT, STEPS
from melograft.engine.weights import load_weights, on_fastest_device, weights_path


@dataclass(frozen=True)
class Sizes:
    code: int = 16
    width: int = 96
    memory: int = 256
    head: int = 192


class Vae(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.encoder = Encoder(sizes.width, sizes.code)
        self.decoder = Decoder(sizes.width, sizes.code, sizes.memory, sizes.head)
        self.attention = FormAttention()


@cache
def trained_vae() -> Vae:
    return on_fastest_device(load_weights(Vae, Sizes, weights_path("vae")), trial_bars)


def trial_bars(vae: Vae) -> np.ndarray:
    """The pitches of a batch of bars, drawn note by note as a take's are."""
    bars = np.zeros(16, BAR)
    bars["steps"], bars["split"] = 4 * BEAT, 2 * BEAT
    sampler = Sampler(vae.decoder, np.random.default_rng(0), 1, np.ones(STEPS, bool), np.ones(PITCHES, bool))
    return sampler.sample(bars, vae.decoder.silence(len(bars)), Context(), Limits())["pitch"]
