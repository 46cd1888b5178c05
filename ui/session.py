"""The document as the widgets see it: its changes as a signal, and a failed edit as a message."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from melograft.engine.editing.document import Document, Edit, Selection
from melograft.engine.editing.links import groups, mirrored
from melograft.engine.music.project import Piece, Project
from melograft.ui.messages import Messages
from melograft.ui.threads import wait_for

MANY_NOTES = 20_000
REARRANGING = 10  # the `effort` of cutting and joining: how many times as long it takes as other edits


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

    def edit(
        self, label: str, edit: Callable[[Piece], Piece], selection: Selection | None = None, *, effort: int = 1
    ) -> None:
        """An edit of the piece that is shown. What it does to a linked section is done to the repeats."""
        if piece := self.document.piece:
            self.apply(
                label, lambda project: project.changed(piece.id, partial(_with_repeats, edit)), selection, effort=effort
            )

    def apply(self, label: str, edit: Edit, selection: Selection | None = None, *, effort: int = 1) -> None:
        with self.messages.command():
            shown = self.document.project.shown
            after = self._edited(edit, effort)
            self.document.apply(label, lambda _: after, selection if self.document.project.shown == shown else None)

    def on_answer(self, label: str, edit: Callable[[Piece, str], Piece], *, effort: int = 1) -> Callable[[str], None]:
        """For typed text. It edits the piece that is shown now, though a take may arrive while the composer types."""
        asked = self.document.project.shown or 0

        def answer(text: str) -> None:
            answered = partial(_with_repeats, lambda piece: edit(piece, text))
            self.apply(label, lambda project: project.changed(asked, answered), effort=effort)

        return answer

    def _edited(self, edit: Edit, effort: int) -> Project:
        """A big song is edited in another thread. Input waits, since the next edit starts from this one's result."""
        document = self.document
        if document.piece and groups(document.piece.sheet.form):  # the edit may be made again in each repeat
            effort = REARRANGING
        if not document.piece or effort * sum(len(part.notes) for part in document.piece.song.parts) < MANY_NOTES:
            return edit(document.project)
        while True:
            before = document.project
            after = wait_for(partial(_ready_to_show, edit, before), hold_input=True)
            if document.project is before:  # or else a take or a reading has arrived, and must not be lost
                return after


def _with_repeats(edit: Callable[[Piece], Piece], piece: Piece) -> Piece:
    return mirrored(piece, edit(piece))


def _ready_to_show(edit: Edit, project: Project) -> Project:
    after = edit(project)
    if piece := after.piece(after.shown):
        _ = piece.sheet.tune, piece.song.bar_lines  # both are cached
    return after
