"""The variational-attention VAE (Jiang and Wang, "Stylistic Melody Generation with Conditional VAE", 2019)."""

import numpy as np
import torch
from torch import Tensor, nn

from melograft.engine.generation.vae.attention import Prior, Survey
from melograft.engine.generation.vae.context import Context
from melograft.engine.generation.vae.decoder import Decoder
from melograft.engine.generation.vae.encoder import Encoder
from melograft.engine.generation.vae.layers import Sizes
from melograft.engine.generation.vae.planner import Planner
from melograft.engine.generation.vae.unrolling import Unroller


class Vae(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.encoder = Encoder(sizes)
        self.context = Context(sizes)
        self.prior = Prior(sizes)
        self.survey = Survey(sizes)
        self.planner = Planner(sizes)
        self.decoder = Decoder(sizes)
        self.unroller = Unroller(sizes)

    def tensor(self, numbers: np.ndarray) -> Tensor:
        """On the network's device, as whole numbers or single floats."""
        plain = numbers.astype(np.float32 if numbers.dtype.kind == "f" else np.int64)
        return torch.from_numpy(plain).to(self.encoder.shared.device)
