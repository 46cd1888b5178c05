"""The window's end of the line to the model process. It takes one job at a time, and no call waits for it."""

import io
import multiprocessing
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from melograft.engine.jobs.serving import Reply, serve
from melograft.engine.jobs.work import Job

OnReply = Callable[[Reply, Any], None]


class ModelProcess:
    """It starts with its first job. `call_soon` has a function called on the owner's thread, from any other."""

    def __init__(self, call_soon: Callable[[Callable[[], None]], object]) -> None:
        self.on_idle: list[Callable[[], None]] = []
        self.on_crash: list[Callable[[], None]] = []
        self.busy = self._alive = self._closed = False
        self._call_soon = call_soon
        self._on_reply: OnReply | None = None
        # A large song takes a while to pickle, and fills the pipe until the other side reads it.
        self._sender = ThreadPoolExecutor(1)

    def run(self, job: Job, on_reply: OnReply) -> None:
        if not self._alive:
            self._start()
        self.busy, self._on_reply = True, on_reply
        self._send(job)

    def cancel(self) -> None:
        """The running job stops at once, and no more of its replies are passed on."""
        if self.busy and self._on_reply:
            self._on_reply = None
            self._send(None)

    def close(self) -> None:
        self._closed = True
        if self._alive:
            self.process.kill()
            self.process.join()
        self._sender.shutdown()

    def _send(self, job: Job | None) -> None:
        sent = self._sender.submit(_send, self._pipe, job)
        sent.add_done_callback(lambda _: sent.exception() and self._call_soon(sent.result))  # a bug must be seen

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs,), name="melograft-models", daemon=True)
        self.process.start()
        theirs.close()
        self._alive = True
        threading.Thread(target=self._listen, args=(self._pipe,), daemon=True).start()

    def _listen(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._call_soon(partial(self._pass_on, *pipe.recv()))
        if not self._closed:
            self._call_soon(self._report_crash)

    def _pass_on(self, reply: Reply, value: Any) -> None:
        if not self._closed:
            self.busy = reply is not Reply.DONE
            if self._on_reply:
                self._on_reply(reply, value)
            if reply is Reply.DONE:
                _call_all(self.on_idle)

    def _report_crash(self) -> None:
        if not self._closed:
            self._alive, self.busy, self._on_reply = False, False, None
            _call_all(self.on_crash + self.on_idle)


def _send(pipe: Connection, job: Job | None) -> None:
    packed = io.BytesIO()
    _FieldPickler(packed, pickle.HIGHEST_PROTOCOL).dump(job)
    with suppress(OSError):  # the listener reports a process that has gone
        pipe.send_bytes(packed.getbuffer())


class _FieldPickler(pickle.Pickler):
    """Leaves out cached properties, which double a song's size and which another thread may be adding."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) or not is_dataclass(value):
            return NotImplemented
        kind: Any = type(value)
        return partial(kind, **{field.name: getattr(value, field.name) for field in fields(value)}), ()


def _call_all(listeners: list[Callable[[], None]]) -> None:
    for listener in listeners:
        listener()
