"""The document as the widgets see it: its changes as a signal, and a failed edit as a message."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from melograft.engine.editing.document import Document, Edit, Selection
from melograft.engine.music.project import Piece
from melograft.ui.messages import Messages


class Session(QObject):
    changed = Signal()
    focus_released = Signal()  # a panel has finished with the keyboard, which goes back to the roll

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.messages = Document(), Messages(self)
        self.document.listeners.append(self.changed.emit)
        self.stand_in: Piece | None = None  # blank bars that are shown while a new clip is recorded

    @property
    def piece(self) -> Piece | None:
        return self.stand_in or self.document.piece

    @property
    def part(self) -> int:
        return 0 if self.stand_in else self.document.part

    @property
    def selection(self) -> Selection:
        return self.document.selection

    def edit(self, label: str, edit: Callable[[Piece], Piece], selection: Selection | None = None) -> None:
        with self.messages.command():
            self.document.edit(label, edit, selection)

    def apply(self, label: str, edit: Edit, selection: Selection | None = None) -> None:
        with self.messages.command():
            self.document.apply(label, edit, selection)

    def on_answer(self, label: str, edit: Callable[[Piece, str], Piece]) -> Callable[[str], None]:
        """For typed text. It edits the piece that is shown now, though a take may arrive while the composer types."""
        asked = self.document.project.shown or 0
        return lambda text: self.apply(label, lambda project: project.changed(asked, lambda piece: edit(piece, text)))
