"""The variational-attention VAE (Jiang and Wang, "Stylistic Melody Generation with Conditional VAE", 2019)."""

from dataclasses import dataclass
from functools import cache

from torch import nn

from melograft.engine.generation.decoder import Decoder
from melograft.engine.generation.encoder import Encoder
from melograft.engine.generation.form_attention import FormAttention
from melograft.engine.weights import best_device, load_weights, weights_path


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
    return load_weights(Vae, Sizes, weights_path("vae")).to(best_device())
