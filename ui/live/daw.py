"""The ways out to a DAW: a handle to drag, and the Export commands."""

import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from platformdirs import user_data_path, user_music_path
from PySide6.QtCore import QMimeData, QObject, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QAction, QCursor, QDesktopServices, QDrag, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QToolButton, QToolTip, QWidget

from melograft.engine.errors import EngineError, NoMelody, UnwritableFile
from melograft.engine.files.atomic import protect
from melograft.engine.files.export import Export, export_midi, exported_song, file_name
from melograft.engine.live.preferences import read_preferences
from melograft.engine.live.sound.render import render_wav
from melograft.engine.music.sheet import Sheet
from melograft.ui.icons import icon
from melograft.ui.live.background import Background

GetSheet = Callable[[], Sheet | None]  # with the mix applied, and only the selected bars
GetPaths = Callable[[], Iterable[Path]]
Tell = Callable[[str], object]


class DawHandle(QToolButton):
    """Drags what plays as a MIDI file. With Alt held it is the melody alone."""

    problem = Signal(str)

    def __init__(self, get_sheet: GetSheet, parent: QWidget | None = None) -> None:
        super().__init__(parent, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setText("Drag to DAW")
        self.setIcon(icon("grip"))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip("Drag what you hear, or the selected bars, into your DAW. Hold Alt for the melody alone.")
        self._get_sheet = get_sheet
        self._pressed_at = QPoint()
        self.clicked.connect(lambda: QToolTip.showText(QCursor.pos(), self.toolTip(), self))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if not self.isDown() or distance < QApplication.startDragDistance():
            return
        self.setDown(False)
        melody_only = event.modifiers() & Qt.KeyboardModifier.AltModifier
        try:
            path = self._file_to_drag(Export.MELODY if melody_only else Export.ARRANGEMENT)
        except EngineError as error:
            self.problem.emit(str(error))
            return
        contents, drag = QMimeData(), QDrag(self)
        contents.setUrls([QUrl.fromLocalFile(path)])
        drag.setMimeData(contents)
        drag.setPixmap(self.grab())
        drag.exec(Qt.DropAction.CopyAction)

    def _file_to_drag(self, kind: Export) -> Path:
        """Each drag has a folder of its own, and stays: a DAW may read the file late, or keep pointing at it."""
        sheet, drags = _needed(self._get_sheet()), user_data_path("melograft", appauthor=False) / "Dragged"
        try:
            drags.mkdir(parents=True, exist_ok=True)
            path = Path(tempfile.mkdtemp(dir=drags, prefix="")) / file_name(sheet, ".mid", kind)
        except OSError as error:
            raise UnwritableFile(f"Cannot write in {drags}: {error.strerror}.") from error
        for notice in export_midi(sheet, path, kind):
            self.problem.emit(notice)
        return path


def export_actions(
    parent: QWidget, get_sheet: GetSheet, opened_paths: GetPaths, tell: Tell, warn: Tell
) -> list[QAction]:
    """One for each kind of MIDI file, then WAV, then Show in Folder."""
    return _Exports(parent, get_sheet, opened_paths, tell, warn).actions


class _Exports(QObject):
    def __init__(self, parent: QWidget, get_sheet: GetSheet, opened: GetPaths, tell: Tell, warn: Tell) -> None:
        super().__init__(parent)
        self._window, self._get_sheet, self._opened = parent, get_sheet, opened
        self._tell, self._warn = tell, warn
        self._background = Background(self, warn)
        self._folder = user_music_path() if user_music_path().is_dir() else Path.home()
        self.actions = [
            *(self._action(f"Export {kind.capitalize()}…", partial(self._export, kind, ".mid")) for kind in Export),
            self._action("Export Audio (WAV)…", partial(self._export, Export.ARRANGEMENT, ".wav")),
            self._action("Show in Folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._folder))),
        ]
        self.actions[0].setShortcut(QKeySequence("Ctrl+E"))
        self.actions[-1].setEnabled(False)

    def _action(self, text: str, run: Callable[[], object]) -> QAction:
        action = QAction(text, self)
        action.triggered.connect(lambda: run())
        return action

    def _export(self, kind: Export, suffix: str) -> None:
        try:
            sheet = _needed(self._get_sheet())
            song = exported_song(sheet, kind)
            if not (path := self._ask_where(file_name(sheet, suffix, kind))):
                return
            protect(self._opened(), [path])
            if suffix == ".wav":
                self._tell(f"Rendering {path.name}…")
                render = partial(render_wav, song, path, read_preferences().soundfont_path)
                self._background.run(render, lambda _: self._exported(path))
            else:
                notices = export_midi(sheet, path, kind)
                self._exported(path)
                for notice in notices:
                    self._warn(notice)
        except EngineError as error:
            self._warn(str(error))

    def _ask_where(self, name: str) -> Path | None:
        suffix = Path(name).suffix
        dialog = QFileDialog(self._window, "Export", str(self._folder), f"{suffix[1:].upper()} files (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(name)
        chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def _exported(self, path: Path) -> None:
        self._folder = path.parent
        self.actions[-1].setEnabled(True)
        self._tell(f"Exported {path.name}.")


def _needed(sheet: Sheet | None) -> Sheet:
    if sheet is None:
        raise NoMelody("There is nothing to export yet: open a song first.")
    return sheet
