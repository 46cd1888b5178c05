from contextlib import suppress

import torch

from melograft.engine.training import loop
from melograft.engine.training.loop import fit


def test_a_resumed_run_draws_the_batches_that_an_unbroken_one_does(tmp_path):
    def batches(checkpoint, *stops):
        network, seen = torch.nn.Linear(3, 1), []

        def loss(batch):
            seen.append(batch.tolist())
            return network(batch.float()).square().sum()

        for steps in stops:
            fit(network, loss, dict, tmp_path / checkpoint, steps, draw=lambda rng: rng.random(3))
        return seen

    unbroken = batches("unbroken.pt", 5)
    assert batches("resumed.pt", 2, 5) == unbroken and len(set(map(tuple, unbroken))) == 5


def test_muon_trains_a_convolution(tmp_path):
    torch.manual_seed(0)
    network, x = torch.nn.Conv2d(4, 4, (3, 1), padding="same", bias=False), torch.randn(8, 4, 16, 1)

    def loss(_):
        return (network(x) - x).square().mean()

    fit(network, loss, dict, tmp_path / "muon.pt", 200, learning_rate=0.03, weight_decay=0, muon=True)
    assert loss(None) < 0.01


def test_a_run_that_is_stopped_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)

    def weights(checkpoint, batches):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Embedding(5, 4), torch.nn.Linear(4, 4))
        left = iter(range(batches))

        def loss(rng):
            next(left)
            return network(torch.tensor(rng.integers(5, size=3))).square().sum()

        with suppress(StopIteration):
            fit(network, loss, dict, tmp_path / checkpoint, 6, learning_rate=1, muon=True)
        return torch.nn.utils.parameters_to_vector(network.parameters())

    stopped, resumed = weights("stopped.pt", 3), weights("stopped.pt", 3)
    assert torch.equal(resumed, weights("unbroken.pt", 6)) and not torch.equal(stopped, resumed)
