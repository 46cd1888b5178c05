import pytest
import torch

from melograft.engine.errors import ModelUnavailable
from melograft.engine.melody.features.cells import cut_into_cells
from melograft.engine.melody.features.line_features import LineContext, LineFeatures
from melograft.engine.melody.features.note_features import note_features
from melograft.engine.melody.features.part_features import part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.networks.layers import load_layers
from melograft.engine.melody.networks.line_network import LineSizes, score_line
from melograft.engine.melody.networks.note_network import NoteSizes, score_notes
from melograft.engine.melody.networks.part_network import PartSizes, score_parts
from melograft.engine.training.torch_layers import TorchLayers, batched
from melograft.engine.weights import save_weights
from tests.engine.melody.band import BASS, FLUTE, GUITAR, PAD, band

SONG = band(GUITAR, FLUTE, PAD, BASS)
STRIKES = Strikes(cut_into_cells(SONG))
# None has the usual sizes, so each runs only if its own come back with its weights.
NETWORKS = [
    (lambda net, features: score_parts(net, features)[1], PartSizes(16, 24, 4, 2), part_features(STRIKES)),
    (score_line, LineSizes(16, 24), LineFeatures.of(LineContext(STRIKES).measures(1))),
    (score_notes, NoteSizes(16, 24, 8, 4), note_features(SONG.pitched_notes, SONG.ticks_per_quarter)[0]),
]


@pytest.mark.parametrize(("score", "sizes", "features"), NETWORKS)
def test_numpy_gives_what_torch_gave_alone_or_in_a_batch(score, sizes, features, tmp_path):
    torch.manual_seed(0)
    trained = TorchLayers(sizes)
    expected = score(trained, features).detach().cpu().numpy()
    save_weights(trained, sizes, tmp_path / "new.safetensors")
    loaded = load_layers(type(sizes), tmp_path / "new.safetensors")
    assert loaded.sizes == sizes
    assert score(loaded, features) == pytest.approx(expected, abs=0.01)
    second = score(loaded, batched([features, features]))[len(expected) : 2 * len(expected)]
    assert second == pytest.approx(expected, abs=0.01)


def test_damaged_weights_are_named(tmp_path):
    (tmp_path / "torn.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelUnavailable, match="torn.safetensors"):
        load_layers(LineSizes, tmp_path / "torn.safetensors")
