"""The shelf: the composer's own forms, then the built-in ones."""

from pathlib import Path

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QMessageBox

from melograft.engine.music.project import KeptForm
from melograft.ui.drawing import rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.miniatures import paint_form
from melograft.ui.panels.cards import CardList
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.wording import counted, tip


class FormList(CardList):
    def __init__(self, session: Session, actions: FormActions) -> None:
        super().__init__(
            session, "Forms", "Drag a form onto a song or onto the roll, or double-click it, to graft it.", 24
        )
        self._actions = actions
        self.forms: list[KeptForm] = []
        session.changed.connect(self._refresh)
        actions.shelf_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.forms = self._actions.shelved
        cards = [
            (kept.name, f"{kept.name}\n{counted(kept.form.bar_count, 'bar')}: {kept.form}"[:300]) for kept in self.forms
        ]
        reference = self.session.document.project.reference
        self.show_cards(cards, None, [(kept, kept == reference) for kept in self.forms])

    def paint_card(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        kept, theme, card = self.forms[row], colours(), box.adjusted(8, 0, -6, 0)
        chosen = kept == self.session.document.project.reference
        if chosen or hovered:
            rounded(painter, card, theme.chosen if chosen else theme.hover, 5)
        write(painter, card.adjusted(6, 0, -92, 0), kept.name, theme.text, font(12))
        paint_form(painter, QRectF(card.right() - 88, card.y() + 6, 84, 12), kept.form)

    def choose(self, row: int) -> None:
        self._actions.use(self.forms[row])

    def double_click(self, row: int, box: QRectF, point: QPoint) -> None:
        self._actions.graft_onto_content(self.forms[row])

    def reference(self, row: int) -> KeptForm:
        return self.forms[row]

    def can_rename(self, row: int) -> bool:
        return row < len(self._actions.shelf.forms)

    def rename(self, row: int, name: str) -> None:
        with self.session.messages.command():
            self._actions.shelf.rename(self._path(row), name)
        self._refresh()

    def remove(self, row: int) -> None:
        """The shelf lies outside the project and its undo, so this asks first."""
        if self.can_rename(row):
            question = tip(f"Take {self.forms[row].name} off the shelf for good?")
            if QMessageBox.question(self, "Remove form", question) == QMessageBox.StandardButton.Yes:
                with self.session.messages.command():
                    self._actions.shelf.remove(self._path(row))
                self._refresh()

    def menu(self, row: int) -> list[QAction | None]:
        kept, own = self.forms[row], self.can_rename(row)
        return [
            self.command("Graft onto the Content", lambda: self._actions.graft_onto_content(kept)),
            self.command("Use as the Form", lambda: self._actions.use(kept)),
            None,
            self.command("Rename\tF2", lambda: self.start_renaming(row), own),
            self.command("Remove from the Shelf…\tDel", lambda: self.remove(row), own),
        ]

    def _path(self, row: int) -> Path:
        return list(self._actions.shelf.forms)[row]
