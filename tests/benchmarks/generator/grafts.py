"""Grafts beside their rivals: python -m tests.benchmarks.generator.grafts DATA WORK

WORK is the trainer's folder. It also keeps the paper's models, which are trained here if they are not there yet.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from melograft.engine.generation.graft import graft
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.music.take import Brief, Making
from melograft.engine.training.generator.corpus import load_corpus
from tests.benchmarks.generator import rivals
from tests.benchmarks.generator.cases import pairs
from tests.benchmarks.generator.measures import NgramMelody, aligned, form, motif, sequential, tune_of
from tests.benchmarks.generator.paper_models import AttentionVae
from tests.benchmarks.generator.reconstruction import sung, trained_baseline

PAIRS = 60


def scores(take, content, reference, melody_model):
    moves = np.array([b - a for (_, a), (_, b) in pairwise(note for bar in take for note in bar)])
    forms = form(take, reference, aligned), form(take, reference, sequential)
    return *forms, motif(take, content), melody_model.surprise(take), np.mean(moves == 0), np.mean(abs(moves) > 7)


def quoting(tunes, known):
    """The share of runs of nine notes that a training song has too."""
    return np.mean([run in known for bars in tunes for run in runs(bars)])


def main(data, work):
    tunes = load_corpus(data, work)
    training = [tune.bars for tune in tunes if not tune.held_out]
    paper = trained_baseline(AttentionVae, tunes, work)
    melody_model = NgramMelody(map(tune_of, [sung(bars) for bars in training[::4]]))
    cases = pairs(data, PAIRS)
    tunes = [[tune_of(transcribe(sheet).bars) for sheet in pair] for pair in cases]
    strangers = [(content, cases[i - 1][1]) for i, (content, _) in enumerate(cases)]
    methods = {
        "The content itself": (lambda content, _: tune_of(transcribe(content).bars), cases),
        "Melograft": (rivals.product, cases),
        "Melograft, one draw after the layout": (rivals.laid_out, cases),
        "Melograft, no ranking": (rivals.unranked, cases),
        "Melograft, no ranking, another song's attention": (rivals.unranked, strangers),
        "Cut and paste": (rivals.cut_and_paste, cases),
        "Cut and paste, searched": (rivals.searched, cases),
        "Section 3.3 as written": (rivals.swapped(paper, cases), cases),
    }
    print("| | Form | Form, second measure | Motif | Bits a note | Repeated notes | Leaps |\n" + "|---" * 7 + "|")
    with torch.inference_mode():
        for name, (method, inputs) in methods.items():
            table = [scores(method(*pair), *tune, melody_model) for pair, tune in zip(inputs, tunes, strict=True)]
            print(f"| {name} |", " | ".join(f"{x:.2f}" for x in np.nanmean(table, 0)), "|", flush=True)

    known = set().union(*map(runs, training))
    invented = []
    for content, reference in pairs(data, PAIRS // 2, content_bars=2, form_bars=16):
        take = next(graft(content, reference, Brief(freedom=1)))
        new = [origin.making not in (Making.COPIED, Making.REPEATED) for origin in take.origins]
        bars = transcribe(take.sheet).bars
        bars["pitch"][~np.array(new)] = 0
        invented.append(bars)
    real = [transcribe(content).bars for content, _ in cases]
    print(f"Runs found in a training song: invented {quoting(invented, known):.1%}, real {quoting(real, known):.1%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
