"""The transport in a window of its own, with the computer keyboard on. It prints each note that is struck."""

import signal

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QWindow
from PySide6.QtWidgets import QApplication, QMainWindow

from melograft.ui.live.player import Player
from melograft.ui.live.transport import TransportBar


class Window(QMainWindow):
    character = ""

    def eventFilter(self, watched, event):
        if isinstance(watched, QWindow) and event.type() == QEvent.Type.KeyPress:
            self.character = event.text()
        return False

    def tell(self, message):
        if message.second:
            print(ord(self.character), message.first, message.second, flush=True)


def announce():
    if not window.isActiveWindow():
        window.activateWindow()
        return QTimer.singleShot(20, announce)
    bar.keys.trigger()
    app.installEventFilter(window)
    print("ready", flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app, window, player = QApplication([]), Window(), Player()
    player.close()  # it needs no sound
    player.press = window.tell
    window.addToolBar(bar := TransportBar(player, window))
    window.show()
    announce()
    app.exec()
