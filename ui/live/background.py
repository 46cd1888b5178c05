"""Work of a second or so, kept off the thread that paints."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from melograft.engine.errors import EngineError

_THREADS = ThreadPoolExecutor(thread_name_prefix="melograft-background")


class Background(QObject):
    _finished = Signal(object, object)

    def __init__(self, parent: QObject, tell: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._tell = tell
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run[Outcome](self, work: Callable[[], Outcome], done: Callable[[Outcome], object]) -> None:
        """`done` gets the outcome on this object's own thread. A failure that has a remedy is told instead."""
        _THREADS.submit(work).add_done_callback(lambda future: self._finished.emit(future, done))

    def _deliver(self, future: Future[Any], done: Callable[[Any], object]) -> None:
        try:
            outcome = future.result()
        except EngineError as error:
            self._tell(str(error))
        else:
            done(outcome)
