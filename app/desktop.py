"""Start the window."""

import gc
import signal
import sys
from contextlib import closing
from pathlib import Path

lazy from PySide6.QtCore import QProcess

lazy from melograft.engine.jobs.model_process import ModelProcess
lazy from melograft.ui.application import Application
lazy from melograft.ui.threads import MainThread
lazy from melograft.ui.window import Window


def run(paths: list[Path]) -> int:
    """Open these MIDI files and projects, or with none, what was open last."""
    gc.disable()  # starting makes many objects and no garbage
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never see Ctrl+C; autosave has the work
    app = Application()
    paths = paths + app.files_at_launch()
    with closing(ModelProcess(MainThread().call_soon)) as models:
        window = Window(models)
        window.files.window_wanted.connect(_start_another)
        app.files_sent.connect(window.files.open_paths)
        window.show()
        favour_frames()
        window.start(paths)
        return app.exec()


def own_command() -> list[str]:
    """What starts this same Melograft."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "melograft"]


def _start_another(project: Path) -> None:
    program, *arguments = own_command()
    QProcess.startDetached(program, [*arguments, str(project.absolute())])


def favour_frames() -> None:
    """Settings for once the window is built."""
    gc.freeze()  # or each full collection would walk all of Qt's classes
    gc.enable()
    sys.setswitchinterval(0.0005)  # painting lets go of the GIL often, and must not wait long for a busy thread
