"""Real files through the commands, looking for faults: python -m tests.benchmarks.every_file DATA [analyse|graft]

Every file is analysed and exported, and the export must open with the same notes. Then 300 of them are grafted in a
ring, each once as content and once as form. A refusal in one line is an answer; a traceback is a fault.
"""

import contextlib
import io
import json
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from melograft import read_midi
from melograft.cli import main as melograft
from melograft.folders import song_files

FOLDERS, GRAFTS = ("midi-test-files", "cases/track", "melody-tracks/test"), 300


class Refused(Exception):
    pass


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            melograft(list(map(str, arguments)))
    except SystemExit as stop:
        if stop.code:
            raise Refused(err.getvalue().splitlines()[-1]) from None
    return out.getvalue()


def notes_of(path):
    return [(part.drums, part.program, sorted(note[:4] for note in part.notes)) for part in read_midi(path).parts]


def analyse_and_export(path, out):
    report = json.loads(run("analyse", path, "--json"))
    bars = [phrase["first_bar"] + bar for phrase in report["phrases"] for bar in range(phrase["bars"])]
    assert bars == list(range(1, report["bars"] + 1)), "the phrases do not cover the song"
    run("export", path, "-o", out)
    assert notes_of(out) == notes_of(path), "the export holds other notes"


def graft(content, reference, out):
    run("graft", content, "--form", reference, "-o", out)
    take = read_midi(out)
    assert take.parts[0].name == "Melody" and not take.notices, "the take is not clean"


def tally(check, cases):
    outcomes, slowest = Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            start = time.perf_counter()
            try:
                check(*case, Path(folder, "out.mid"))
                outcomes["right"] += 1
            except Refused as refusal:
                outcomes["refused"] += 1
                print("Refused:", refusal, flush=True)
            except Exception:
                outcomes["faults"] += 1
                print("Fault:", *case, "\n" + traceback.format_exc(-3), flush=True)
            slowest = max(slowest, time.perf_counter() - start)
    print(f"{check.__name__}: {dict(outcomes)}; the slowest took {slowest:.1f} s")


def main(data, *only):
    paths = [path for folder in FOLDERS for path in song_files(Path(data, folder))]
    if "graft" not in only:
        tally(analyse_and_export, [(path,) for path in paths])
    if "analyse" not in only:
        ring = random.Random(0).sample(paths, GRAFTS)
        tally(graft, zip(ring, ring[1:] + ring[:1], strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
