"""The sound process, and the window's end of the line to it. A key press there never waits for a repaint here."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Concatenate

from melograft.engine.live.preferences import Preferences
from melograft.engine.live.reports import Report
from melograft.engine.live.sound.schedule import Schedule
from melograft.engine.live.sound_engine import SoundEngine
from melograft.engine.music.song import Song

Request = tuple[Callable[..., None], tuple[Any, ...]]
_BUSY_SECONDS, _IDLE_SECONDS, _CLOSING_SECONDS = 0.001, 0.01, 3
HUNG_SECONDS = 60.0  # time enough to load a large SoundFont


class SoundProcess:
    """No call waits for the other process. `tell` is called from a thread, with None last, once the process is gone."""

    def __init__(self, preferences: Preferences, tell: Callable[[Report | None], None]) -> None:
        self.requests_made, self.closed = 0, False
        self._requests: SimpleQueue[Request | None] = SimpleQueue()
        self._latest_song: Song | None = None
        self._preferences, self._tell = preferences, tell
        self._running: tuple[BaseProcess, Thread] | None = None

    def start(self) -> None:
        """Requests that were made before are kept for it."""
        if self._running or self.closed:
            return
        context = multiprocessing.get_context("spawn")
        their_requests, requests = context.Pipe(duplex=False)
        reports, their_reports = context.Pipe(duplex=False)
        theirs = (their_requests, their_reports, self._preferences, HUNG_SECONDS)
        process = context.Process(target=_serve, args=theirs, name="melograft-sound", daemon=True)
        with their_requests, their_reports:
            process.start()
        Thread(target=self._pass_on, args=(requests,), daemon=True).start()
        listener = Thread(target=_listen, args=(reports, self._tell), daemon=True)
        listener.start()
        self._running = process, listener

    def ask[**Arguments](
        self,
        method: Callable[Concatenate[SoundEngine, Arguments], None],
        *arguments: Arguments.args,
        **_: Arguments.kwargs,
    ) -> None:
        self.requests_made += 1
        self._requests.put((method, arguments))

    def load(self, song: Song) -> None:
        """The schedule is laid out in a thread, and only for the latest song, so a fader can be dragged freely."""
        self.requests_made += 1
        self._latest_song = song
        self._requests.put((SoundEngine.load, (song,)))

    def close(self) -> None:
        """Waits for it to end its notes, unless a driver has hung."""
        self.closed = True
        self._requests.put(None)
        if self._running:
            process, listener = self._running
            process.join(_CLOSING_SECONDS)
            process.kill()
            process.join()
            listener.join()

    def _pass_on(self, line: Connection) -> None:
        laid_out: Song | None = None
        with line, suppress(OSError):
            for method, arguments in iter(self._requests.get, None):
                if method is not SoundEngine.load:
                    line.send((method, arguments))
                elif (song := self._latest_song) is not None and song is not laid_out:
                    laid_out = song
                    line.send((method, (Schedule.of(song),)))
                else:
                    line.send((_nothing, ()))


class _Watchdog:
    """Ends a process that a driver has hung, so that the window starts another. It does not need the GIL."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._next_feed = seconds, 0.0
        self.feed()

    def feed(self) -> None:
        if (now := time.monotonic()) >= self._next_feed:  # each time costs a new thread
            self._next_feed = now + self._seconds / 10
            faulthandler.dump_traceback_later(self._seconds, exit=True, file=2)


def _nothing(engine: SoundEngine) -> None:
    """Stands for a request that a later one made needless, so that both ends count alike."""


def _listen(line: Connection, tell: Callable[[Any], None]) -> None:
    with line, suppress(EOFError, OSError):
        while True:
            tell(line.recv())
    tell(None)


def _serve(requests: Connection, reports: Connection, preferences: Preferences, hung_seconds: float) -> None:
    """Runs until the line closes, which it also does if the window is killed."""
    os.environ.setdefault("JACK_NO_START_SERVER", "1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that notes on a MIDI port are still ended
    sys.setswitchinterval(_BUSY_SECONDS)
    _quieten_drivers()
    watchdog = _Watchdog(hung_seconds)
    waiting: SimpleQueue[Request | None] = SimpleQueue()
    Thread(target=_listen, args=(requests, waiting.put), daemon=True).start()
    with suppress(BrokenPipeError), closing(SoundEngine(reports.send, preferences)) as engine:
        while True:
            watchdog.feed()
            with suppress(Empty):
                # Sleeping is finer than waiting on a queue, which on Windows takes 15 ms at least.
                while request := waiting.get(block=not engine.busy, timeout=_IDLE_SECONDS):
                    method, arguments = request
                    method(engine, *arguments)
                    engine.requests_done += 1
                    engine.update()
                    watchdog.feed()
                return
            engine.update()
            if engine.busy:
                time.sleep(_BUSY_SECONDS)


def _quieten_drivers() -> None:
    """ALSA and JACK print many lines for each device that they lack. Python's own errors still show."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
        os.dup2(nowhere.fileno(), 2)
