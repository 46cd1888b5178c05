import numpy as np
import pytest
import torch

from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vae.layers import Sizes
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.training.generator.lessons import Lesson, losses
from melograft.engine.training.generator.passages import Batch, Passages
from melograft.engine.training.generator.train import trained
from melograft.engine.training.generator.tunes import Tune, load_tunes, save_tunes
from tests.engine.generation.tunes import example

SMALL = Sizes(code=4, encoder=8, width=12, layers=1, memory=16)


@pytest.fixture
def tunes():
    sheets = example("Ode to Joy"), example("Greensleeves")
    return [Tune(transcribe(sheet).bars, sheet.form.phrases, 1.0, False, sheet is sheets[1]) for sheet in sheets]


def cost(vae, batch, lesson):
    torch.manual_seed(0)
    terms = losses(vae, batch, torch.full_like(batch.weight, lesson, dtype=torch.int64), cued=False)
    return float(terms["onsets"] + terms["pitches"])


def batch_of(tunes):
    return Batch(*map(torch.as_tensor, Passages(tunes, 2)(np.random.default_rng(0))))


@torch.no_grad()
def test_tunes_come_back_from_their_file(tunes, tmp_path):
    save_tunes(tunes, tmp_path / "tunes.npz")
    for saved, read in zip(tunes, load_tunes(tmp_path / "tunes.npz"), strict=True):
        assert np.array_equal(saved.bars, read.bars) and saved[2:] == read[2:]
        assert [(p.span, p.label, p.role) for p in saved.phrases] == [(p.span, p.label, p.role) for p in read.phrases]


def test_training_lowers_the_loss_and_goes_on_from_its_checkpoint(tunes, tmp_path):
    batch, costs = batch_of(tunes[:1]), []
    for steps in (1, 15):
        vae = trained(tunes, SMALL, tmp_path / "vae.pt", steps, 1).cpu()
        with torch.no_grad():
            costs.append(cost(vae, batch, Lesson.INVENT))
    assert costs[1] < costs[0]
    assert torch.load(tmp_path / "vae.pt")["done"] == 15


@torch.no_grad()
def test_no_bar_sees_the_bars_after_it(tunes):
    batch = batch_of(tunes[:1])
    batch.weight[:, 4:] = 0
    notes = batch.notes.clone()
    notes[:, 4:, :, 1] += 2 * (notes[:, 4:, :, 1] > 0)
    vae = trained_vae().cpu()
    assert cost(vae, batch, Lesson.INVENT) == pytest.approx(cost(vae, batch._replace(notes=notes), Lesson.INVENT), 1e-4)


@torch.no_grad()
def test_the_attention_and_the_codes_each_tell_the_decoder_more(tunes):
    unaided, attending, rebuilt = (
        cost(trained_vae().cpu(), batch_of(tunes), lesson) for lesson in (Lesson.UNAIDED, Lesson.INVENT, Lesson.REBUILD)
    )
    assert unaided > attending > rebuilt
