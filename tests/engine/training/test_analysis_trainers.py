"""The harmony and phrase trainers, on a data folder in miniature."""

import pytest
import torch

from melograft.engine.analysis.form.phrase_network import LONGEST_PHRASE, PhraseNetwork, PhraseSizes, log_totals
from melograft.engine.analysis.harmony.harmony_network import HarmonyNetwork, HarmonySizes
from melograft.engine.training.data.known_harmony import lead_sheets
from melograft.engine.training.harmony import __main__ as harmony
from melograft.engine.training.phrases import __main__ as phrases
from melograft.engine.weights import load_weights
from tests.engine.analysis import written
from tests.engine.training.small_data import CHORDS, TUNE, write_data


@pytest.fixture
def data(tmp_path):
    return write_data(tmp_path)


def test_a_lead_sheet_is_read_with_its_chords_phrases_and_split(data):
    second, third = lead_sheets(data)
    assert (second.held_out, third.held_out) == (True, False)
    assert second.chords == written.harmony(CHORDS).chords and second.phrasings[0][:2] == (("A", 8), ("B", 8))
    assert (second.song.pitched_notes.table[:, :3] == written.tune(TUNE).table[:, :3]).all()


@pytest.mark.parametrize(
    ("trainer", "network", "sizes"), [(harmony, HarmonyNetwork, HarmonySizes), (phrases, PhraseNetwork, PhraseSizes)]
)
def test_training_goes_on_from_its_checkpoint_and_writes_weights_that_load(data, trainer, network, sizes):
    def weights(steps):
        trainer.main(data, data / "work", steps, data / "out.safetensors")
        return torch.nn.utils.parameters_to_vector(load_weights(network, sizes, data / "out.safetensors").parameters())

    first, second = weights(1), weights(2)
    assert second.isfinite().all() and not torch.equal(first, second)
    assert torch.equal(weights(1), second)


def test_the_totals_count_every_way_to_cut_a_song():
    ways = log_totals(torch.zeros(1, 6, LONGEST_PHRASE)).exp().round()
    assert ways.tolist() == [[1, 1, 2, 4, 8, 16, 32]]
