"""The application, which is where macOS sends the files that are opened from the Finder or the Dock."""

from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    files_sent = Signal(list)

    def __init__(self) -> None:
        self._sent: list[Path] = []
        super().__init__(["melograft"])
        self.setDesktopFileName("melograft")

    def files_at_launch(self) -> list[Path]:
        """They come as events, where other systems give arguments."""
        files: list[Path] = []
        self.files_sent.connect(files.extend)
        self.processEvents()
        self._pass_on()
        self.files_sent.disconnect()
        return files

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._sent.append(Path(event.file()))
            QTimer.singleShot(0, self, self._pass_on)  # files that are opened together come one by one
            return True
        return super().event(event)

    def _pass_on(self) -> None:
        files, self._sent = self._sent, []
        if files:
            self.files_sent.emit(files)
