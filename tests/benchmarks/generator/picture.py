"""Draw a graft under its sources: python -m tests.benchmarks.generator.picture CONTENT REFERENCE OUT.png"""

import sys

import matplotlib.pyplot as plt
import numpy as np

from melograft import analyse, graft, read_midi


def draw(axes, title, sheet, origins=()):
    lines, tune, band = sheet.song.bar_lines, sheet.tune, sheet.song.pitched_notes
    low, high = tune.pitch.min() - 5, tune.pitch.max() + 5

    def in_bars(ticks):
        return 1 + np.interp(ticks, lines, np.arange(len(lines)))

    axes.hlines(band.pitch, in_bars(band.onset), in_bars(band.end), "0.88")
    starts = in_bars(tune.onset)
    axes.barh(tune.pitch, in_bars(tune.end) - starts, 1, starts, color="#e69f00", edgecolor="k", lw=0.4, zorder=3)
    for phrase in sheet.form.phrases:
        axes.axvline(phrase.first_bar + 1, color="#0072b2")
        axes.text(phrase.first_bar + 1.08, high - 4, phrase.label, color="#0072b2", weight="bold")
    for start, _, chord in sheet.harmony.chords:
        axes.text(in_bars(start) + 0.05, low + 0.5, chord.symbol(sheet.harmony.key), size=8)
    for bar, origin in enumerate(origins):
        source = "" if origin.bar is None else f" {origin.bar + 1}"
        axes.text(bar + 1.05, high - 1.6, f"{origin.making}{source}", size=7)
    axes.set(xlim=(1, len(lines)), ylim=(low, high), xticks=range(1, len(lines)), yticks=())
    axes.grid(axis="x", color="0.92")
    axes.set_title(f"{title}: {sheet.song.title}, {sheet.harmony.key}, {sheet.song.metre}", size=10, loc="left")


def main(content_path, reference_path, out):
    content, reference = (analyse(read_midi(path)) for path in (content_path, reference_path))
    take = next(graft(content, reference))
    figure, axes = plt.subplots(3, figsize=(13, 7), layout="constrained")
    draw(axes[0], "Content", content)
    draw(axes[1], "Form", reference)
    draw(axes[2], "Take", take.sheet, take.origins)
    figure.savefig(out, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
