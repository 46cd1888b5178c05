"""The decoder writes note by note across bar lines: when the next note comes, its pitch, then its length.

Its LSTM sees only the notes so far and the chords. Codes come in above it, each with a level that says how closely to
follow it, from exactly to not at all. With every code left out it is a plain model of melody, which invents and ranks.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, gelu

from melograft.engine.generation.tokens.bars import LENGTHS, PITCHES, STEP, Bars, Breath
from melograft.engine.generation.vae.encoder import HALF_STEPS, MOVES, Aspect, AspectLinear, Places, move_index
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.grid import BEAT, STEPS
from melograft.engine.music.notes import Ints

FREE, EXACT = 0, 9  # the levels between are eighths of kinship
CHORD_SIZE = 24
START = STEPS  # stands for the step of the note before a bar's first

Memory = tuple[Tensor, Tensor]


def level_of(kinship: Tensor) -> Tensor:
    return (1 + 8 * kinship).long().clamp(max=EXACT - 1)


class Guide(NamedTuple):
    """What the codes and the setting say about each bar."""

    halves: Tensor  # (bars, 2, 3, width)
    hazards: Tensor  # (bars, STEPS): the codes' own vote for an onset at each step
    for_memory: Tensor
    for_heads: Tensor
    chords: Tensor  # (bars, half beats, 2 * CHORD_SIZE): the chord there and the one just after
    split: Tensor


class Losses(NamedTuple):
    """Negative log likelihoods, each (bars, 2 halves)."""

    onsets: Tensor
    pitches: Tensor
    lengths: Tensor


@dataclass(frozen=True)
class _Tokens:
    """One for each note and one more for each bar's end, with the note before it."""

    bar: Ints
    step: Ints  # STEPS at a bar's end
    pitch: Ints
    length: Ints
    before: Ints  # (tokens, 4): step, pitch, length and move

    @classmethod
    def of(cls, bars: Bars, rows: Ints, last_pitch: int) -> _Tokens:
        bar, step = np.nonzero(np.pad(bars["pitch"], ((0, 0), (0, 1)), constant_values=1))
        inside = np.minimum(step, STEPS - 1)
        pitch, length = (bars[field][bar, inside].astype(np.int64) * (step < STEPS) for field in ("pitch", "length"))
        latest = np.roll(np.maximum.accumulate(np.where(pitch > 0, np.arange(len(bar)), -1)), 1)
        latest[0] = -1
        previous = np.where((latest >= 0) & (rows[bar[latest]] == rows[bar]), pitch[latest], last_pitch)
        step_before = np.roll(step, 1)
        move = np.where(step_before == START, MOVES - 1, np.roll(move_index(pitch, previous), 1))
        return cls(bar, step, pitch, length, np.column_stack([step_before, previous, np.roll(length, 1), move]))


