"""A second name for the CPU stands in for a GPU that works, and torch's meta device for one that fails."""

import numpy as np
import pytest
import torch

from melograft.engine import weights
from melograft.engine.generation.vae.trained import trained_vae, trial_bars
from melograft.engine.weights import on_fastest_device


@pytest.fixture
def network():
    return torch.nn.Linear(2, 2)


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    def plug_in(device, seconds=(1, 2), available=True):
        """`seconds` are the GPU's and then the CPU's."""
        times = iter(seconds * 2)
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: device and torch.device(device))
        monkeypatch.setattr(torch.accelerator, "is_available", lambda: available)
        monkeypatch.setattr(weights, "_seconds", lambda work: next(times))

    monkeypatch.setattr(weights, "user_cache_path", lambda *names, **options: tmp_path)
    return plug_in


def trial(network):
    return network(network.weight).cpu().numpy()


@pytest.mark.parametrize(("device", "available"), [(None, False), ("cuda", False)])
def test_with_no_gpu_there_is_no_trial(plug_in, network, device, available):
    plug_in(device, available=available)
    tried = []
    assert on_fastest_device(network, tried.append) is network
    assert not tried


def test_a_faster_gpu_is_used_every_time(plug_in, network):
    plug_in("cpu:0")
    for _ in range(2):
        moved = on_fastest_device(network, trial)
        assert moved is not network and torch.equal(moved.weight, network.weight)


@pytest.mark.parametrize(
    ("device", "seconds"),
    [("cpu:0", (2, 1)), ("cpu:0", (0.9, 1)), ("meta", (1, 2)), ("cuda:99", (1, 2))],
    ids=["slower", "hardly faster", "fails to run", "fails to start"],
)
def test_a_gpu_that_loses_leaves_the_network_whole_and_is_tried_only_once(plug_in, network, device, seconds):
    plug_in(device, seconds)
    assert on_fastest_device(network, trial) is network
    assert network.weight.device.type == "cpu"
    plug_in(device)
    tried = []
    assert on_fastest_device(network, tried.append) is network
    assert not tried


def test_a_gpu_that_gives_other_results_is_not_used(plug_in, network):
    plug_in("cpu:0")
    assert on_fastest_device(network, lambda tried: trial(tried) + (tried is not network)) is network


def test_a_new_torch_gives_the_gpu_another_trial(plug_in, network, monkeypatch):
    plug_in("cpu:0", (2, 1))
    assert on_fastest_device(network, trial) is network
    plug_in("cpu:0")
    monkeypatch.setattr(torch, "__version__", "99")
    assert on_fastest_device(network, trial) is not network


def test_the_generators_trial_writes_notes_and_can_be_won(plug_in):
    vae = trained_vae()
    with torch.inference_mode():
        assert np.count_nonzero(trial_bars(vae)) > 16
    plug_in("cpu:0")
    assert on_fastest_device(vae, trial_bars) is not vae
