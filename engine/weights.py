"""Weights on disk, as safetensors at half precision with the network's sizes beside them, and where they run."""

import copy
import json
import timeit
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
lazy import torch
lazy from platformdirs import user_cache_path
lazy from safetensors.torch import save
lazy from torch import nn

from melograft.engine.errors import ModelUnavailable
from melograft.engine.files.atomic import replacing
from melograft.resources import RESOURCES

GPU_SHARE = 0.8  # of the CPU's time, at most; a smaller gain would not repay starting the GPU


def weights_path(name: str) -> Path:
    return RESOURCES / "models" / f"{name}.safetensors"


def best_device() -> torch.device:
    """For training, whose large batches any GPU runs faster."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def on_fastest_device[Network: nn.Module](network: Network, trial: Callable[[Network], np.ndarray]) -> Network:
    """A copy on the GPU, if `trial` gives the same there and sooner. Otherwise the network itself, on the CPU."""
    gpu = torch.accelerator.current_accelerator()
    if gpu is None:
        return network
    # Starting a GPU takes a second, so one that lost is not tried again with this torch and this size of network.
    size = sum(weights.numel() for weights in network.parameters())
    lost = user_cache_path("melograft", appauthor=False) / "gpu-trials" / f"{gpu.type}-{torch.__version__}-{size}.lost"
    try:
        with warnings.catch_warnings(action="ignore"), torch.inference_mode(), one_thread():
            if lost.exists() or not torch.accelerator.is_available():
                return network
            lost.parent.mkdir(parents=True, exist_ok=True)
            lost.touch()  # beforehand, since a bad driver can end the process
            moved = copy.deepcopy(network).to(gpu)
            if not np.allclose(trial(moved), trial(network), atol=1e-2):
                return network
            if _seconds(lambda: trial(moved)) > GPU_SHARE * _seconds(lambda: trial(network)):
                return network
            lost.unlink()
            return moved
    except Exception:  # each kind of GPU fails in ways of its own
        return network


def _seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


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


def read_weights(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays by name, and the sizes if the model has any."""
    try:
        with safe_open(path, "np") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return arrays, json.loads((file.metadata() or {}).get("sizes", "{}"))
    except (OSError, SafetensorError) as error:
        raise ModelUnavailable(f"The model {path.name} is missing or damaged; install Melograft again.") from error


def load_weights[Network: nn.Module](build: Callable[[Any], Network], sizes: Callable[..., Any], path: Path) -> Network:
    """The network `build(sizes(...))` as it was saved, on the CPU and ready for inference."""
    arrays, saved_sizes = read_weights(path)
    network = build(sizes(**saved_sizes))
    network.load_state_dict({name: torch.tensor(x) for name, x in arrays.items()})
    return network.eval().requires_grad_(False)
