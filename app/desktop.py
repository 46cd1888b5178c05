"""Start the window."""

import gc
import signal
import sys
from contextlib import closing
from pathlib import Path

lazy from PySide6.QtWidgets import QApplication

lazy from melograft.ui.models import ModelProcess
lazy from melograft.ui.window import Window


def run(paths: list[Path]) -> int:
    """Open these MIDI files or this project, or with none, the example songs."""
    gc.disable()  # starting makes many objects and no garbage
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never see Ctrl+C; autosave has the work
    app = QApplication(["melograft"])
    app.setDesktopFileName("melograft")
    with closing(ModelProcess()) as models:
        window = Window(models)
        window.start(paths)
        window.show()
        favour_frames()
        return app.exec()


def favour_frames() -> None:
    """Settings for once the window is built."""
    gc.freeze()  # or each full collection would walk all of Qt's classes
    gc.enable()
    sys.setswitchinterval(0.0005)  # painting lets go of the GIL often, and must not wait long for a busy thread
