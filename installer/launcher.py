"""The bundle's entry point."""

import multiprocessing

from joblib import parallel_config
from joblib.parallel import MultiprocessingBackend

from melograft.cli import main


class FrozenWorkers(MultiprocessingBackend):  # type: ignore[misc]
    """joblib's usual workers start as `python -m`, and a bundle has no such command."""

    supports_return_generator = True


if __name__ == "__main__":
    multiprocessing.freeze_support()
    with parallel_config(FrozenWorkers()):
        main()
