"""Start the window."""

import gc
import signal
from contextlib import closing
from pathlib import Path


def run(paths: list[Path]) -> int:
    """Open these MIDI files or this project, or with none, the example songs."""
    gc.disable()  # starting makes many objects and no garbage
    from PySide6.QtWidgets import QApplication

    from melograft.ui.models import ModelProcess
    from melograft.ui.window import Window

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never see Ctrl+C; autosave has the work
    app = QApplication(["melograft"])
    app.setDesktopFileName("melograft")
    with closing(ModelProcess()) as models:
        window = Window(models)
        window.start(paths)
        window.show()
        gc.freeze()  # or each full collection would walk all of Qt's classes, and drop frames
        gc.enable()
        return app.exec()
