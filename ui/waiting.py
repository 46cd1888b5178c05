"""Waiting for the disk while the window goes on painting, playing and taking input."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QEventLoop, QThread


def wait_for[Outcome](work: Callable[[], Outcome]) -> Outcome:
    """Do `work` in another thread. As with a dialog, the document may have changed by the time that this returns."""
    outcome: Future[Outcome] = Future()
    loop, thread = QEventLoop(), _Worker(work, outcome)
    thread.finished.connect(loop.quit)
    thread.start()
    loop.exec()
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
