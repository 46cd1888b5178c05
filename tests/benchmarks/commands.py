"""Time and memory of each command, cold, and of each API call, warm: python -m tests.benchmarks.commands DATA

The usual song is the unnamed test song of median file size, up to bar 100. The clip is four bars from the middle of
its tune, and the large song is the usual one ten times over, so that the columns show how each cost grows.
A ratio is over the nearest baseline above it, in the same column.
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
    "`--help`": ["-m", "melograft", "--help"],
    "`export`": ["-m", "melograft", "export", "{song}", "-o", "{out}.mid"],
    "`find`": ["-m", "melograft", "find", "{song}"],
    "`extract`": ["-m", "melograft", "extract", "{song}", "-o", "{out}.mid"],
    "`render`": ["-m", "melograft", "render", "{song}", "-o", "{out}.wav"],
    "Baseline: importing torch": ["-c", "import torch"],
    "`analyse`": ["-m", "melograft", "analyse", "{song}"],
    "`graft --form AABA`": ["-m", "melograft", "graft", "{song}", "--form", "AABA", "-o", "{out}.mid"],
    "`vary`": ["-m", "melograft", "vary", "{song}", "-o", "{out}.mid"],
}
CALLS = 3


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
        "`find_melody`": lambda: melograft.find_melody(song),
        "`analyse`": lambda: melograft.analyse(song),
        "`graft` onto AABA": lambda: next(melograft.graft(sheet, form)),
        "Baseline: mido saves": lambda: theirs.save(out),
        "`write_midi`": lambda: melograft.write_midi(song, out),
    }


def two_figures(number):
    return float(f"{number:.2g}")


def print_table(title, sizes, rows):
    """A row is a name, and for each size its seconds and their wording."""
    print(f"| {title} | {sizes} |\n|---|---|---|---|")
    for name, runs in rows:
        if is_baseline := name.startswith("Baseline"):
            baselines = [seconds for seconds, _ in runs]
        cells = (
            words if is_baseline else f"**{two_figures(seconds / baseline):g}×** {words}"
            for (seconds, words), baseline in zip(runs, baselines, strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print()


def time_command(words, path):
    seconds, peak, status = cold([word.format(song=path, out=path.with_name("out")) for word in words])
    assert not status, f"{words} failed on the {path.stem} song"
    return seconds, f"{seconds:.2f} s, {peak:.0f} MB"


def time_call(call):
    seconds = min(timeit.repeat(call, number=1, repeat=CALLS))
    return seconds, f"{seconds * 1000:,.1f} ms"


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        paths = list(three_sizes(data, Path(folder)))
        songs = map(melograft.read_midi, paths)
        sizes = " | ".join(f"{s.bar_count} bars, {sum(len(part.notes) for part in s.parts):,} notes" for s in songs)
        rows = ((name, [time_command(words, path) for path in paths]) for name, words in COMMANDS.items())
        print_table("Command, from a cold start", sizes, rows)
        columns = [calls(path, Path(folder, "out.mid")) for path in paths]
        print_table("Call, warm", sizes, ((name, [time_call(each[name]) for each in columns]) for name in columns[0]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
