"""The paper's own two models, as baselines: a hierarchical VAE, and section 3.3 as it is written.

Both see 4/4 in sixteenths, where each step is a pitch, a hold or a rest, and both are smaller than the paper's.
"""

import numpy as np
import torch
from torch import Tensor, nn

from melograft.engine.generation.tokens.bars import PITCHES, STEP, Bars, sounding_steps
from melograft.engine.music.chart import CHORD_STEPS

REST, HOLD = 0, PITCHES
SIXTEENTHS, SIXTEENTH = 16, 3
WIDTH, LATENT, HEADS, COMPONENTS = 192, 256, 8, 16
BETA_Z, BETA_A = 0.1, 2.0


def step_tokens(bars: Bars) -> np.ndarray:
    """What happens at each step of each bar: a pitch starts, one is held, or there is silence."""
    ends = np.maximum.accumulate(np.where(bars["pitch"] > 0, STEP + sounding_steps(bars), 0), -1)
    return np.where(bars["pitch"] > 0, bars["pitch"], np.where(ends > STEP, HOLD, REST))


def in_sixteenths(bars: Bars) -> tuple[Tensor, Tensor]:
    """Tokens (..., 16) and chords (..., 16, 12)."""
    steps = np.arange(SIXTEENTHS) * SIXTEENTH
    chords = bars["chords"][..., steps // CHORD_STEPS, None] >> np.arange(12) & 1
    return torch.as_tensor(step_tokens(bars)[..., steps].astype(np.int64)), torch.as_tensor(chords.astype(np.float32))


def _normalised(states: Tensor) -> Tensor:
    """Over the batch: fresh LSTMs say nearly the same of every melody, and so short a training must start at once."""
    return nn.functional.batch_norm(states.flatten(0, -2).float(), None, None, training=True).view(states.shape)


class HierarchicalVae(nn.Module):
    """One code for the whole melody, unrolled bar by bar, as in MusicVAE."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(HOLD + 1, 32)
        self.local_encoder = nn.LSTM(32 + 12, WIDTH // 2, batch_first=True, bidirectional=True)
        self.global_encoder = nn.LSTM(WIDTH, WIDTH, 2, batch_first=True, bidirectional=True)
        self.content = nn.Linear(2 * WIDTH, 2 * LATENT)
        self.conductor = nn.LSTM(LATENT, WIDTH, batch_first=True)
        self.local_decoder = nn.LSTM(32 + 12 + WIDTH, WIDTH, batch_first=True)
        self.out = nn.Linear(WIDTH, HOLD + 1)

    def encode(self, tokens: Tensor, chords: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """z, each bar's state in the global encoder, and the KL loss."""
        _, (local, _) = self.local_encoder(torch.cat([self.tokens(tokens), chords], -1).flatten(0, 1))
        states, (last, _) = self.global_encoder(_normalised(torch.cat([*local], -1).view(*tokens.shape[:2], -1)))
        z, kl = self.sampled(self.content(_normalised(torch.cat([*last[-2:]], -1))))
        return z, _normalised(states), BETA_Z * kl

    def arrange(self, z: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """A code for each bar, and any further loss. Only the number of states matters here."""
        return self.conductor(z[:, None].expand(-1, states.shape[1], -1))[0], z.new_zeros(())

    def sampled(self, parameters: Tensor) -> tuple[Tensor, Tensor]:
        mu, log_var = parameters.float().chunk(2, -1)
        log_var = log_var - 4  # starts nearly without noise, or so short a training never leaves the prior
        kl = (mu.square() + log_var.exp() - 1 - log_var).mean() / 2
        return mu + self.training * (log_var / 2).exp() * torch.randn_like(mu), kl

    def forward(self, tokens: Tensor, chords: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 14's reconstruction loss, and its KL losses."""
        z, states, content_kl = self.encode(tokens, chords)
        codes, form_kl = self.arrange(z, states)
        before = self.tokens(nn.functional.pad(tokens[..., :-1], (1, 0)))
        # A decoder that always sees the true last step learns to do without its code.
        before = before * (torch.rand(*tokens.shape, 1) >= 0.3 * self.training)
        heard = torch.cat([before, chords, codes[:, :, None].expand(-1, -1, SIXTEENTHS, -1)], -1).flatten(0, 1)
        logits = self.out(self.local_decoder(heard)[0])
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), tokens.flatten()), content_kl + form_kl

    @torch.inference_mode()
    def swap(self, content: Bars, reference: Bars) -> np.ndarray:
        """Equation 17, free-running, for batches of melodies: tokens (melodies, bars, 16)."""
        tokens, chords = in_sixteenths(content)
        codes = self.arrange(self.encode(tokens, chords)[0], self.encode(*in_sixteenths(reference))[1])[0].flatten(0, 1)
        written, memory = [torch.zeros(len(codes), dtype=torch.long)], None
        for chord in chords.flatten(0, 1).unbind(1):
            state, memory = self.local_decoder(torch.cat([self.tokens(written[-1]), chord, codes], -1)[:, None], memory)
            written.append(self.out(state[:, 0]).argmax(-1))
        return torch.stack(written[1:], -1).view(tokens.shape).numpy()


class AttentionVae(HierarchicalVae):
    """Section 3.3: components from the one code, arranged by a variational attention from the global encoder."""

    def __init__(self) -> None:
        super().__init__()
        del self.conductor
        self.components = nn.Linear(LATENT, COMPONENTS * 64)
        self.attention = nn.Linear(2 * WIDTH, 2 * HEADS * COMPONENTS)
        self.mix = nn.Linear(HEADS * 64, WIDTH)

    def arrange(self, z: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        logits, kl = self.sampled(self.attention(states))
        weights = logits.view(*states.shape[:2], HEADS, COMPONENTS).softmax(-1)
        mixed = weights @ self.components(z).unflatten(-1, (COMPONENTS, -1))[:, None]  # equation 12
        return self.mix(mixed.flatten(2)), BETA_A * kl
