"""Showing the lead sheet, and exporting it for players in any key."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QWidget

from melograft.engine.files.atomic import protect
from melograft.engine.files.export import file_name, transposed_to
from melograft.engine.files.formats import Format
from melograft.engine.files.text import printable
from melograft.engine.music.harmony import Key
from melograft.engine.music.sheet import Sheet
from melograft.engine.notation.paper import Paper
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.lead_sheet.view import LeadSheetView, titled_sheet
from melograft.ui.live.background import Background
from melograft.ui.prompts import choose_files
from melograft.ui.session import Session
from melograft.ui.user import Settings
lazy from melograft.engine.notation.process import apart
lazy from melograft.engine.notation.writing import write_notation

_NAMES = {Format.PDF: "Lead Sheet (PDF)", Format.MUSICXML: "MusicXML", Format.CHART: "Chord Chart"}


class LeadSheetCommands(Commands):
    def __init__(
        self, window: QWidget, session: Session, settings: Settings, opened: Callable[[], Iterable[Path]]
    ) -> None:
        super().__init__(window, session)
        self._settings, self._opened = settings, opened
        self._background = Background(self, session.messages.warned.emit)
        self.view = LeadSheetView(session)
        self.show = self.command("Lead Sheet", self._toggle, "Ctrl+Shift+N", picture="staff")
        self.show.setCheckable(True)
        self.exports = [
            self.command(f"Export {name}…", partial(self._ask_how, kind), needs=Needs.READ_PIECE)
            for kind, name in _NAMES.items()
        ]
        self.exports[0].setShortcut("Ctrl+P")

    def _toggle(self) -> None:
        self.view.setVisible(self.show.isChecked())

    def _ask_how(self, kind: Format) -> None:
        sheet = titled_sheet(self.piece)
        dialog = _Choices(self.window, kind, sheet.harmony.key, str(self._settings.value("paper") or Paper.usual()))
        dialog.accepted.connect(
            lambda: self._export(kind, transposed_to(sheet, dialog.chosen_key), dialog.chosen_paper)
        )
        dialog.open()

    def _export(self, kind: Format, sheet: Sheet, paper: Paper) -> None:
        for path in self._ask_where(kind, file_name(sheet, kind.suffix)):
            self._settings.setValue("paper", str(paper))
            self._settings.setValue("paper folder", str(path.parent))
            self._background.run(partial(_write, sheet, kind, path, paper, list(self._opened())), self._tell)

    def _ask_where(self, kind: Format, name: str) -> list[Path]:
        folder = str(self._settings.value("paper folder") or Path.home())
        patterns = " ".join(f"*{suffix}" for suffix in kind.value)
        dialog = QFileDialog(self.window, "Export", folder, f"{_NAMES[kind]} ({patterns})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(kind.suffix)
        dialog.selectFile(name)
        return choose_files(dialog)

    def _tell(self, path: Path) -> None:
        self.session.messages.told.emit(f"Exported {printable(path.name)}.")


def _write(sheet: Sheet, kind: Format, path: Path, paper: Paper, opened: list[Path]) -> Path:
    protect(opened, [path])
    kind.require(path)
    write_notation(sheet, path, paper, apart)
    return path


class _Choices(QDialog):
    def __init__(self, window: QWidget, kind: Format, own: Key, paper: str) -> None:
        super().__init__(window)
        self.setWindowTitle(f"Export {_NAMES[kind]}")
        self._keys = [own.transposed(semitones) for semitones in range(6, -6, -1)]
        self.key, self.paper = QComboBox(self), QComboBox(self)
        self.key.addItems([f"{key} ({6 - i:+d})" if key != own else str(key) for i, key in enumerate(self._keys)])
        self.key.setCurrentIndex(self._keys.index(own))
        self.paper.addItems([size.capitalize() for size in Paper])
        self.paper.setCurrentText(paper.capitalize())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Key", self.key)
        form.addRow("&Paper", self.paper)
        form.setRowVisible(self.paper, kind is Format.PDF)
        form.addRow(buttons)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    @property
    def chosen_key(self) -> Key:
        return self._keys[self.key.currentIndex()]

    @property
    def chosen_paper(self) -> Paper:
        return Paper.named(self.paper.currentText())
