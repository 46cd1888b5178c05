"""Time and memory of each command, cold, and of each API call, warm: python -m tests.benchmarks.commands DATA

The usual song is the unnamed test song of median file size, up to bar 100. The clip is four bars from the middle of
its tune, and the large song is the usual one ten times over, so that the columns show how each cost grows.
"""

import subprocess
import sys
import tempfile
import timeit
from dataclasses import replace
from pathlib import Path

import mido

import melograft
from melograft.engine.music.controls import Controls
from melograft.engine.music.notes import Notes

COMMANDS = {
    "Baseline: mido loads the file": ["-c", "import mido, sys; mido.MidiFile(sys.argv[1])", "{song}"],
    "Baseline: importing torch": ["-c", "import torch"],
    "`--help`": ["-m", "melograft", "--help"],
    "`export`": ["-m", "melograft", "export", "{song}", "-o", "{out}"],
    "`find`": ["-m", "melograft", "find", "{song}"],
    "`extract`": ["-m", "melograft", "extract", "{song}", "-o", "{out}"],
    "`analyse`": ["-m", "melograft", "analyse", "{song}"],
    "`graft --form AABA`": ["-m", "melograft", "graft", "{song}", "--form", "AABA", "-o", "{out}"],
    "`vary`": ["-m", "melograft", "vary", "{song}", "-o", "{out}"],
    "`render`": ["-m", "melograft", "render", "{song}", "-o", "{out}.wav"],
}


def repeated(song, times):
    starts = [int(song.bar_lines[-1]) * index for index in range(times)]
    parts = (
        replace(
            part,
            notes=Notes.joined(map(part.notes.shifted, starts)),
            controls=Controls.joined(map(part.controls.shifted, starts)),
        )
        for part in song.parts
    )
    return replace(song, parts=tuple(parts)).numbered()


def three_sizes(data, folder):
    paths = sorted((data / "cases" / "track").glob("*.mid"), key=lambda path: (path.stat().st_size, path.name))
    sheet = melograft.analyse(melograft.read_midi(paths[len(paths) // 2]))
    usual = sheet.of_bars(range(min(sheet.song.bar_count, 100))).song
    first = int(sheet.song.bar_at(sheet.tune.onset[len(sheet.tune) // 2]))
    songs = {"clip": sheet.of_bars(range(first, first + 4)).song, "usual": usual, "large": repeated(usual, 10)}
    for name, song in songs.items():
        melograft.write_midi(song, folder / f"{name}.mid")
        yield folder / f"{name}.mid"


def cold(arguments):
    """Seconds, peak megabytes and exit status of a fresh process."""
    # A child starts from its parent's peak memory, so a small process in between does the measuring.
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, status)"
    )
    return tuple(map(float, subprocess.check_output([sys.executable, "-c", meter, sys.executable, *arguments]).split()))


def calls(path, out):
    song, theirs = melograft.read_midi(path), mido.MidiFile(path)
    sheet, form = melograft.analyse(song), melograft.parse_form("AABA")
    return {
        "Baseline: mido loads": lambda: mido.MidiFile(path),
        "`read_midi`": lambda: melograft.read_midi(path),
        "Baseline: mido saves": lambda: theirs.save(out),
        "`write_midi`": lambda: melograft.write_midi(song, out),
        "`find_melody`": lambda: melograft.find_melody(song),
        "`analyse`": lambda: melograft.analyse(song),
        "`graft` onto AABA": lambda: next(melograft.graft(sheet, form)),
    }


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        paths, out = list(three_sizes(data, Path(folder))), Path(folder, "out.mid")
        songs = map(melograft.read_midi, paths)
        sizes = " | ".join(f"{s.bar_count} bars, {sum(len(part.notes) for part in s.parts):,} notes" for s in songs)
        print(f"| Command, from a cold start | {sizes} |\n|---|---|---|---|")
        for name, words in COMMANDS.items():
            runs = [cold([word.format(song=path, out=out) for word in words]) for path in paths]
            cells = ("refused" if status else f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak, status in runs)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        print(f"\n| Call, warm | {sizes} |\n|---|---|---|---|")
        columns = [calls(path, out) for path in paths]
        for name in columns[0]:
            best = (min(timeit.repeat(column[name], number=1, repeat=3)) for column in columns)
            print(f"| {name} | {' | '.join(f'{seconds * 1000:,.1f} ms' for seconds in best)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
