"""The two ends of a real drag, each run as a program of its own: `melograft FILE` or `daw`.

Each prints where the pointer should go. The DAW then prints the path of each file that is dropped on it.
"""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget


class Daw(QWidget):
    def dragEnterEvent(self, event):
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event):
        event.acceptProposedAction()
        print(event.mimeData().urls()[0].toLocalFile(), flush=True)


def melograft(path):
    """Only the handle, with a song that no model has read."""
    from melograft.engine.files.midi_in import read_midi
    from melograft.engine.music.project import Piece
    from melograft.ui.live.daw import DawHandle

    return DawHandle(lambda: Piece.unread(0, read_midi(Path(path))).mixed)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = QApplication([])
    is_daw = sys.argv[1] == "daw"
    window = Daw(acceptDrops=True) if is_daw else melograft(sys.argv[2])
    window.setGeometry(500 if is_daw else 100, 100, 200, 100)
    window.show()

    def announce():
        if not window.windowHandle().isExposed():
            return QTimer.singleShot(20, announce)
        print(*window.geometry().center().toTuple(), flush=True)

    announce()
    app.exec()
