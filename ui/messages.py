"""What the window has to tell the composer. The status bar shows it."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Signal

from melograft.engine.errors import EngineError


class Messages(QObject):
    told = Signal(str)  # good news, which outdates the warnings
    warned = Signal(str)
    endangered = Signal(str)  # a warning that nothing outdates; empty once the danger is over
    cleared = Signal()  # the warnings so far are out of date

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A failure that has a remedy becomes a warning."""
        try:
            yield
        except EngineError as error:
            self.warned.emit(str(error))

    @contextmanager
    def command(self) -> Iterator[None]:
        """For what the composer asks for: it leaves only its own warnings on screen."""
        self.cleared.emit()
        with self.reporting():
            yield
