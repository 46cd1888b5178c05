"""The slow work, and the loop that does it in the model process.

A job is a `functools.partial` of one of these generators. The models are imported lazily, so that the window can
name a job without loading torch.
"""

import _thread
import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import FrameType
from typing import Any

from melograft.engine.errors import EngineError
from melograft.engine.music.form import Form
from melograft.engine.music.notes import Floats
from melograft.engine.music.project import Aspect
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Brief, Locks, Take
lazy from melograft.engine.analysis.echoes import find_echoes
lazy from melograft.engine.analysis.sheet import analyse
lazy from melograft.engine.files.midi_in import read_midi
lazy from melograft.engine.generation.graft import graft
lazy from melograft.engine.generation.matrices import attention_matrices
lazy from melograft.engine.generation.vary import vary
lazy from melograft.engine.melody.find import find_melody, tune_of_part
lazy from melograft.resources.examples import example_paths

Job = Callable[[], Iterator[Any]]
TAKES_AT_A_TIME = 4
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
        while job := inbox.get():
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


def detect(sheet: Sheet, aspects: frozenset[Aspect]) -> Iterator[Sheet]:
    if aspects == {Aspect.MELODY}:
        yield replace(sheet, melody=find_melody(sheet.song))
    elif aspects == {Aspect.ECHOES}:
        yield replace(sheet, form=replace(sheet.form, echoes=find_echoes(sheet.song, sheet.tune)))
    else:
        yield analyse(sheet.song, sheet.melody)


def line_of_part(song: Song, part: int) -> Iterator[frozenset[int]]:
    yield tune_of_part(song, part)


def grafts(content: Sheet, reference: Sheet | Form, brief: Brief, seed: int) -> Iterator[Take]:
    yield from graft(content, reference, brief, seed, TAKES_AT_A_TIME)


def variations(sheet: Sheet, brief: Brief, locks: Locks, seed: int, only: range | None) -> Iterator[Take]:
    yield from vary(sheet, brief, locks, seed, TAKES_AT_A_TIME, only)


def attention(sheet: Sheet) -> Iterator[dict[str, Floats]]:
    yield attention_matrices(sheet)


def warm_up() -> Iterator[None]:
    """Run every model once on two bars, so that the composer's first request finds them loaded."""
    sheet = analyse(read_midi(example_paths()[0]))
    yield None
    sung = int(sheet.song.bar_at(sheet.tune.onset[0]))
    opening = sheet.of_bars(range(sung, sung + 2))
    next(grafts(opening, opening, Brief(), 0))
