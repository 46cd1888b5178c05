import torch

from melograft.engine.analysis.form.role_features import role_features
from melograft.engine.analysis.form.role_network import ROLES, RoleNetwork, RoleSizes
from melograft.engine.training.data.band_sheets import band_sheets
from melograft.engine.training.roles.__main__ import main
from melograft.engine.weights import load_weights
from tests.engine.training.small_data import write_data


def test_the_network_learns_from_the_words_which_section_is_the_chorus(tmp_path):
    """The words come back with the low opening tune, so the shipped network's usual answer would be wrong."""
    write_data(tmp_path, refrain_first=True)
    main(tmp_path, tmp_path / "work", 60, tmp_path / "roles.safetensors")
    network = load_weights(RoleNetwork, RoleSizes, tmp_path / "roles.safetensors")
    _, sheet = next(band_sheets(tmp_path))
    with torch.no_grad():
        best = network([role_features(sheet.song, sheet.tune, sheet.harmony, sheet.form)]).argmax(1)
    assert (ROLES[best[0]], ROLES[best[-1]]) == ("chorus", "verse")
