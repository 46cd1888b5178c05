"""Asking the composer for one thing: a dialog, a field over a lane, or a menu."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)

from melograft.ui.wording import tip


def ask(parent: QWidget, title: str, prompt: str, on_answer: Callable[[str], None], text: str = "") -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(tip(prompt))
    dialog.setTextValue(text)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(on_answer)
    dialog.open()


def choose(parent: QWidget, title: str, question: str, safe: str, destructive: str, neither: str) -> str:
    """Wait for one of three buttons, and give its text. Enter is `safe`, and Esc is `neither`."""
    box, roles = QMessageBox(QMessageBox.Icon.Question, title, question, parent=parent), QMessageBox.ButtonRole
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(box.addButton(safe, roles.AcceptRole))
    box.addButton(destructive, roles.DestructiveRole)
    box.setEscapeButton(box.addButton(neither, roles.RejectRole))
    box.exec()
    box.deleteLater()
    return {roles.AcceptRole: safe, roles.DestructiveRole: destructive}.get(
        box.buttonRole(box.clickedButton()), neither
    )


def choose_files(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths


def pop_up(parent: QWidget, place: QPoint, actions: list[QAction | None]) -> None:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill_menu(menu, actions)
    menu.popup(place)


def fill_menu(menu: QMenu, actions: list[QAction | None]) -> None:
    """None is a separator."""
    for action in actions:
        if action:
            menu.addAction(action)
        else:
            menu.addSeparator()


class TypeIn(QLineEdit):
    """A field laid over a lane for one answer. Enter or a click elsewhere gives it, and Esc does not."""

    def __init__(self, lane: QWidget, box: QRect, name: str, text: str, on_answer: Callable[[str], None]) -> None:
        super().__init__(text, lane)
        self._first_text, self._on_answer = text, on_answer
        self.setAccessibleName(name)
        self.setGeometry(box)
        self.selectAll()
        self.show()
        self.setFocus()
        self.returnPressed.connect(self._finish)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._first_text)
            self._finish()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # while it is open, every key is for the text
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self.signalsBlocked():
            return
        self.blockSignals(True)
        if self.hasFocus() and (lane := self.parentWidget()):
            lane.setFocus()
        self.hide()
        self.deleteLater()
        if self.text() != self._first_text:
            self._on_answer(self.text())
