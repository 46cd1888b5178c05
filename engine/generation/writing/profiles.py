"""The few facts about a bar that choosing needs."""

import numpy as np

from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.cues import WIDEST_STEP
from melograft.engine.generation.tokens.note_rows import note_rows
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.grid import BEAT

WIDEST_LEAP = 7  # semitones; a wider move is one that a singer feels
_FACTS = "first last first_pitch last_pitch steps inner_gap notes height skips leaps stays on_tonic clash hanging"
PROFILE = np.dtype([(name, np.float32) for name in _FACTS.split()])
Profiles = np.ndarray


def profiles_of(bars: Bars) -> Profiles:
    step, pitch, _ = np.moveaxis(note_rows(bars), -1, 0)
    sung, steps = pitch > 0, bars["steps"].astype(np.int64)
    notes = sung.sum(-1)
    is_last = np.arange(sung.shape[-1]) == notes[..., None] - 1
    room = np.where(is_last, steps[..., None], np.roll(step, -1, -1)) - step
    moves = np.abs(np.diff(pitch)) * sung[..., 1:]
    chords = np.take_along_axis(bars["chords"], step // CHORD_STEPS, -1)
    clashes = sung & (chords > 0) & (chords >> pitch % 12 & 1 == 0)
    # Long notes, and those on a beat, count for more against their chords.
    prominence = sung * (np.minimum(room, 18) + 6 + 3 * (step % BEAT == 0))
    profiles = np.empty(bars.shape, PROFILE)
    profiles["first"], profiles["first_pitch"] = np.where(notes, step[..., 0], steps), pitch[..., 0]
    profiles["last"], profiles["last_pitch"] = (step * is_last).sum(-1), (last := (pitch * is_last).sum(-1))
    profiles["steps"], profiles["notes"] = steps, notes
    profiles["inner_gap"] = (room * (sung & ~is_last)).max(-1) / steps
    profiles["height"] = pitch.sum(-1) / np.maximum(notes, 1)
    profiles["skips"] = (moves > WIDEST_STEP).sum(-1) / np.maximum((moves > 0).sum(-1), 1)
    profiles["leaps"] = (moves > WIDEST_LEAP).sum(-1)
    profiles["stays"] = (sung[..., 1:] & (moves == 0)).sum(-1)
    profiles["on_tonic"] = last % 12 == 9 * bars["minor"]
    profiles["clash"] = (prominence * clashes).sum(-1) / np.maximum(prominence.sum(-1), 1)
    profiles["hanging"] = (clashes & is_last & (2 * room >= steps[..., None])).any(-1)
    return profiles
