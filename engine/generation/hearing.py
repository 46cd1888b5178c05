"""Bars as the encoder hears them, and how akin it finds them."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from melograft.engine.generation.bars import Bars, note_counts
from melograft.engine.generation.vae import Vae
from melograft.engine.music.notes import Floats, Ints


@dataclass(frozen=True)
class Heard:
    vae: Vae
    codes: Tensor
    counts: Ints  # notes in each half bar

    @classmethod
    def of(cls, vae: Vae, bars: Bars) -> Heard:
        return cls(vae, vae.encoder(bars)[0], note_counts(bars))

    def __getitem__(self, bars: Ints) -> Heard:
        return Heard(self.vae, self.codes[bars], self.counts[bars])

    def replace(self, bars: Ints, other: Heard) -> None:
        self.codes[bars], self.counts[bars] = other.codes, other.counts

    def heads(self, other: Heard) -> Floats:
        """Kinship for each half and aspect: (these, those, 2, 3)."""
        return self.vae.encoder.kinships(self.codes, other.codes).cpu().numpy()

    def kinship(self, other: Heard) -> Floats:
        return whole_bars(self.heads(other), self.counts, other.counts)


def whole_bars(heads: Floats, these: Ints, those: Ints) -> Floats:
    """One kinship for each pair of bars, in which a half counts for as many notes as it has."""
    notes = (these[:, None] + those).astype(np.float32)
    halves = heads[..., 0] + heads[..., 1] + heads[..., 2]
    shared = halves[..., 0] * notes[..., 0] + halves[..., 1] * notes[..., 1]
    return np.asarray(shared / (3 * np.maximum(notes[..., 0] + notes[..., 1], 1)))
