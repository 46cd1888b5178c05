"""Run the decoder freely: a batch of bars that all follow the same music, each from its own components."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.bars import PITCHES, STEP, Bars
from melograft.engine.generation.vae.decoder import START, Decoder, Memory
from melograft.engine.generation.vae.encoder import MOVES, move_index
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.notes import Flags

_NEVER = -1e6


@dataclass(frozen=True)
class Context:
    """The music so far, as the decoder remembers it."""

    memory: Memory | None = None
    last_pitch: int = 0

    def after(self, decoder: Decoder, bars: Bars) -> Context:
        if not len(bars):
            return self
        pitches = bars["pitch"][bars["pitch"] > 0]
        memory = decoder.remember(bars, self.memory, self.last_pitch)
        return Context(memory, int(pitches[-1]) if len(pitches) else self.last_pitch)


@dataclass(frozen=True)
class Sampler:
    decoder: Decoder
    rng: np.random.Generator
    temperature: float
    places: Flags  # the steps where a note may start
    pitches: Flags  # the pitches that a note may take, beside those of its chord

    def sample(self, settings: Bars, components: Tensor, context: Context, limits: Limits) -> Bars:
        """The settings, filled with notes. Chance comes from `rng` alone, so every device draws the same."""
        decoder, lstm, count = self.decoder, self.decoder.lstm, len(settings)
        bars = settings.copy()
        bars["pitch"] = bars["length"] = 0
        guide = decoder.guide(bars, components)
        blank = components.new_zeros(1, 1, lstm.hidden_size)
        state = [x[0].expand(count, -1) for x in context.memory or (blank, blank)]
        bias = np.where(limits.needed, -_NEVER, np.where(limits.barred | ~self.places, _NEVER, 0))
        in_range = (np.arange(PITCHES) >= limits.lowest) & (np.arange(PITCHES) <= limits.highest)

        alive, after = np.arange(count), np.full(count, -1)
        before = np.tile([START, context.last_pitch, 0, MOVES - 1], (count, 1))
        while True:
            rows, last = decoder.tensor(alive), decoder.tensor(before)
            inputs = decoder.inputs(guide, rows, last)
            state = list(torch.lstm_cell(inputs, state, *lstm.all_weights[0]))
            hazards, for_pitch = decoder.onset_logits(guide, rows, inputs, state[0])
            draws = hazards.cpu().numpy() + bias + self.temperature * self.rng.logistic(size=hazards.shape)
            struck = (draws > 0) & (after[:, None] < STEP) & (bars["steps"][alive, None] > STEP)
            going = np.flatnonzero(struck.any(1))
            if not len(going):
                return bars
            if len(going) < len(alive):
                kept = decoder.tensor(going)
                rows, last, for_pitch, *state = (x.index_select(0, kept) for x in (rows, last, for_pitch, *state))
            alive, after, previous = alive[going], struck[going].argmax(1), before[going, 1]

            logits, for_length = decoder.pitch_logits(guide, rows, for_pitch, decoder.tensor(after), last[:, 1])
            in_chord = bars["chords"][alive, after // CHORD_STEPS, None] >> np.arange(PITCHES) % 12 & 1 > 0
            pitch = self._draw(logits, _NEVER * (2 * ~in_range + ~(self.pitches | in_chord)))
            pitch = np.where(limits.pitch[after] > 0, limits.pitch[after], pitch)
            length = self._draw(decoder.length_logits(for_length, decoder.tensor(pitch)))
            bars["pitch"][alive, after], bars["length"][alive, after] = pitch, length
            before = np.column_stack([after, pitch, length, move_index(pitch, previous)])

    def _draw(self, logits: Tensor, bias: np.ndarray | float = 0) -> np.ndarray:
        noise = self.temperature * self.rng.gumbel(size=logits.shape)
        return np.asarray((logits.cpu().numpy() + bias + noise).argmax(1))
