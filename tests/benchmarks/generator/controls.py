"""What each control moves, and what it leaves: python -m tests.benchmarks.generator.controls DATA"""

import sys
from pathlib import Path

import numpy as np

from melograft.engine.generation.blend import blend
from melograft.engine.generation.graft import graft
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vary import vary
from melograft.engine.music.take import Brief, ChordSource, Shape
from tests.benchmarks.generator.cases import pairs
from tests.benchmarks.generator.measures import aligned, singing, tune_of

PAIRS = 12


def traits(sheet):
    moves = np.abs(np.diff(sheet.tune.pitch))
    rich = np.mean([len(span.chord.tones) > 3 for span in sheet.harmony.chords])
    return sheet.tune.pitch.mean(), len(sheet.tune) / sheet.song.bar_count, np.mean(moves[moves > 0] > 2), rich


def tune(sheet):
    return tune_of(transcribe(sheet).bars)


def likeness(these, those):
    return np.mean([aligned(a, b) for a, b in zip(these, those, strict=False)])


def row(name, values):
    print(f"| {name} |", " | ".join(f"{x:.2f}" for x in values), "|", flush=True)


def shapes(cases):
    writers = {
        "A new section": lambda content, _, brief: next(graft(content, "A8 B8", brief)).sheet.of_bars(range(8, 16)),
        "A graft": lambda content, reference, brief: next(graft(content, reference, brief)).sheet,
        "A variation": lambda content, _, brief: next(vary(content, brief)).sheet,
    }
    print("| From -1 to 1 | Semitones | Notes a bar | Share of leaps | Share of rich chords |")
    for name, write in writers.items():
        for control in Shape._fields:
            briefs = [Brief(shape=Shape(**{control: amount})) for amount in (-1, 1)]
            less, more = (np.mean([traits(write(*case, brief)) for case in cases], 0) for brief in briefs)
            row(f"{name}, {control}", more - less)


def blends(cases):
    print("| Blend | Like the first | Like the second |")
    for amount in (0, 0.25, 0.5, 0.75, 1):
        takes = [(tune(next(blend(*case, amount)).sheet), case) for case in cases]
        row(amount, np.mean([[likeness(take, tune(sheet)) for sheet in case] for take, case in takes], 0))


def passages(cases):
    print("| Bars 4 and 5 again | Like the old | Bars with the old rhythm | Semitones at the joins |")
    for freedom in (0, 0.15, 0.3, 0.6, 1):
        found = []
        for sheet, _ in cases:
            old = tune(sheet)
            new = tune(next(vary(sheet, Brief(freedom), only=(3, 4))).sheet)
            rhythms = [[at for at, _ in a] == [at for at, _ in b] for a, b in zip(old[3:5], new[3:5], strict=True)]
            joins = [abs(new[bar][0][1] - new[bar - 1][-1][1]) for bar in (3, 5) if new[bar] and new[bar - 1]]
            found.append((likeness(old[3:5], new[3:5]), np.mean(rhythms), np.mean(joins)))
        row(f"Freedom {freedom}", np.mean(found, 0))


def new_chords(cases):
    print("| Chords | Notes in their chords | Half beats with another root |")
    own = [transcribe(sheet) for sheet, _ in cases]
    row("The song's own", [np.mean([singing(each.bars)[2] for each in own]), 0])
    new = [transcribe(next(vary(sheet, Brief(chords=ChordSource.NEW))).sheet) for sheet, _ in cases]
    roots = [[c and c.root for each in side for bar in each.chart for c in bar] for side in (own, new)]
    row("New", [np.mean([singing(each.bars)[2] for each in new]), np.mean(np.not_equal(*roots))])


def main(data):
    cases = pairs(data, PAIRS)
    for table in (shapes, blends, passages, new_chords):
        table(cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
