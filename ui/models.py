"""The link to the process that runs the models. It takes one job at a time, and never blocks the window."""

import multiprocessing
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from melograft.engine.editing.jobs import Job, Reply, serve

Listener = Callable[[Reply, Any], None]


class ModelProcess(QObject):
    idle = Signal()
    died = Signal()  # by then a new process has taken its place, unless it died before its first reply
    _heard = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.busy, self._running = True, False
        self._listener: Listener | None = None
        self._closed = False
        # A large song fills the pipe until the other side reads it, which it cannot while it imports torch.
        self._sender = ThreadPoolExecutor(1)
        self._heard.connect(self._pass_on)
        # It starts with its first job, and takes none until the window is up: torch's import would slow that down.
        QTimer.singleShot(0, self, lambda: self._pass_on((Reply.DONE, None)))

    def run(self, job: Job, listener: Listener) -> None:
        if not self._running:
            self._start()
        self.busy, self._listener = True, listener
        # Pickled here: this thread adds cached properties to songs, which would break a pickling in another.
        self._sender.submit(self._pipe.send_bytes, pickle.dumps(job, pickle.HIGHEST_PROTOCOL))

    def cancel(self) -> None:
        """The running job stops at once, and its listener is told nothing more."""
        if self.busy and self._listener:
            self._listener = None
            self._sender.submit(self._pipe.send, None)

    def close(self) -> None:
        self._closed = True
        if self._running:
            self.process.kill()
            self.process.join()
        self._sender.shutdown()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs,), name="melograft-models", daemon=True)
        self.process.start()
        theirs.close()
        self._running, self._has_replied = True, False
        threading.Thread(target=self._listen, args=(self._pipe,), daemon=True).start()

    def _listen(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._heard.emit(pipe.recv())
        if not self._closed:
            self._heard.emit(None)

    def _pass_on(self, reply: tuple[Reply, Any] | None) -> None:
        if self._closed:
            return
        if reply is None:
            self._running, self.busy, self._listener = False, False, None
            if self._has_replied:  # one that cannot even start would otherwise be started for ever
                self._start()
            self.died.emit()
        else:
            self._has_replied = True
            self.busy = reply[0] is not Reply.DONE
            if self._listener:
                self._listener(*reply)
        if not self.busy:
            self.idle.emit()
