"""The real window for a real pointer: it prints where its two song cards are, and then each take's recipe."""

import sys
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from melograft.engine.jobs.model_process import ModelProcess
from melograft.ui.threads import MainThread
from melograft.ui.window import Window

if __name__ == "__main__":
    app = QApplication([])
    with closing(ModelProcess(MainThread().call_soon)) as models:
        window, told = Window(models), set()
        window.start([Path(name) for name in sys.argv[1:]])
        window.show()

        def report():
            project = window.document.project
            card = window.songs.viewport().mapToGlobal(window.songs.card_box(1).center().toPoint())
            roll = window.editor.roll.mapToGlobal(window.editor.roll.rect().center())
            if not told and all(song.read for song in project.songs):
                told.add(print(card.x(), card.y(), roll.x(), roll.y(), flush=True))
            elif project.takes:
                print(project.takes[0].lineage.recipe, flush=True)
                app.exit()

        (timer := QTimer(timeout=report)).start(100)
        app.exec()
        window.player.close()
