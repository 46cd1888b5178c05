"""Weights on disk: safetensors at half precision, with the network's sizes beside them."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from melograft.engine.errors import ModelUnavailable
from melograft.engine.files.atomic import replacing
from melograft.resources import RESOURCES


def weights_path(name: str) -> Path:
    return RESOURCES / "models" / f"{name}.safetensors"


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def one_thread() -> Iterator[None]:
    """Small networks gain nothing from torch's threads, and wait many times over for them when a core is busy."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def save_weights(network: nn.Module, sizes: Any, path: Path) -> None:
    """`sizes` is the dataclass that the network was built from."""
    state = {name: (x.half() if x.is_floating_point() else x).cpu() for name, x in network.state_dict().items()}
    with replacing(path) as file:
        file.write(save(state, metadata={"sizes": json.dumps(asdict(sizes))}))


def load_weights[Network: nn.Module](build: Callable[[Any], Network], sizes: Callable[..., Any], path: Path) -> Network:
    """The network `build(sizes(...))` as it was saved, on the CPU and ready for inference."""
    try:
        with safe_open(path, "pt") as file:
            network = build(sizes(**json.loads(file.metadata()["sizes"])))
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise ModelUnavailable(f"The model {path.name} is missing or damaged; install Melograft again.") from error
    return network.eval().requires_grad_(False)
