"""How well bar lines are found in files played with no click, and how often a right grid is mistaken for none.

python -m tests.benchmarks.beats DATA [pop] [concert] [grids]

The score is the F-measure of the bar lines, within 70 ms. The baseline is a classic beat tracker (Ellis, 2007: one
tempo by autocorrelation, then dynamic programming) on the same notes, with bars laid on its beats by their long notes.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from melograft.engine.analysis.timing.no_click import grid_fit, with_its_own_beats
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.training.data.split import song_files

FRAME, TOLERANCE = 0.02, 0.07


def f_measure(true, found):
    found = found[(found > true[0] - 0.1) & (found < true[-1] + 0.1)]
    hits = sum(np.abs(found - at).min(initial=1) <= TOLERANCE for at in true)
    return 2 * hits / (len(true) + len(found))


def classic_bar_seconds(song):
    notes = song.pitched_notes
    start, end = song.timeline.seconds_at([notes.onset, notes.end])
    frames, length = np.rint(start / FRAME).astype(int), np.minimum(end - start, 2)
    strength, accent = (np.convolve(np.bincount(frames, x), np.hanning(7), "same") for x in (length**0.5, length**2))
    strength, lags = (strength - strength.mean()) / strength.std(), np.arange(14, 75)
    usual = np.exp(-(np.log2(lags * FRAME / 0.65) ** 2))
    period = lags[np.argmax(usual * [strength[lag:] @ strength[:-lag] for lag in lags])]
    gaps = np.arange(period // 2, 2 * period)
    score, before = np.append(np.zeros(2 * period), strength), {}
    for frame in range(2 * period, len(score)):
        ways = score[frame - gaps] - 50 * np.log(gaps / period) ** 2
        score[frame] += ways.max()
        before[frame] = frame - gaps[ways.argmax()]
    beats = [len(score) - period + score[-period:].argmax()]
    while before[beats[-1]] in before:
        beats.append(before[beats[-1]])
    beats = np.array(beats[::-1]) - 2 * period
    choices = [beats[first::count] for count in (3, 4) for first in range(count)]
    return FRAME * max(choices, key=lambda lines: accent[lines].mean())


def bar_seconds(song):
    return song.timeline.seconds_at(song.bar_lines)


def measure(folder, kind):
    rows, seconds = [], []
    for name, answer in json.loads((folder / "answers.json").read_text()).items():
        if answer["kind"] == kind:
            song, started = read_midi(folder / f"{name}.mid"), time.process_time()
            heard = with_its_own_beats(song)
            seconds.append(time.process_time() - started)
            found = bar_seconds(heard or song), classic_bar_seconds(song), bar_seconds(song)
            rows.append([heard is not None, *(f_measure(np.array(answer["downbeats"]), lines) for lines in found)])
    print(
        kind, len(rows), "files: noticed {:.2f}, F {:.3f}, baseline {:.3f}, file's own {:.3f}".format(*np.mean(rows, 0))
    )
    print(f"A file takes {np.median(seconds):.2f} s.")


def count_firings(data):
    """Each file that fires is listed, since some karaoke files really have no grid."""
    seconds = []
    for file in song_files(data, "melody-tracks", "test")[::3]:
        with suppress(UnreadableMidi):
            song = read_midi(file.path)
            song.bar_lines, song.pitched_notes  # noqa: B018 - any analysis needs these
            started = time.process_time()
            heard = with_its_own_beats(song)
            seconds.append(time.process_time() - started)
            if heard:
                fits = f"{grid_fit(song):.2f} at {song.bpm:.0f} bpm, {grid_fit(heard):.2f} at {heard.bpm:.0f} bpm"
                print(f"{file.path.name}: fits {fits}")
    print(f"Those are of {len(seconds)} karaoke files. Deciding takes {1000 * np.median(seconds):.1f} ms.")
    print(f"{np.mean(np.array(seconds) > 0.02):.1%} took over 20 ms, and the mean is {1000 * np.mean(seconds):.0f} ms.")


def main(data, *kinds):
    for kind in kinds or ("pop", "concert", "on the grid", "grids"):
        count_firings(Path(data)) if kind == "grids" else measure(Path(data) / "cases" / "played", kind)


if __name__ == "__main__":
    main(*sys.argv[1:])
