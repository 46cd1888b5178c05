"""Content: variational codes for a bar, in heads with fixed meanings, and the rest of what is read from written bars.

Codes are shaped (..., 3 parts, 3 aspects, size). The parts are the two halves, and then the whole bar's figures
wherever in it they fall. Contour is in scale steps, so a sequence has its model's contour.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.bars import DEGREE, LENGTHS, PITCHES
from melograft.engine.generation.vae.layers import Sizes, Table
from melograft.engine.music.grid import BEAT, STEPS

WIDEST_MOVE = 9  # in scale steps
MOVES = 2 * WIDEST_MOVE + 2  # the last is for a note with nothing before it
HALF_STEPS = STEPS // 2
PARTS, FIGURES = 3, 2
INTERVALS, GAPS = 26, 49
ROLL = PITCHES + MOVES + 1


class Aspect(IntEnum):
    RHYTHM = 0
    CONTOUR = 1
    PITCH = 2


KINSHIPS = PARTS * len(Aspect)


class Reading(NamedTuple):
    """Written bars, each field shaped (tunes, bars, ...)."""

    codes: Tensor
    tracks: Tensor  # (steps, 2): what sounds at each step, as a row of `roll_table`, and the length of a new note
    chords: Tensor  # (2 halves)
    ends: Tensor  # (2, 3): the first note and the last
    counts: Tensor  # (2 halves): notes


def move_table() -> Table:
    """From one pitch to another."""
    moves = (DEGREE - DEGREE[:, None]).clip(-WIDEST_MOVE, WIDEST_MOVE) + WIDEST_MOVE
    moves[0] = MOVES - 1
    return Table(moves)


def roll_table() -> Table:
    """One step of a piano roll: the pitch that is held, the move if a note starts, and whether one does."""
    pitch, move = np.divmod(np.arange(PITCHES * (MOVES + 1)), MOVES + 1)
    columns = [np.eye(PITCHES)[pitch] * (pitch > 0)[:, None], np.eye(MOVES + 1)[move, 1:], move > 0]
    return Table(np.column_stack(columns).astype(np.float32))


def figures(notes: Tensor) -> Tensor:
    """For each note, what does not depend on its place: the wait and the interval since the last, and its pitch."""
    step, pitch, _ = notes.unbind(-1)
    gap, interval = F.pad(step.diff().clamp(0, GAPS - 1), (1, 0)), F.pad(pitch.diff().clamp(-12, 12) + 13, (1, 0))
    return torch.stack([gap, interval, pitch], -1)


class Encoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, hidden, aspects = sizes.encoder, 3 * sizes.encoder // 2, len(Aspect)
        self.moves = move_table()
        self.in_half, self.in_beat = nn.Embedding(HALF_STEPS, aspects * width), nn.Embedding(BEAT, aspects * width)
        values = (len(LENGTHS), MOVES, PITCHES, GAPS, INTERVALS, PITCHES)
        self.offsets, self.values = Table(np.cumsum([0, *values[:-1]])), nn.Embedding(sum(values), width)
        self.shared = nn.Parameter(torch.tensor([1.5, 0.5, 0.5]).repeat_interleave(width))
        # Each part and aspect has layers of its own.
        self.wider = nn.Parameter(torch.randn(KINSHIPS, width, hidden) / width**0.5)
        self.bias = nn.Parameter(torch.zeros(KINSHIPS * hidden))
        self.narrower = nn.Parameter(torch.randn(KINSHIPS, hidden, 2 * sizes.code) / hidden**0.5)
        self.log_scale = nn.Parameter(torch.full((KINSHIPS * sizes.code,), -1.5))

    def forward(self, notes: Tensor, split: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log variance of each code, for rows of notes in bars whose second halves start at `split`."""
        step, pitch, length = notes.unbind(-1)
        sung, late = pitch > 0, step >= split[..., None]
        move = self.moves.rows[F.pad(pitch[..., :-1], (1, 0)), pitch]
        columns = torch.cat([torch.stack([length, move, pitch], -1), figures(notes)], -1)
        in_place, anywhere = self.values(columns + self.offsets.rows).flatten(-2).chunk(2, -1)
        place = self.in_half((step - split[..., None] * late).clamp(max=HALF_STEPS - 1)) + self.in_beat(step % BEAT)
        halves = torch.stack([sung & ~late, sung & late], -2).float() @ (0.6 * place * (in_place + self.shared))
        parts = torch.cat([halves, sung[..., None, :].float() @ anywhere], -2) / 3
        x = parts.view(-1, KINSHIPS, self.wider.shape[1]).transpose(0, 1)
        x = F.gelu(torch.baddbmm(self.bias.view(KINSHIPS, 1, -1), x, self.wider)) @ self.narrower
        mu, log_var = x.transpose(0, 1).reshape(*split.shape, PARTS, len(Aspect), -1).chunk(2, -1)
        return mu, log_var - 4

    def kinships(self, these: Tensor, those: Tensor) -> Tensor:
        """How alike each pair of bars is, from 0 to 1: (tunes, these, those, 3 parts, 3 aspects)."""
        scale = self.log_scale.exp().view(KINSHIPS, 1, -1)
        ours, theirs = (codes.flatten(2, 3).transpose(1, 2) * scale for codes in (these, those))
        distances = ours.square().sum(-1)[..., None] + theirs.square().sum(-1)[..., None, :] - 2 * ours @ theirs.mT
        return torch.unflatten((-distances.clamp(min=0)).exp().permute(0, 2, 3, 1), -1, (PARTS, len(Aspect)))

    def read(self, notes: Tensor, codes: Tensor, chords: Tensor, split: Tensor, pitch_before: Tensor) -> Reading:
        step, pitch, length = notes.unbind(-1)
        sung = pitch > 0
        move = 1 + self.moves.rows[torch.cat([pitch_before[..., None], pitch[..., :-1]], -1), pitch]
        starts = step.new_zeros(*split.shape, STEPS + 1).scatter_(-1, step.where(sung, STEPS), sung.cumsum(-1))
        starts = starts[..., :STEPS]
        note = (starts.cummax(-1).values - 1).clamp(min=0)
        sounding = (MOVES + 1) * pitch.gather(-1, note) + move.gather(-1, note) * (starts > 0)
        tracks = torch.stack([sounding, (1 + length.gather(-1, note)) * (starts > 0)], -1)
        count, late = sung.sum(-1), (sung & (step >= split[..., None])).sum(-1)
        ends = notes.take_along_dim(F.pad((count - 1).clamp(min=0)[..., None], (1, 0))[..., None], -2)
        return Reading(codes, tracks, chords, ends, torch.stack([count - late, late], -1))


def whole_bars(kinships: Tensor, these: Tensor, those: Tensor) -> Tensor:
    """One kinship for each pair of bars with those counts, in which a half weighs as many notes as it has."""
    notes = these[..., None, :] + those[..., None, :, :]
    return (kinships[..., :FIGURES, :].mean(-1) * notes).sum(-1) / notes.sum(-1).clamp(min=1)
