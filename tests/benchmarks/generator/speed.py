"""How long takes keep a composer waiting, with the model warm: python -m tests.benchmarks.generator.speed DATA"""

import sys
import time
from itertools import starmap
from pathlib import Path
from statistics import median

from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import read_midi
from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.forms import form_of_sections
from tests.benchmarks.generator.cases import pairs
from tests.benchmarks.generator.rivals import searched


def seconds(takes):
    start = time.perf_counter()
    list(takes)
    return time.perf_counter() - start


def main(data):
    clips = pairs(data, 9, 16, 16)
    songs = (analyse(read_midi(path)) for path in sorted((data / "melody-tracks/test").glob("o.*"))[:60])
    songs = [song for song in songs if 90 <= song.song.bar_count <= 110 and len(song.tune)][:8]
    seconds(graft(*clips[0]))
    jobs = {
        "Baseline: one 16-bar splice, searched with no model": [starmap(searched, [pair]) for pair in clips],
        "The first 16-bar graft": [graft(*pair) for pair in clips],
        "Four 16-bar grafts": [graft(*pair, count=4) for pair in clips],
        "Four hooks grown to 32 bars": [graft(hook, "A8 B8 C8 A8", count=4) for hook, _ in pairs(data, 9, 4)],
        "Four 16-bar variations": [vary(content, count=4) for content, _ in clips],
        "First graft of two multi-track songs of 100 bars": list(map(graft, songs[:-1], songs[1:], strict=True)),
    }
    for bars in (32, 96, 288):
        form = form_of_sections((chr(65 + section % 26) + "'" * (section // 26), 8) for section in range(bars // 8))
        jobs[f"First graft into {bars} bars with hardly a repeat"] = [graft(clips[0][0], form)]
    timings = {name: list(map(seconds, runs)) for name, runs in jobs.items()}
    baseline = median(next(iter(timings.values())))
    for name, times in timings.items():
        print(f"| {name} | {median(times):.2f} s | {max(times):.2f} s | {median(times) / baseline:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
