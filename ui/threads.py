"""Passing work between the window's thread and others."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QEventLoop, QObject, Qt, QThread, Signal


class MainThread(QObject):
    """Made on the window's thread, it has functions called there."""

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def call_soon(self, function: Callable[[], None]) -> None:
        self._posted.emit(function)

    def _call(self, function: Callable[[], None]) -> None:
        function()


def wait_for[Outcome](work: Callable[[], Outcome], *, hold_input: bool = False) -> Outcome:
    """Do `work` in another thread, while the window goes on painting, playing and taking input.

    Input that is held is delivered afterwards, in order. Either way, the document may have changed meanwhile.
    """
    outcome: Future[Outcome] = Future()
    loop, thread = QEventLoop(), _Worker(work, outcome)
    thread.finished.connect(loop.quit)
    thread.start()
    flags = QEventLoop.ProcessEventsFlag
    loop.exec(flags.ExcludeUserInputEvents if hold_input else flags.AllEvents)
    thread.wait()
    return outcome.result()


class _Worker[Outcome](QThread):
    def __init__(self, work: Callable[[], Outcome], outcome: Future[Outcome]) -> None:
        super().__init__()
        self._work, self._outcome = work, outcome

    def run(self) -> None:
        try:
            self._outcome.set_result(self._work())
        except Exception as error:
            self._outcome.set_exception(error)
