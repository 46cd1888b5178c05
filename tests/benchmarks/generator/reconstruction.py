"""Reconstruction, beside the paper's models: python -m tests.benchmarks.generator.reconstruction DATA WORK"""

import sys
from pathlib import Path

import numpy as np
import torch

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.cues import place_cues
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vae.attention import Level
from melograft.engine.generation.vae.drafts import Drafts, codes_of, read
from melograft.engine.generation.vae.sampling import Leanings, Pointers, Request, Sampler
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.training.generator.corpus import lead_sheet, load_corpus
from melograft.engine.training.loop import fit
from tests.benchmarks.generator.cases import unseen
from tests.benchmarks.generator.paper_models import HOLD, AttentionVae, HierarchicalVae, in_sixteenths

BUDGET = 1000  # steps of about 512 bars


def sung(bars):
    """Without the silent bars, but for one after each stretch of tune."""
    notes = bars["pitch"].any(1)
    return bars[notes | np.append(False, notes[:-1])]


def stretches(tunes, bars):
    """The first that many bars of each tune that has them, in 4/4."""
    return np.array([tune[:bars] for tune in tunes if len(tune) >= bars and (tune["steps"][:bars] == 48).all()])


@torch.inference_mode()
def rebuilt(vae, melodies):
    """Each bar is decoded from its own codes after the bars as they were rebuilt. No note is copied."""
    count, length = melodies.shape
    blank = melodies.copy()
    blank["pitch"] = 0
    cues = np.array([place_cues(bars, ()) for bars in blank])
    drafts = Drafts(vae, blank[0], cues[0], count)
    drafts.bars, drafts.cues = blank, vae.tensor(cues)
    sampler = Sampler(drafts, read(vae, melodies.reshape(1, -1)), [np.random.default_rng(0)] * count, floor=1)
    none = Pointers.none(count, 1)
    for bar in range(length):
        own = Pointers(none.bars + (bar + length * np.arange(count))[:, None, None], none.levels + Level.CODE)
        request = Request(bar, cues[:, bar], Limits(sung=False), Leanings.none(count), own, none, keeps_chords=True)
        bars = sampler.draw(request).bars
        drafts.put(np.array([bar]), bars[:, 0], codes_of(vae, bars), np.array([False]))
    return in_sixteenths(drafts.bars)[0].numpy()


def accuracy(written, melodies):
    truth = in_sixteenths(melodies)[0].numpy()
    ours, theirs = ((tokens > 0) & (tokens < HOLD) for tokens in (written, truth))
    note_f1 = 2 * (ours & (written == truth)).sum() / (ours.sum() + theirs.sum())
    return f"{(written == truth).mean():.1%}, {note_f1:.3f}"


def trained_baseline(build, tunes, work):
    training, validation = (
        np.concatenate([sung(t.bars) for t in tunes if t.held_out == held]) for held in (False, True)
    )
    torch.manual_seed(0)
    network = build()

    def batch(corpus, rng):
        bars = rng.choice([8, 16])
        windows = corpus[rng.integers(len(corpus) - bars, size=(1024 // bars, 1)) + np.arange(bars)]
        return in_sixteenths(windows[(windows["steps"] == 48).all(1)][: 512 // bars])

    def loss(rng):
        reconstruction, kl = network(*batch(training, rng))
        return reconstruction + 0.01 * kl

    def validate():
        return {"validation": float(network(*batch(validation, np.random.default_rng(0)))[0])}

    fit(network, loss, validate, work / f"{build.__name__}.pt", BUDGET, learning_rate=2e-3)
    return network


def main(data, work):
    tunes = [sung(transcribe(lead_sheet(known)).bars) for known in unseen(data)]
    print("| Steps right, note F1 | 8 bars | 16 bars | 64 bars |\n|---|---|---|---|")
    cells = (f"{accuracy(rebuilt(trained_vae(), m := stretches(tunes, n)), m)} |" for n in (8, 16, 64))
    print("| Melograft |", *cells, flush=True)
    for build in (AttentionVae, HierarchicalVae):
        network = trained_baseline(build, load_corpus(data, work), work)
        cells = (f"{accuracy(network.swap(m := stretches(tunes, n), m), m)} |" for n in (8, 16))
        print(f"| {build.__name__} |", *cells, "|")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
