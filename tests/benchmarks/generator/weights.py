"""Fit the weights that choose among draws, on validation songs: python -m tests.benchmarks.generator.weights DATA

Each weight in turn is tried larger and smaller, and a change is kept if it gains more than chance would. The weights
for roles, shapes, bending and a phrase's last note have no measure here, and stay as they are.
"""

import sys
from pathlib import Path

import numpy as np

from melograft.engine.generation.graft import Graft
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.writing.weights import WEIGHTS
from melograft.engine.generation.writing.writer import write
from melograft.engine.music.take import Brief, ChordSource
from tests.benchmarks.generator.cases import pairs
from tests.benchmarks.generator.measures import graft_scores

PAIRS, LEAST_GAIN = 10, 0.008
FITTED = [name for name in WEIGHTS._fields if name not in ("role", "shape", "hanging", "bend")]


def jobs_of(data):
    def jobs(content_bars, form_bars, brief=Brief(), **how):
        return [
            Graft.of(trained_vae(), *pair, brief)
            for pair in pairs(data, PAIRS, content_bars, form_bars, "train", **how)
        ]

    return [*jobs(16, 16), *jobs(2, 8), *jobs(8, 8, Brief(chords=ChordSource.REFERENCE)), *jobs(8, 8, folk=True)]


def worth(jobs, weights):
    """Form and motif, less any way in which the takes sing worse than their content or are too like each other."""
    rows = []
    for job in jobs:
        takes = [written.bars for *_, written in write(trained_vae(), job.plan, range(2), weights=weights)]
        variety = (takes[0]["pitch"] != takes[1]["pitch"]).any(1).mean()
        sources = job.grafting.content.bars, job.grafting.reference.bars
        rows += [graft_scores(take, *sources) | {"variety": variety} for take in takes]
    mean = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    worse = max(mean["stays"], 0) + 3 * max(mean["leaps"], 0) + max(-mean["fit"], 0) + max(0.4 - mean["variety"], 0)
    return mean["form"] + 0.3 * mean["second"] + 1.5 * mean["motif"] + 0.3 * mean["breath"] - worse, mean


def main(data):
    jobs, weights = jobs_of(data), WEIGHTS
    best, _ = worth(jobs, weights)
    for name in FITTED:
        step = 1.12 if name == "contrast" else 1.5
        for factor in (step, 1 / step):
            tried = weights._replace(**{name: round(getattr(weights, name) * factor, 3)})
            value, mean = worth(jobs, tried)
            print(
                f"{name} {getattr(tried, name)}: {value - best:+.3f}",
                *(f"{k} {x:.3f}" for k, x in mean.items()),
                flush=True,
            )
            if value > best + LEAST_GAIN:
                weights, best = tried, value
                break
    print(weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
