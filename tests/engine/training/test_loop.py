import torch

from melograft.engine.training.loop import fit
from melograft.engine.training.muon import muon_steps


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

    with muon_steps(network):
        fit(network, loss, dict, tmp_path / "muon.pt", 200, learning_rate=0.03, weight_decay=0)
    assert loss(None) < 0.01
