"""A song as the harmony network sees it: eighth-note frames by twelve pitch classes.

Parts, instruments and velocities are left out, and heights count from the song's own low notes, so that a band and a
piano look alike and transposing a song only rotates its pitch classes.
"""

from dataclasses import dataclass

import numpy as np

from melograft.engine.music.notes import Flags, Floats, Ints, Notes
from melograft.engine.music.song import Song

FEATURES = 17
FIRST_UNPITCHED_PROGRAM = 115  # General MIDI's wood block, drums and sound effects
MOST_FRAMES = 200_000  # 14 hours at 120 bpm; a longer file gets longer frames, which bounds the memory
LONGEST_FRAMES = 64  # a note held for longer has died away, or was never released


@dataclass(frozen=True)
class Frames:
    edges: Ints  # in ticks; one more than there are frames
    features: Floats  # (frames, 12, FEATURES)
    bar: Ints
    on_beat: Flags
    sounding: Flags
    bare: bool  # one voice, so there are no chords to find


def harmonic_notes(song: Song) -> Notes:
    """The notes whose pitch means something."""
    tuned = Notes.joined(
        part.notes for part in song.pedalled.parts if not part.drums and part.program < FIRST_UNPITCHED_PROGRAM
    )
    return tuned or song.pitched_notes


def _grid(song: Song, step: int) -> tuple[Ints, Ints]:
    """Ticks `step` apart that start again at each bar line, and the bar of each."""
    counts = -(-np.diff(song.bar_lines) // step)
    bars = np.repeat(np.arange(song.bar_count), counts)
    return song.bar_lines[bars] + step * (np.arange(len(bars)) - (np.cumsum(counts) - counts)[bars]), bars


def _grid_lag(song: Song, notes: Notes) -> int:
    """How many ticks the playing lies after the file's eighth notes, or before them; 0 unless that is plain."""
    eighth, places = song.ticks_per_quarter // 2, 12
    place = np.rint((notes.onset - song.bar_lines[song.bar_at(notes.onset)]) * places / eighth).astype(int) % places
    weight = np.bincount(place, np.minimum(notes.duration, 4 * eighth), places)
    near = weight + 0.6 * (np.roll(weight, 1) + np.roll(weight, -1))
    best = int(near.argmax())
    return ((best + 5) % places - 5) * eighth // places if near[best] > 1.5 * near[0] else 0


def frames_of(song: Song) -> Frames:
    notes = harmonic_notes(song)
    quarter = song.ticks_per_quarter
    eighth = quarter // 2
    starts, bars = _grid(song, eighth * (1 + int(song.bar_lines[-1]) // (eighth * MOST_FRAMES)))
    edges = np.append(starts, song.bar_lines[-1])
    edges[1:-1] = np.clip(edges[1:-1] + _grid_lag(song, notes), 1, edges[-1] - 1)
    features = np.zeros((len(starts), 12, FEATURES), np.float32)
    if len(notes):
        features[..., :13] = _pitch_features(notes, edges)

    into_bar, bar_length = starts - song.bar_lines[bars], np.diff(song.bar_lines)[bars]
    changes = song.timeline.metres
    beats = np.array([metre.beat_ticks(quarter) for _, metre in changes])
    on_beat = into_bar % beats[np.searchsorted([tick for tick, _ in changes], starts, "right") - 1] == 0
    sounding = features[..., 0].sum(1) > 0
    bare = _is_one_voice(notes, quarter)
    features[..., 13:16] = np.stack([on_beat, into_bar == 0, on_beat & (2 * into_bar == bar_length)], -1)[:, None]
    features[..., 16] = bare
    return Frames(edges, features, bars, on_beat, sounding, bare)


def _is_one_voice(notes: Notes, quarter: int) -> bool:
    """Doubling at the octave and legato overlaps still make one voice."""
    overlap = np.minimum(notes.end[:-1], notes.end[1:]) - notes.onset[1:]
    together = (np.diff(notes.onset) < quarter // 16) | (overlap > quarter // 3)
    return bool((together & (np.diff(notes.pitch) % 12 != 0)).sum() <= 0.04 * len(notes))


def _pitch_features(notes: Notes, edges: Ints) -> Floats:
    count = len(edges) - 1
    start, end = (np.interp(ticks, edges, np.arange(count + 1)) for ticks in (notes.onset, notes.end))
    length = np.clip(end - start, 0.3, LONGEST_FRAMES)
    # A note played a hair early belongs to the frame that it anticipates.
    frame = np.minimum(start + 0.25, count - 1).astype(int)
    on_frame = start - frame < 0.25
    start = np.where(on_frame, frame, start)
    end = np.minimum(start + length, count)
    lowest_c = int(notes.pitch.min()) // 12 * 12
    column = notes.pitch - lowest_c
    width = int(column.max()) // 12 * 12 + 12

    # How much of each frame each pitch fills, summed from where that rises and falls.
    at, sign = np.concatenate([start, end]), np.repeat([1.0, -1.0], len(notes))
    cell = at.astype(int) * width + np.tile(column, 2)
    steps = np.bincount(
        np.append(cell, cell + width), np.append(sign * (1 - at % 1), sign * (at % 1)), (count + 2) * width
    )
    roll = steps.reshape(-1, width)[:count].cumsum(0).astype(np.float32).clip(0, 1)
    roll *= roll > 0.15
    height = ((np.arange(width) - np.percentile(column, 10)) / 12).astype(np.float32)
    registers = np.stack([np.ones_like(height), 1 - height, 1 - abs(height - 1.2), height - 1.5]).clip(0, 1)

    features = np.zeros((13, count, 12), np.float32)
    octaves = roll.reshape(count, -1, 12).transpose(1, 0, 2).copy()
    features[0] = octaves.max(0)
    features[1:5] = np.einsum("rop,ofp->rfp", registers.reshape(4, -1, 12), octaves) / 1.5
    features[5, frame[on_frame], column[on_frame] % 12] = 1
    features[6, frame[~on_frame], column[~on_frame] % 12] = 1
    np.maximum.at(features[7].reshape(-1), frame * 12 + column % 12, (np.log2(1 + length) / 3).astype(np.float32))

    held = roll > 0
    rows = np.flatnonzero(held.any(1))
    bottom, top = held.argmax(1)[rows], width - 1 - held[:, ::-1].argmax(1)[rows]
    features[8, rows, bottom % 12] = 1
    features[9, rows, bottom % 12] = (1 - height[bottom] / 1.5).clip(0, 2)
    features[10, rows, top % 12] = 1
    lowest = np.full(count + 6, width)
    np.minimum.at(lowest, frame + 3, column)
    rows = np.flatnonzero(lowest[3:-3] < width)
    struck = lowest[3:-3][rows]
    features[11, rows, struck % 12] = (1 - height[struck] / 2).clip(0.1, 2)
    # The foot of a broken chord is its bass, though it may have stopped sounding.
    features[12, rows, struck % 12] = struck == np.min([lowest[rows + shift] for shift in range(7)], 0)
    return features.transpose(1, 2, 0)
