"""A process for Verovio and Typst, which keep every other thread waiting while they work. It starts on first use."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache

from melograft.engine.errors import EngineError

_LOCK = threading.Lock()


def apart[*Arguments, Outcome](work: Callable[[*Arguments], Outcome], *arguments: *Arguments) -> Outcome:
    """Waits for the outcome, so it is for a background thread."""
    try:
        return _pool().submit(work, *arguments).result()
    except BrokenExecutor as error:
        _started.cache_clear()
        raise EngineError("The engraver stopped on this song. Your work is kept.") from error


def start() -> None:
    """So that it loads while its first work is prepared."""
    _pool()


def _pool() -> ProcessPoolExecutor:
    with _LOCK:
        return _started()


@cache
def _started() -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    pool.submit(_end_with_parent)
    return pool


def _end_with_parent() -> None:
    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
