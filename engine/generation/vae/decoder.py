"""A bar's notes, from its plan: a GRU that gives each note's onset and then its pitch, and at last the lengths.

Besides its own logits it takes votes, which it weighs note by note: from the piano rolls of the two sources and of the
survey, and from the chord. It also recalls what followed the last few notes when they were heard before.
Tensors are shaped (tunes, bars or draws, notes, ...), so training and sampling run the same code.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.bars import LENGTHS, PITCHES
from melograft.engine.generation.tokens.cues import Cue
from melograft.engine.generation.vae.attention import SURVEY_HEADS
from melograft.engine.generation.vae.encoder import GAPS, HALF_STEPS, MOVES, ROLL, WIDEST_MOVE, move_table, roll_table
from melograft.engine.generation.vae.layers import CHORD_FEATURES, Fields, Sizes, Table, chord_features
from melograft.engine.generation.vae.planner import SOURCE, BarPlan
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.grid import STEPS

RECALLED_BARS, RECALLED_NOTES, RECALL = 16, 12, 64
LONG_AGO = -1000
_INPUT, _VOTERS, _SYNC, _LEAP = 96, 2 + SURVEY_HEADS, 7, 24
_LENGTH_WIDTH = 48


class Setting(NamedTuple):
    """All that is known of a bar before its first note."""

    tune: Tensor  # indices that pick a bar's own row
    bar: Tensor
    steps: Tensor
    start: Tensor
    feed: Tensor
    halves: Tensor  # (2 halves, features)
    at_step: Tensor  # (steps, 7): each source's roll row and length, the chord's tones and bass, and the half
    onset_odds: Tensor  # (steps)
    onset_votes: Tensor  # (voters in each half, steps)
    mixes: Tensor
    marks: Tensor  # (2, pitches): nearness to the register and to the goal


class Recall(NamedTuple):
    keys: Tensor  # (tunes, 2 heads, notes, size)
    values: Tensor
    allowed: Tensor  # (tunes, 1, queries, notes)


def pasts_of(notes: Tensor, steps: Tensor, before: Tensor) -> Tensor:
    """The last three notes before each note and before each bar's end: (tunes, bars, notes + 1, 3, 2).

    Each is its time from this bar's line, and its pitch. `before` holds the three before the first bar.
    """
    lines = steps.cumsum(1) - steps
    sung = notes[..., 1] > 0
    timed = torch.stack([notes[..., 0] + lines[..., None], notes[..., 1]], -1).flatten(1, 2)
    order = (~sung).flatten(1).to(torch.uint8).argsort(dim=1, stable=True)
    stream = torch.cat([before, timed.take_along_dim(order[..., None], 1)], 1)
    sung_so_far = F.pad(sung, (1, 0)).flatten(1).cumsum(1)
    windows = stream.unfold(1, 3, 1).take_along_dim(sung_so_far[..., None, None], 1).mT
    pasts = torch.unflatten(windows, 1, (steps.shape[1], -1))
    return pasts - F.pad(lines[..., None, None, None], (0, 1))


class Decoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, memory = sizes.width, sizes.memory
        self.dropout = sizes.dropout
        self.chords, self.rolls, self.moves = chord_features(), roll_table(), move_table()
        pitch = np.arange(PITCHES)
        self.nearness = Table((-abs(pitch - pitch[:, None]) / 6 * (pitch[:, None] > 0)).astype(np.float32))
        self.intervals = Table((pitch - pitch[:, None]).clip(-_LEAP, _LEAP) + _LEAP)
        self.bits = Table((np.arange(1 << 12)[:, None] >> np.arange(12) & 1).astype(np.float32))
        self.lowest, self.highest = Table(np.array([0, -12] * 2)), Table(np.array([GAPS - 1, 12] * 2))

        self.whole = nn.Linear(width + 2 * CHORD_FEATURES, 2 * memory + _INPUT)
        self.half_in, self.half_mark = nn.Linear(2 * SOURCE + CHORD_FEATURES, memory), nn.Embedding(2, memory)
        self.half_out = nn.Linear(memory, 2 * memory + HALF_STEPS)
        self.past = Fields([GAPS, 25, GAPS, 25, STEPS, PITCHES, STEPS + 1], _INPUT + 2 * RECALL)
        self.sync = Fields([4 * _SYNC + 3] * 2, _INPUT)
        self.gru = nn.GRU(_INPUT, memory, batch_first=True)
        self.query, self.mixer = nn.Linear(memory, RECALL), nn.Linear(memory + RECALL, memory)
        self.onset_head = nn.Linear(memory, STEPS + GAPS + 2 * _VOTERS)
        self.onset = Fields([STEPS, GAPS, PITCHES], memory)
        self.sounding = nn.Embedding(2 * len(self.rolls.rows), 32)
        self.pitch_in = nn.Linear(memory + 2 * 32 + 24, memory)
        self.pitch_head = nn.Linear(memory, PITCHES + 2 * _LEAP + 1 + 3 * _VOTERS + 4)
        turns = np.append(np.sign(np.arange(MOVES - 1) - WIDEST_MOVE), 2)
        self.same_turn = Table((turns[:, None] == turns).astype(np.float32))
        self.length_in, self.length_head = nn.Linear(memory, _LENGTH_WIDTH), nn.Linear(_LENGTH_WIDTH, len(LENGTHS) + 2)
        self.room = Fields([STEPS + 1, 2, len(LENGTHS) + 1, len(LENGTHS) + 1], _LENGTH_WIDTH)

    def setting(
        self, plan: BarPlan, names: Tensor, chords: Tensor, cues: Tensor, mixes: Tensor, goal: Tensor
    ) -> Setting:
        """`names` are the halves' chords and `chords` those of each half beat. `goal` is the pitch to lead to."""
        tunes, bars, steps = plan.echo.tracks.shape[:3]
        step = torch.arange(steps, device=cues.device)
        split, features = cues[..., Cue.SPLIT, None], self.chords.rows[names]
        late = (step >= split).expand(tunes, bars, steps)
        memory = self.gru.hidden_size
        start, shared, feed = self.whole(torch.cat([plan.whole, features.flatten(2)], -1)).split(
            [memory, memory, _INPUT], -1
        )
        halves = self.half_in(torch.cat([plan.halves, features], -1)) + self.half_mark.weight + shared[:, :, None]
        halves, odds = self.half_out(F.gelu(halves)).split([2 * memory, HALF_STEPS], -1)
        odds = odds.flatten(2).gather(2, (step + late * (HALF_STEPS - split)).clamp(max=STEPS - 1))

        tracks, chord = torch.stack([plan.echo.tracks, plan.content.tracks], -1), chords[..., step // CHORD_STEPS]
        at_step = torch.cat(
            [tracks.flatten(-2), torch.stack([chord & 0xFFF, (chord > 0) << (chord >> 12), late], -1)], -1
        )
        votes = torch.cat([tracks[..., 1, :] > 0, mixes[..., -1].expand(-1, bars, -1, -1)], -1)
        votes = torch.cat([votes * ~late[..., None], votes * late[..., None]], -1).mT
        marks = self.nearness.rows[torch.stack([cues[..., Cue.REGISTER], goal], -1)]
        tune, bar = torch.arange(tunes, device=cues.device)[:, None, None], torch.arange(bars, device=cues.device)
        bar_steps = cues[..., Cue.STEPS, None]
        return Setting(
            tune,
            bar[:, None],
            bar_steps,
            start.tanh(),
            feed[:, :, None],
            halves,
            at_step,
            odds[:, :, None],
            votes,
            mixes,
            marks[:, :, None],
        )

    def embedded(self, pasts: Tensor, steps: Tensor) -> tuple[Tensor, ...]:
        """The last three notes as the GRU's input, as a key to recall by, and as a value to recall."""
        moves = pasts.diff(dim=-2).flatten(-2).clamp(self.lowest.rows, self.highest.rows) - self.lowest.rows
        time, pitch = pasts[..., 2, :].unbind(-1)
        columns = torch.cat([moves, torch.stack([time % steps, pitch, (-time).clamp(0, STEPS)], -1)], -1)
        return tuple((2 * self.past(columns)).split([_INPUT, RECALL, RECALL], -1))

    def in_sync(self, at_step: Tensor, pitch: Tensor) -> Tensor:
        """For each source, whether it had a note where this one is, and how far off its pitch was. 0 says nothing."""
        held = at_step[..., :2] // (MOVES + 1)
        off = (pitch[..., None] - held).clamp(-_SYNC, _SYNC) + _SYNC + 1
        return (off + (2 * _SYNC + 1) * (at_step[..., 2:4] > 0)) * (held > 0)

    def think(
        self, setting: Setting, pasts: Tensor, sync: Tensor, recall: Recall, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """What the next note is drawn from, after each of these pasts; and the GRU's last state."""
        x, key, _ = self.embedded(pasts, setting.steps)
        x = F.dropout(x + self.sync(sync) + setting.feed, self.dropout, self.training)
        hidden, state = self.gru(x.flatten(0, 1), state)
        hidden = hidden.view(*x.shape[:3], -1)
        query = (self.query(hidden) + key).reshape(len(x), -1, 2, RECALL // 2).transpose(1, 2)
        recalled = F.scaled_dot_product_attention(query, *recall, scale=0.5).transpose(1, 2).reshape(key.shape)
        half = setting.at_step[setting.tune, setting.bar, pasts[..., 2, 0].clamp(min=0), 6]
        halves = setting.halves[..., : hidden.shape[-1]][setting.tune, setting.bar, half]
        thought = F.gelu(self.mixer(torch.cat([hidden, recalled], -1)) + halves)
        return F.dropout(thought, self.dropout, self.training), state

    def onsets(self, setting: Setting, thought: Tensor, last_time: Tensor) -> Tensor:
        """Log chances of the next onset at each step, then of the bar's end. Each step in turn may take the note."""
        by_step, by_gap, weights = self.onset_head(thought).split([STEPS, GAPS, 2 * _VOTERS], -1)
        step = torch.arange(setting.onset_odds.shape[-1], device=thought.device)
        gap = step - last_time[..., None]
        odds = by_step[..., : len(step)] + by_gap.gather(-1, gap.clamp(0, GAPS - 1)) + setting.onset_odds
        odds = (odds + 3 * weights @ setting.onset_votes - 2).where((gap > 0) & (step < setting.steps[..., None]), -100)
        passed = F.logsigmoid(-odds).cumsum(-1)
        return torch.cat([passed + odds, passed[..., -1:]], -1)

    def pitches(self, setting: Setting, thought: Tensor, last: Tensor, step: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits for a note at `step` after the note `last`; with its hidden layer, and its row of `at_step`."""
        time, pitch = last.unbind(-1)
        at_step = setting.at_step[setting.tune, setting.bar, step]
        sources, chord = at_step[..., :2], self.bits.rows[at_step[..., 4:6]]
        sounding = self.sounding(sources + sources.new_tensor([0, len(self.rolls.rows)])).flatten(-2)
        hidden = self.pitch_in(torch.cat([thought, sounding, chord.flatten(-2)], -1))
        hidden = hidden + self.onset(torch.stack([step, (step - time).clamp(0, GAPS - 1), pitch], -1))
        hidden = F.gelu(hidden + setting.halves[..., thought.shape[-1] :][setting.tune, setting.bar, at_step[..., 6]])
        logits, by_interval, weights, to_chord, to_marks = self.pitch_head(hidden).split(
            [PITCHES, 2 * _LEAP + 1, 3 * _VOTERS, 2, 2], -1
        )
        mixes = setting.mixes[setting.tune, setting.bar % setting.mixes.shape[1], step]
        rolls = torch.cat([self.rolls.rows[sources], mixes], -2)
        same_pitch, same_move, same_turn = (3 * weights.unflatten(-1, (3, _VOTERS)) @ rolls).unbind(-2)
        by_move = same_move[..., PITCHES : ROLL - 1] + same_turn[..., PITCHES : ROLL - 1] @ self.same_turn.rows
        logits = logits + same_pitch[..., :PITCHES] + by_move.gather(-1, self.moves.rows[pitch])
        logits = (
            logits + by_interval.gather(-1, self.intervals.rows[pitch]) + (to_marks[..., None] * setting.marks).sum(-2)
        )
        in_chord = (to_chord[..., None] * chord).sum(-2, keepdim=True)
        return (logits.unflatten(-1, (-1, 12)) + in_chord).flatten(-2), hidden, at_step

    def lengths(self, setting: Setting, hidden: Tensor, at_step: Tensor, step: Tensor, sung: Tensor) -> Tensor:
        """Logits for each note's length, once it is known where the next starts."""
        is_last = ~F.pad(sung[..., 1:], (0, 1))
        room = (torch.where(is_last, setting.steps, step.roll(-1, -1)) - step).clamp(0, STEPS)
        theirs = at_step[..., 2:4]
        x = self.length_in(hidden) + 2 * self.room(torch.cat([torch.stack([room, is_last], -1), theirs], -1))
        logits, leanings = self.length_head(F.gelu(x)).split([len(LENGTHS), 2], -1)
        return F.pad(logits, (1, 0)).scatter_add(-1, theirs, 3 * leanings)[..., 1:]


def recall_of(keys: Tensor, values: Tensor, allowed: Tensor) -> Recall:
    """From (tunes, bars, notes, size), and (tunes, queries, bars, notes). A blank entry recalls nothing."""
    padded = (F.pad(x.flatten(1, 2), (0, 0, 1, 0)) for x in (keys, values))
    keys, values = (torch.unflatten(x, -1, (2, -1)).transpose(1, 2) for x in padded)
    return Recall(keys, values, F.pad(allowed.flatten(2), (1, 0), value=True)[:, None])
