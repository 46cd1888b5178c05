"""The bundle's entry point."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from melograft.cli import main


class FrozenWorkers(ParallelBackendBase):  # type: ignore[misc]
    """joblib's own workers start as `python -m`, which a bundle does not have. The standard library's can be frozen."""

    supports_retrieve_callback = True

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def configure(self, n_jobs: int = 1, **_: Any) -> int:
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # there is a worker for each core
        self.workers = ProcessPoolExecutor(n_jobs, multiprocessing.get_context("spawn"))
        return n_jobs

    def submit(self, work: Callable[[], Any], callback: Callable[[Future[Any]], None]) -> Future[Any]:
        future = self.workers.submit(work)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()

    def terminate(self) -> None:
        self.workers.shutdown(cancel_futures=True)


if __name__ == "__main__":
    multiprocessing.freeze_support()
    with parallel_config(FrozenWorkers(nesting_level=0)):
        main()
