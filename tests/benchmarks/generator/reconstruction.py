"""Reconstruction, and the paper's tables: python -m tests.benchmarks.generator.reconstruction DATA WORK"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.bars import PITCHES, Breath
from melograft.engine.generation.vae.decoder import EXACT
from melograft.engine.generation.vae.network import Sizes, Vae, trained_vae
from melograft.engine.generation.vae.sampler import Context, Sampler
from melograft.engine.music.grid import STEPS
from melograft.engine.training.loop import fit
from melograft.engine.training.vae import code_scores, fit_codes
from melograft.engine.training.vae_corpus import lead_sheet_bars, load_corpus
from tests.benchmarks.generator.cases import unseen
from tests.benchmarks.generator.paper_models import HOLD, AttentionVae, HierarchicalVae, in_sixteenths

BUDGET, ABLATION_BUDGET = 1000, 400  # steps of about 512 bars


def stretches(tunes, bars):
    """The first that many bars of each tune that has them, in 4/4."""
    return np.array([tune[:bars] for tune in tunes if len(tune) >= bars and (tune["steps"][:bars] == 48).all()])


@torch.inference_mode()
def rebuilt(vae, melodies):
    """Each bar is decoded from its own codes after the bars as they were rebuilt. No note is copied."""
    sampler = Sampler(vae.decoder, np.random.default_rng(0), 0, np.ones(STEPS, bool), np.ones(PITCHES, bool))
    results = melodies.copy()
    results["breath"] = Breath.ANY
    for melody in results:
        codes, context = vae.encoder(melody)[0], Context()
        components = vae.decoder.components(codes, torch.full(codes.shape[:3], EXACT, device=codes.device))
        for bar in (slice(index, index + 1) for index in range(len(melody))):
            melody[bar] = sampler.sample(melody[bar], components[bar], context, Limits())
            context = context.after(vae.decoder, melody[bar])
    return in_sixteenths(results)[0].numpy()


def accuracy(written, melodies):
    truth = in_sixteenths(melodies)[0].numpy()
    ours, theirs = ((tokens > 0) & (tokens < HOLD) for tokens in (written, truth))
    note_f1 = 2 * (ours & (written == truth)).sum() / (ours.sum() + theirs.sum())
    return f"{(written == truth).mean():.1%}, {note_f1:.3f}"


def trained_baseline(build, training, validation, work):
    torch.manual_seed(0)
    network = build()

    def batch(corpus, rng):
        bars = rng.choice([8, 16])
        windows = corpus.bars[rng.integers(len(corpus.bars) - bars, size=(1024 // bars, 1)) + np.arange(bars)]
        return in_sixteenths(windows[(windows["steps"] == 48).all(1)][: 512 // bars])

    def loss(rng):
        with torch.autocast("cpu", torch.bfloat16):
            reconstruction, kl = network(*batch(training, rng))
        return reconstruction + 0.01 * kl

    def validate():
        return {"validation": float(network(*batch(validation, np.random.default_rng(0)))[0])}

    fit(network, loss, validate, work / f"{build.__name__}.pt", BUDGET, learning_rate=2e-3)
    return network


def trained_ours(training, validation, checkpoint, steps):
    torch.manual_seed(0)
    vae = Vae(Sizes())
    fit_codes(vae, training, validation, checkpoint, steps)
    return vae


def without(corpus, chords, mode):
    bars = corpus.bars.copy()
    bars["chords"] *= not chords
    bars["minor"] *= not mode
    return replace(corpus, bars=bars)


def main(data, work):
    training, validation = load_corpus(data, work)
    tunes = [lead_sheet_bars(known) for known in unseen(data)]
    ours = {
        "Melograft": trained_vae(),
        "Melograft's network": trained_ours(training, validation, work / "budget.pt", BUDGET),
    }
    print("| Steps right, note F1 | 8 bars | 16 bars | 64 bars |\n|---|---|---|---|")
    for name, vae in ours.items():
        print(
            f"| {name} |",
            *(f"{accuracy(rebuilt(vae, m := stretches(tunes, n)), m)} |" for n in (8, 16, 64)),
            flush=True,
        )
    for build in (AttentionVae, HierarchicalVae):
        network = trained_baseline(build, training, validation, work)
        print(
            f"| {build.__name__} |",
            *(f"{accuracy(network.swap(m := stretches(tunes, n), m), m)} |" for n in (8, 16)),
            "|",
        )

    print("\n| Chords | Mode | Nats a bar, from its codes | Nats a bar, from none |\n|---|---|---|---|")
    for chords, mode in ((False, False), (True, False), (False, True), (True, True)):
        seen, held_out = (without(corpus, not chords, not mode) for corpus in (training, validation))
        vae = trained_ours(seen, held_out, work / f"chords-{chords}-mode-{mode}.pt", ABLATION_BUDGET)
        with torch.no_grad():
            print(f"| {chords} | {mode} |", *(f"{x:.2f} |" for x in code_scores(vae, held_out).values()), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
