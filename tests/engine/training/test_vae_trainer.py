import numpy as np
import torch

from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vae.network import Sizes, Vae
from melograft.engine.training import vae as trainer
from melograft.engine.training.vae_corpus import Corpus
from melograft.engine.training.vae_form import form_example, form_loss
from tests.engine.generation.tunes import example


def test_training_learns_a_tune_and_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "PASSAGES", 2)
    bars = transcribe(example("Ode to Joy")).bars
    corpus = Corpus(bars, np.zeros(len(bars), int), np.arange(1.0, len(bars) + 1))
    torch.manual_seed(0)
    first, resumed = (Vae(Sizes(4, 16, 16, 16)) for _ in range(2))
    with torch.no_grad():
        untrained = trainer.code_scores(first, corpus)["rebuilt"]
    trainer.fit_codes(first, corpus, corpus, tmp_path / "codes.pt", 40)
    trainer.fit_codes(resumed, corpus, corpus, tmp_path / "codes.pt", 40)
    with torch.no_grad():
        assert trainer.code_scores(resumed, corpus) == trainer.code_scores(first, corpus)
        assert trainer.code_scores(first, corpus)["rebuilt"] < 0.9 * untrained

    form_loss(first, form_example(first, bars)).backward()
    assert first.attention.kin.weight.grad.any()
