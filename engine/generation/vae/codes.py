"""Bars as the encoder's codes, and how akin it finds them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from melograft.engine.generation.plan.outline import Outline, outline_of_song, whole_bars
from melograft.engine.generation.tokens.bars import Bars, note_counts
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.generation.vae.attention import Attention
from melograft.engine.generation.vae.network import Vae
from melograft.engine.music.notes import Floats, Ints


@dataclass(frozen=True)
class Codes:
    vae: Vae
    values: Tensor
    counts: Ints  # notes in each half bar

    @classmethod
    def of(cls, vae: Vae, bars: Bars) -> Codes:
        return cls(vae, vae.encoder(bars)[0], note_counts(bars))

    def __getitem__(self, bars: Ints) -> Codes:
        return Codes(self.vae, self.values[bars], self.counts[bars])

    def replace(self, bars: Ints, other: Codes) -> None:
        self.values[bars], self.counts[bars] = other.values, other.counts

    def heads(self, other: Codes) -> Floats:
        """Kinship for each half and aspect: (these, those, 2, 3)."""
        return self.vae.encoder.kinships(self.values, other.values).cpu().numpy()

    def kinship(self, other: Codes) -> Floats:
        return whole_bars(self.heads(other), self.counts, other.counts)


def song_outline(vae: Vae, transcript: Transcript) -> Outline:
    codes = Codes.of(vae, transcript.bars)
    return outline_of_song(transcript, codes.heads(codes))


def attention_over(vae: Vae, outline: Outline) -> Attention:
    device = vae.decoder.offsets.device
    attention: Attention = vae.attention(*(torch.as_tensor(x, device=device) for x in (outline.heads, outline.counts)))
    return attention