class Decoder(nn.Module):
    offsets: Tensor
    moves: Tensor

    def __init__(self, width: int, code: int, memory: int, head: int) -> None:
        super().__init__()
        self.unfold = nn.Sequential(AspectLinear(code, 2 * width), nn.GELU(), AspectLinear(2 * width, width))
        self.level_gain = nn.Parameter(torch.linspace(0, 1, EXACT + 1)[:, None, None].repeat(1, len(Aspect), width))
        self.level_bias = nn.Parameter(torch.zeros(EXACT + 1, len(Aspect), width))
        self.rhythm_hazards = nn.Linear(width, HALF_STEPS)
        self.grids = nn.Embedding(2 * (STEPS // BEAT + 1), width)
        self.setting = nn.Linear(2 * CHORD_SIZE + 1, width)
        self.breaths = nn.Embedding(len(Breath), head)
        self.bar_summary = nn.Linear(2 * len(Aspect) * width + width, head)

        sizes = (STEPS + 1, PITCHES, len(LENGTHS), MOVES)
        self.register_buffer("offsets", torch.tensor([0, *np.cumsum(sizes[:-1])]), persistent=False)
        self.notes = nn.Embedding(sum(sizes), width)
        self.lstm = nn.LSTM(width, memory, batch_first=True)
        self.forget = nn.Dropout(0.3)  # without it the decoder learns its training songs by heart
        self.recall = nn.Linear(memory + width, 2 * head)

        self.hazards = nn.Linear(head, STEPS)
        self.places = Places(len(Aspect) * width)
        self.steps = nn.Embedding(STEPS, head)
        self.note_plan = nn.Linear(2 * width + 2 * CHORD_SIZE, head)
        self.deeper = nn.Linear(head, head)
        self.pitches = nn.Linear(head + 2 * width, PITCHES + MOVES + 12)
        self.length_inputs = nn.Linear(head + width, width)
        self.length_pitches = nn.Embedding(PITCHES, width)
        self.lengths = nn.Linear(width, len(LENGTHS))
        every = np.arange(PITCHES)
        self.register_buffer("moves", PITCHES + torch.as_tensor(move_index(every, every[:, None])), persistent=False)
        for embedding in (self.grids, self.breaths, self.notes, self.steps, self.length_pitches):
            nn.init.normal_(embedding.weight, std=0.3)
        nn.init.constant_(self.hazards.bias, -3)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(array, np.int64), device=self.offsets.device)

    def components(self, codes: Tensor, levels: Tensor) -> Tensor:
        """The paper's components v: codes unfolded, and weighed by how closely to follow each."""
        aspects = torch.arange(len(Aspect), device=codes.device)
        gain = self.level_gain[levels, aspects] * (levels != FREE)[..., None]
        components: Tensor = self.unfold(codes) * gain + self.level_bias[levels, aspects]
        return components

    def silence(self, count: int) -> Tensor:
        """Components that say nothing."""
        return self.level_bias[FREE].expand(count, 2, -1, -1)

    def guide(self, bars: Bars, components: Tensor) -> Guide:
        """`bars` gives only the setting here: metre, mode, chords and breath."""
        split, steps = (bars[field].astype(np.int64)[:, None] for field in ("split", "steps"))
        code = bars["chords"][..., None]
        chords = np.concatenate([code >> np.arange(12) & 1, (code >> 12 == np.arange(12)) & (code > 0)], -1)
        halves = np.concatenate([chords[:, 0], chords[np.arange(len(bars)), split[:, 0] // CHORD_STEPS]], -1)
        setting = self.setting(self.tensor(np.column_stack([halves, bars["minor"]])).float())
        setting = setting + self.grids(self.tensor(-(-steps[:, 0] // BEAT) * 2 + bars["compound"]))
        summary = self.bar_summary(torch.cat([components.flatten(1), setting], 1))

        place = np.minimum(np.where(split > STEP, STEP, STEP - split + HALF_STEPS), STEPS - 1)
        hazards = self.rhythm_hazards(components[:, :, Aspect.RHYTHM]).flatten(1).gather(1, self.tensor(place))
        coming = np.concatenate([chords, np.concatenate([chords[:, 1:], chords[:, -1:]], 1)], -1)
        return Guide(
            components,
            (3 * hazards).masked_fill(self.tensor(steps <= STEP).bool(), -1e4),
            setting,
            summary + self.breaths(self.tensor(bars["breath"])),
            self.tensor(coming).float(),
            self.tensor(split[:, 0]),
        )

    def inputs(self, guide: Guide, bar: Tensor, before: Tensor) -> Tensor:
        """The LSTM's input: the last note's step, pitch, length and move, in its bar's setting."""
        inputs: Tensor = self.notes(before + self.offsets).sum(1) + guide.for_memory.index_select(0, bar)
        return inputs

    def onset_logits(self, guide: Guide, bar: Tensor, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        """For each step, the odds of an onset there given none since the last; and a context for the pitch."""
        recalled = self.recall(torch.cat([self.forget(remembered), inputs], 1)).unflatten(1, (2, -1))
        for_onset, for_pitch = (recalled + guide.for_heads.index_select(0, bar)[:, None]).unbind(1)
        return self.hazards(gelu(for_onset)) + guide.hazards.index_select(0, bar), for_pitch

    def pitch_logits(
        self, guide: Guide, bar: Tensor, context: Tensor, step: Tensor, previous: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Votes for a pitch, for a move from the previous one and for a pitch class; and a context for the length."""
        late = step >= guide.split[bar]
        here = guide.halves.flatten(2).flatten(0, 1).index_select(0, 2 * bar + late) * self.places(
            step - guide.split[bar] * late
        )
        rhythm, tune = here.tensor_split([guide.halves.shape[-1]], 1)
        chord = guide.chords[bar, step // CHORD_STEPS]
        hidden = gelu(context + self.steps(step) + self.note_plan(torch.cat([tune, chord], 1)))
        hidden = hidden + gelu(self.deeper(hidden))
        votes = self.pitches(torch.cat([hidden, tune], 1))
        logits = votes[:, :PITCHES] + votes.gather(1, self.moves[previous]) + votes[:, -12:].repeat(1, PITCHES // 12)
        return logits, self.length_inputs(torch.cat([hidden, rhythm], 1))

    def length_logits(self, context: Tensor, pitch: Tensor) -> Tensor:
        logits: Tensor = self.lengths(gelu(context + self.length_pitches(pitch)))
        return logits

    def forward(
        self, bars: Bars, components: Tensor, rows: Ints, memory: Memory | None = None, last_pitch: int = 0
    ) -> Losses:
        """Score written bars. `rows` numbers the passages: bars with one number follow each other from `memory`."""
        tokens = _Tokens.of(bars, rows, last_pitch)
        guide = self.guide(bars, components)
        bar, step, before = self.tensor(tokens.bar), self.tensor(tokens.step), self.tensor(tokens.before)
        inputs = self.inputs(guide, bar, before)

        row = rows[tokens.bar]
        column = np.arange(len(row)) - np.searchsorted(row, row)
        count, longest = int(row[-1]) + 1, int(column.max()) + 1
        slot = self.tensor(row * longest + column)
        padded = inputs.new_zeros(count * longest, inputs.shape[1]).index_copy(0, slot, self.forget(inputs))
        start = memory and (memory[0].expand(1, count, -1).contiguous(), memory[1].expand(1, count, -1).contiguous())
        remembered = self.lstm(padded.view(count, longest, -1), start)[0].flatten(0, 1).index_select(0, slot)

        hazards, context = self.onset_logits(guide, bar, inputs, remembered)
        every = torch.arange(STEPS, device=step.device)
        passed = (every > torch.where(before[:, :1] == START, -1, before[:, :1])) & (every <= step[:, None])
        onsets = binary_cross_entropy_with_logits(
            hazards.float(), (every == step[:, None]).float(), passed.float(), reduction="none"
        )

        is_note = tokens.step < STEPS
        note, pitch, length = (
            self.tensor(x) for x in (np.flatnonzero(is_note), tokens.pitch[is_note], tokens.length[is_note])
        )
        logits, context = self.pitch_logits(
            guide, bar[note], context.index_select(0, note), step[note], before[note, 1]
        )
        pitches = cross_entropy(logits.float(), pitch, reduction="none")
        lengths = cross_entropy(self.length_logits(context, pitch).float(), length, reduction="none")
        by_step = onsets.new_zeros(len(bars), STEPS).index_add(0, bar, onsets)
        late = every >= guide.split[:, None]
        half = 2 * bar[note] + late[bar[note], step[note]]
        return Losses(
            torch.stack([(by_step * ~late).sum(1), (by_step * late).sum(1)], 1),
            *(x.new_zeros(2 * len(bars)).index_add(0, half, x).view(-1, 2) for x in (pitches, lengths)),
        )

    def remember(self, bars: Bars, memory: Memory | None = None, last_pitch: int = 0) -> Memory:
        """The LSTM's state after hearing these bars in order."""
        tokens = _Tokens.of(bars, np.zeros(len(bars), np.int64), last_pitch)
        inputs = self.inputs(
            self.guide(bars, self.silence(len(bars))), self.tensor(tokens.bar), self.tensor(tokens.before)
        )
        after: Memory = self.lstm(inputs[None], memory)[1]
        return after
