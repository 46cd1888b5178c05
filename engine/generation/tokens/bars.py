"""The token format: bars as numpy records, shared by training and the app.

Pitches are moved into C major or A minor with the tune's middle near `MIDDLE`; 0 is no onset.
"""

from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from melograft.engine.music.chart import CHORD_STEPS, BarChords, transposed
from melograft.engine.music.grid import STEPS
from melograft.engine.music.harmony import Chord
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.qualities import MAJOR_SCALE

PITCHES, MIDDLE = 60, 30
LEGATO = 0  # lasts until the next onset or the bar line
LENGTHS = np.array([LEGATO, 1, 2, 3, 4, 6, 8, 9, 12, 15, 18, 21, 24, 30, 36, 42, 48, 60, 72, 96])
STEP = np.arange(STEPS)
# A chromatic note counts as an altered form of the scale step that it most often stands for.
DEGREE = np.array([0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6])[np.arange(PITCHES) % 12] + np.arange(PITCHES) // 12 * 7
WHITE_KEYS = np.array([12 * octave + step for octave in range(PITCHES // 12) for step in MAJOR_SCALE])
PAUSE = 0.5  # a tune breathes where this much of a bar passes with no new note

BAR = np.dtype(
    [
        ("pitch", np.uint8, STEPS),
        ("length", np.uint8, STEPS),  # an index into LENGTHS
        ("chords", np.uint16, STEPS // CHORD_STEPS),  # as `chord_code` packs them
        ("steps", np.uint8),
        ("split", np.uint8),  # where the second half starts
        ("compound", np.uint8),
        ("minor", np.uint8),
        ("breath", np.uint8),
    ]
)
Bars = NDArray[Any]


class Breath(IntEnum):
    ANY = 0
    FLOWS = 1
    PAUSES = 2
    CLOSES = 3  # pauses on the tonic


def chord_code(chord: Chord | None) -> int:
    """Twelve bits of tones, with the bass above them."""
    return chord.tone_bits | chord.bass << 12 if chord else 0


@cache
def chord_codes(chords: BarChords, shift: int) -> tuple[int, ...]:
    """As a bar's record holds them, where `shift` leads from the model's key to the chords'."""
    codes = tuple(map(chord_code, transposed(chords, -shift)))
    return codes + codes[-1:] * (STEPS // CHORD_STEPS - len(codes))


def tonic(bars: Bars) -> Ints:
    return np.asarray(np.where(bars["minor"], 9, 0))


def second_half(bars: Bars) -> NDArray[np.bool_]:
    return np.asarray(bars["split"][..., None] <= STEP)


def note_counts(bars: Bars) -> Ints:
    """Notes in each half: (..., 2)."""
    onset = bars["pitch"] > 0
    late = (onset & second_half(bars)).sum(-1)
    return np.stack([onset.sum(-1) - late, late], -1)


def first_step(bars: Bars) -> Ints:
    """The bar's length where it is silent."""
    onset = bars["pitch"] > 0
    return np.where(onset.any(-1), onset.argmax(-1), bars["steps"]).astype(np.int64)


def last_step(bars: Bars) -> Ints:
    """-1 where the bar is silent."""
    return np.asarray(np.where(bars["pitch"] > 0, STEP, -1).max(-1))


def pitch_at(bars: Bars, step: Ints) -> Ints:
    return np.take_along_axis(bars["pitch"], np.clip(step, 0, STEPS - 1)[..., None], -1)[..., 0].astype(np.int64)


def next_onsets(bars: Bars, wait: Ints | int = 0) -> Ints:
    """For each step, the next onset after it; past the last, `wait` steps beyond the bar line."""
    beyond = (bars["steps"].astype(np.int64) + wait)[..., None]
    onsets = np.concatenate([np.where(bars["pitch"] > 0, STEP, beyond)[..., 1:], beyond], -1)
    return np.minimum.accumulate(onsets[..., ::-1], -1)[..., ::-1]


def longest_gap(bars: Bars, wait: Ints | int) -> tuple[Floats, Ints]:
    """Each bar's longest time from an onset to the next, in bars, and that onset. The next note is `wait` steps off."""
    gaps = np.where(bars["pitch"] > 0, next_onsets(bars, wait) - STEP, 0)
    step = STEPS - 1 - gaps[..., ::-1].argmax(-1)
    return gaps.max(-1) / bars["steps"], step


def inner_gap(bars: Bars) -> Floats:
    """The longest gap between two of a bar's own notes. The hold that ends a tune is no breath."""
    inner = (bars["pitch"] > 0) & (last_step(bars)[..., None] > STEP)
    return np.asarray((inner * (next_onsets(bars) - STEP)).max(-1) / bars["steps"])


def waits(bars: Bars) -> Ints:
    """How long after each bar of a tune the next note comes, up to a bar. The last bar waits that long."""
    return np.append(first_step(bars[1:]), bars["steps"][-1])


def breaths(bars: Bars, wait: Ints | int) -> Ints:
    gap, step = longest_gap(bars, wait)
    resting = np.where(pitch_at(bars, step) % 12 == tonic(bars), Breath.CLOSES, Breath.PAUSES)
    return np.where(gap >= PAUSE, resting, Breath.FLOWS)


def sounding_steps(bars: Bars) -> Ints:
    """The length in steps of the note at each onset. Only a bar's last note can pass its bar line."""
    room = next_onsets(bars) - STEP
    written = LENGTHS[bars["length"]]
    is_last = last_step(bars)[..., None] == STEP
    return np.where((written == LEGATO) | ~is_last & (room < written), room, written)


def length_index(steps: Floats | Ints) -> Ints:
    ratios = np.maximum(steps, 0.5)[..., None] / LENGTHS[1:]
    misses = np.abs(np.log(ratios))
    return np.asarray(1 + misses.argmin(-1))


def stepped(pitch: NDArray[Any], degrees: Ints | int) -> Ints:
    """Pitches moved along the scale. Silence, and what does not move, stay as they are."""
    moved = WHITE_KEYS[np.clip(DEGREE[pitch] + degrees, 1, len(WHITE_KEYS) - 1)]
    return np.where((pitch > 0) & (degrees != 0), moved, pitch).astype(np.int64)


def spliced(early: Bars, late: Bars, cut: Ints) -> Bars:
    """`early` with the notes of `late` from step `cut` on."""
    bars = early.copy()
    taken = (cut[..., None] <= STEP) & (early["steps"][..., None] > STEP)
    for field in ("pitch", "length"):
        bars[field] = np.where(taken, late[field], early[field])
    return bars


def with_notes(setting: Bars, notes: Bars) -> Bars:
    """The notes of some bars in the metre, key and chords of others."""
    return spliced(setting, notes, np.zeros(setting.shape, np.int64))


def same_notes(these: Bars, those: Bars) -> NDArray[np.bool_]:
    return np.asarray((these["pitch"] == those["pitch"]).all(-1) & (these["steps"] == those["steps"]))


def first_equals(*columns: NDArray[Any]) -> Ints:
    """For each row, the first row that is the same in all these columns."""
    firsts: dict[bytes, int] = {}
    rows = np.column_stack(columns)
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
    return np.fromiter(map(firsts.setdefault, keys, range(len(keys)), strict=True), np.int64)
