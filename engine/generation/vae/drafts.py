"""Takes in the writing, as the network holds them. They go through it side by side, and each bar is read only once."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.chord_names import chord_names
from melograft.engine.generation.tokens.cues import Cue
from melograft.engine.generation.tokens.note_rows import note_rows
from melograft.engine.generation.vae.decoder import (
    LONG_AGO,
    RECALL,
    RECALLED_BARS,
    RECALLED_NOTES,
    Recall,
    pasts_of,
    recall_of,
)
from melograft.engine.generation.vae.encoder import Reading
from melograft.engine.generation.vae.network import Vae
from melograft.engine.music.notes import Flags, Floats, Ints


def codes_of(vae: Vae, bars: Bars) -> Tensor:
    codes: Tensor = vae.encoder(vae.tensor(note_rows(bars)), vae.tensor(bars["split"]))[0]
    return codes


def read(vae: Vae, bars: Bars, pitch_before: Tensor | None = None, codes: Tensor | None = None) -> Reading:
    """Bars shaped (tunes, bars). Each follows the one before it, unless it is told what pitch it follows."""
    if pitch_before is None:
        pitch_before = F.pad(vae.tensor(tokens.pitch_at(bars, tokens.last_step(bars))), (1, -1))
    codes = codes_of(vae, bars) if codes is None else codes
    return vae.encoder.read(
        vae.tensor(note_rows(bars)), codes, vae.tensor(chord_names(bars)), vae.tensor(bars["split"]), pitch_before
    )


class Drafts:
    def __init__(self, vae: Vae, bars: Bars, cues: Ints, count: int) -> None:
        """`bars` holds what is settled beforehand, and is silent elsewhere."""
        self.vae, self.bars = vae, np.tile(bars, (count, 1))
        self.cues = vae.tensor(cues).expand(count, -1, -1)
        self.reading = Reading(*(x.repeat_interleave(count, 0) for x in read(vae, bars[None])))
        self.states = self.reading.codes.new_zeros(count, len(bars), vae.sizes.width)
        self.past = self.cues.new_tensor([LONG_AGO, 0]).expand(count, 3, 2)  # the last notes before the next bar
        self._cache = vae.context.empty_cache(count, len(bars))
        self._recalled = self.states.new_zeros(2, count, len(bars), RECALLED_NOTES, RECALL)
        self._seen = 0

    def put(self, places: Ints, bars: Bars, codes: Tensor, keep_chords: Flags) -> None:
        """Write one bar into each take, at a place and its repeats. Some of those may keep their own chords."""
        kept = places[keep_chords]
        chords, names = self.bars["chords"][:, kept], self.reading.chords[:, kept]
        self.bars[:, places] = bars[:, None]
        for whole, part in zip(self.reading, read(self.vae, bars[:, None], self.past[:, 2:, 1], codes), strict=True):
            whole[:, places] = part
        self.bars["chords"][:, kept], self.reading.chords[:, kept] = chords, names

    def state_at(self, bar: int) -> Tensor:
        """Every bar before this one must be written."""
        start, self._seen = self._seen, max(self._seen, bar + 1)
        if start <= bar:
            new = slice(max(start - 1, 0), bar)
            before = Reading(*(x[:, new] if start else torch.cat([x[:, :1] * 0, x[:, new]], 1) for x in self.reading))
            self.states[:, start : bar + 1] = self.vae.context(
                before, self.cues[:, start : bar + 1], self._cache, start
            )
            if bar:
                self._remember(new)
        return self.states[:, bar : bar + 1]

    def recall_at(self, bar: int) -> Recall:
        near = slice(max(bar - RECALLED_BARS, 0), bar)
        note = torch.arange(RECALLED_NOTES, device=self.states.device)
        allowed = note < self.reading.counts[:, None, near].sum(-1, keepdim=True)
        return recall_of(self._recalled[0, :, near], self._recalled[1, :, near], allowed)

    def _remember(self, bars: slice) -> None:
        notes, steps = self.vae.tensor(note_rows(self.bars[:, bars])), self.cues[:, bars, Cue.STEPS]
        pasts = pasts_of(notes, steps, self.past)
        count = min(notes.shape[2], RECALLED_NOTES)
        _, keys, values = self.vae.decoder.embedded(pasts[:, :, : count + 1], steps[..., None])
        self._recalled[0, :, bars, :count], self._recalled[1, :, bars, :count] = keys[:, :, :-1], values[:, :, 1:]
        self.past = pasts[:, -1, -1] - F.pad(steps[:, -1, None, None], (0, 1))


@torch.inference_mode()
def kinships_among(vae: Vae, bars: Bars) -> Floats:
    """(bars, bars, 3 parts, 3 aspects)."""
    codes = codes_of(vae, bars[None])
    return vae.encoder.kinships(codes, codes)[0].cpu().numpy()
