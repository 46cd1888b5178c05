"""How often Capture finds the tempo, the downbeat and the written rhythm of an uneven performance.

python -m tests.benchmarks.capture DATA [SPLIT]

Two to eight bars of a real song are replayed from the start of a phrase, at the song's own tempo, by a simulated
player. The baseline takes the steady sixteenth grid that fits best, and the first note as the downbeat.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from melograft.engine.analysis.timing.places import beats_at
from melograft.engine.analysis.timing.rhythm_counts import weigh
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.capture import capture
from melograft.engine.training.rhythm.counting import (
    phrase_starts,
    playable,
    song_paths,
    written_beats,
)

SONGS_A_SOURCE = 150
ONSET_SECONDS, SPREAD_SECONDS, DRIFT, WANDER = 0.025, 0.008, 0.08, 0.01


def excerpts(data, split):
    """The kind, the song, and the excerpt's notes with their written beats."""
    rng, taken = np.random.default_rng(0), defaultdict(int)
    for path in rng.permutation(song_paths(data, split)):
        source = path.parts[-3]
        taken[source] += 1
        for song, notes in playable(path) if taken[source] <= SONGS_A_SOURCE else ():
            places = written_beats(song, notes)[0]
            beat_ticks = song.metre.beat_ticks(song.ticks_per_quarter)
            first = places[rng.choice(phrase_starts(places)[:12])]
            bar = 6 * song.metre.bar_ticks(song.ticks_per_quarter) // beat_ticks
            chosen = (places >= first) & (places <= (first + bar // 2) // bar * bar + rng.choice([2, 4, 4, 8]) * bar)
            _, chords = np.unique(places[chosen], return_inverse=True)
            if chords.max() >= 5 and 50 <= song.bpm <= 200:
                hands = "two hands" if weigh(chords, notes.pitch[chosen])[1] else "tune"
                kind = f"{source}, {hands}" if source != "nottingham" else f"{source}, {song.metre}"
                yield kind, song, notes[chosen], beats_at(places[chosen], song.metre)


def performed(song, notes, beats, rng):
    """Timed messages and the mean tempo. The tempo ramps and wanders, each onset errs, and chords are spread."""
    beat_ticks = song.metre.beat_ticks(song.ticks_per_quarter)
    ends = beats + notes.duration / beat_ticks * 0.9
    grid = np.arange(int(beats[0]), int(ends.max()) + 2)
    change = np.linspace(-1, 1, len(grid)) * rng.uniform(-DRIFT, DRIFT) / 2 + rng.normal(0, WANDER, len(grid)).cumsum()
    clock = np.cumsum(60 / song.bpm * beat_ticks / song.ticks_per_quarter * np.exp(change))
    _, chords = np.unique(beats, return_inverse=True)
    meant = np.interp(beats, grid, clock)
    on = meant + rng.normal(0, ONSET_SECONDS, len(beats))[chords] + rng.normal(0, SPREAD_SECONDS, len(beats))
    off = np.maximum(np.interp(ends, grid, clock), on + 0.03)
    messages = [(t, Message(0, 0x90, int(pitch), 90)) for t, pitch in zip(on, notes.pitch, strict=True)]
    messages += [(t, Message(0, 0x80, int(pitch))) for t, pitch in zip(off, notes.pitch, strict=True)]
    return messages, on, 60 * (beats[-1] - beats[0]) * beat_ticks / song.ticks_per_quarter / (meant[-1] - meant[0])


def steady_grid(on):
    """The baseline's tempo, and each note's place in quarters."""
    bpms = np.geomspace(70, 140, 400)
    fit = np.exp(2j * np.pi * on * bpms[:, None] / 15).mean(1)
    bpm, phase = bpms[abs(fit).argmax()], np.angle(fit[abs(fit).argmax()]) / 2 / np.pi
    sixteenths = np.rint(on * bpm / 15 - phase)
    return bpm, (sixteenths - sixteenths.min()) / 4


def marks(song, written, pitches, true_bpm, bpm, quarters, found_pitches, bar):
    """Tempo within 4%; the same up to halving or doubling; bar lines right; share of notes rightly spaced."""
    octaves = np.log2(bpm / true_bpm)
    factor = 2 ** round(octaves)
    near = abs(octaves - round(octaves)) < np.log2(1.04)
    truth = {(round(12 * q * factor), pitch) for q, pitch in zip(written, pitches, strict=True)}
    found = [(round(12 * q), pitch) for q, pitch in zip(quarters, found_pitches, strict=True)]
    shifts = [at - step for at, pitch in found for step, other in truth if other == pitch]
    shift = max(set(shifts), key=shifts.count)
    true_bar = song.metre.bar_ticks(12) * factor
    same_bars = max(true_bar, 12 * bar) % min(true_bar, 12 * bar) == 0 and shift % min(true_bar, 12 * bar) == 0
    return near and factor == 1, near, near and same_bars, sum((at - shift, p) in truth for at, p in found) / len(truth)


def main(data, split="test"):
    rng, rows, seconds = np.random.default_rng(1), defaultdict(list), []
    for kind, song, notes, beats in excerpts(Path(data), split):
        messages, on, true_bpm = performed(song, notes, beats, rng)
        started = time.process_time()
        clip = capture(messages, on.max() + 1, "").song
        seconds.append(time.process_time() - started)
        known = song, beats * song.metre.beat_ticks(24) / 24, notes.pitch, true_bpm
        found = clip.pitched_notes
        ours = marks(*known, clip.bpm, found.onset / clip.ticks_per_quarter, found.pitch, clip.metre.bar_ticks(24) / 24)
        row = (*ours, *marks(*known, *steady_grid(on), notes.pitch, 4))
        rows[kind].append(row)
        rows["all"].append(row)
    print(f"{'Capture (baseline)':28} clips  tempo        or half/double  downbeat     notes")
    for kind, marked in sorted(rows.items()):
        means = np.mean(marked, 0).reshape(2, 4).T
        print(f"{kind:28} {len(marked):5}", *(f" {ours:.2f} ({theirs:.2f}) " for ours, theirs in means))
    print(f"A capture takes {1000 * np.median(seconds):.0f} ms, and at worst {1000 * max(seconds):.0f} ms.")


if __name__ == "__main__":
    main(*sys.argv[1:])
