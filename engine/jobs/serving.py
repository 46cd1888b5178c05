"""The loop that runs jobs inside the model process."""

import _thread
import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import FrameType
from typing import Any

from melograft.engine.errors import EngineError
from melograft.engine.jobs.work import Job

_INSIST_SECONDS = 0.02


class Reply(Enum):
    RESULT = auto()
    FAILED = auto()
    DONE = auto()


class _Cancelled(BaseException):
    """No `except Exception` in a job may hold it up."""


def serve(window: Connection) -> None:
    """Run jobs until the window goes. A `None` from the window stops the running job, as Ctrl+C would."""
    if sys.platform != "win32":
        os.nice(5)  # torch takes every core, and painting and sound must come first
    gc.set_threshold(100_000)  # at the usual rate, collecting is a third of the time that torch takes to import
    inbox: SimpleQueue[Job] = SimpleQueue()
    idle, cancelled = threading.Event(), threading.Event()

    def listen() -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                if job := window.recv():
                    idle.clear()
                    cancelled.clear()
                    inbox.put(job)
                else:
                    cancelled.set()
                    _thread.interrupt_main()
                    while not idle.wait(_INSIST_SECONDS):
                        _thread.interrupt_main()
        os._exit(0)

    def on_interrupt(_: int, frame: FrameType | None) -> None:
        if cancelled.is_set() and _can_stop(frame):
            raise _Cancelled

    signal.signal(signal.SIGINT, on_interrupt)
    threading.Thread(target=listen, daemon=True).start()
    with suppress(ConnectionError):
        while (job := inbox.get()) is not None:
            with suppress(_Cancelled):
                for reply in _replies(job):
                    window.send(reply)
            idle.set()
            window.send((Reply.DONE, None))


def _can_stop(frame: FrameType | None) -> bool:
    """Only inside a job, and not in an import: half a reply or half a module would break every later job."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_code is _replies.__code__:
            return True
        frame = frame.f_back
    return False


def _replies(job: Job) -> Iterator[tuple[Reply, Any]]:
    try:
        for result in job():
            yield Reply.RESULT, result
    except EngineError as error:
        yield Reply.FAILED, str(error)
    except Exception as error:  # a bug in one job must not cost the loaded models
        traceback.print_exc()
        yield Reply.FAILED, f"The models failed on this song ({type(error).__name__}: {error}). Your work is kept."
