"""The two slots of a graft, content and form. Each takes a drop, or opens a menu of the same choices."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QAction, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton

from melograft.engine.editing import choices, locks
from melograft.engine.editing.document import Selection
from melograft.engine.music.project import Excerpt, Method, Reference
from melograft.ui.dragging import dragged_form
from melograft.ui.drawing import RIGHT, rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.icons import paint_icon
from melograft.ui.miniatures import paint_form
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.widgets import control
from melograft.ui.wording import counted, menu_text, tip


def fill_with_sources(
    menu: QMenu, session: Session, choose: Callable[[Reference], None], shelved: Sequence[Reference] = ()
) -> None:
    """The selection, the take that is shown, the songs and the shelf."""
    project, piece, bars = session.document.project, session.piece, session.selection.bars
    at_hand = [Excerpt(piece.id, bars)] if piece and (bars or piece.lineage) else []
    menu.clear()
    for group in (at_hand, [Excerpt(song.id) for song in project.songs], shelved):
        for source in group:
            menu.addAction(menu_text(project.name_of(source)), partial(choose, source))
        menu.addSeparator()


class Slot(QPushButton):
    def __init__(self, session: Session, name: str, vacancy: str) -> None:
        super().__init__()
        self.session, self._vacancy, self._aimed = session, vacancy, False
        self._look: object = None
        control(self, name)
        self.setFixedHeight(60)
        self.setAcceptDrops(True)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self.fill_menu)
        session.changed.connect(self._refresh)

    def source(self) -> Reference | None:
        raise NotImplementedError

    def take(self, source: Reference) -> None:
        raise NotImplementedError

    def fill_menu(self) -> None:
        raise NotImplementedError

    def accepts(self, source: Reference) -> bool:
        return True

    def _refresh(self) -> None:
        source = self.source()
        name = self.session.document.project.name_of(source) if source else self._vacancy
        self.setAccessibleDescription(name)
        self.setToolTip(tip(name))
        look = name, source and self.session.document.project.form_of(source).phrases
        if look != self._look:
            self._look = look
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, project, source = colours(), self.session.document.project, self.source()
        box, line = QRectF(self.rect()), QRectF(10, 5, self.width() - 20, 14)
        outline = theme.accent if self._aimed or self.hasFocus() else theme.faint if self.underMouse() else theme.line
        with QPainter(self) as painter:
            rounded(painter, box, theme.chosen if self._aimed else theme.raised if source else None, 7, outline)
            write(painter, line, self.accessibleName(), theme.dim, font(10))
            paint_icon(painter, "menu-arrow", QRectF(box.right() - 21, 22, 12, 12), theme.dim)
            name = QRectF(10, 19, self.width() - 34, 18)
            if source and (form := project.form_of(source)).phrases:
                write(painter, line, counted(form.bar_count, "bar"), theme.dim, font(10), RIGHT)
                write(painter, name, project.name_of(source), theme.text, font(12, True))
                paint_form(painter, QRectF(10, 41, line.width(), 11), form)
            else:
                write(painter, name.translated(0, 6), self._vacancy, theme.dim)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        source = dragged_form(event)
        self._aim(bool(source and self.accepts(source)))
        event.setAccepted(self._aimed)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim(False)
        if source := dragged_form(event):
            event.acceptProposedAction()
            self.take(source)

    def _aim(self, aimed: bool) -> None:
        self._aimed = aimed
        self.update()


class ContentSlot(Slot):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Content", "Choose a song")

    def source(self) -> Excerpt | None:
        document = self.session.document
        content = document.content
        piece = content and document.project.piece(content.piece)
        if document.project.method is Method.GRAFT or not (content and piece):
            return content
        return Excerpt(content.piece, locks.bars_to_vary(piece, content.bars))

    def accepts(self, source: Reference) -> bool:
        return isinstance(source, Excerpt)

    def take(self, source: Reference) -> None:
        if isinstance(source, Excerpt):
            self.session.apply(
                "Choose content", partial(choices.with_content, content=source), Selection(bars=source.bars)
            )

    def fill_menu(self) -> None:
        fill_with_sources(self.menu(), self.session, self.take)


class FormSlot(Slot):
    def __init__(self, session: Session, forms: FormActions, type_form: QAction) -> None:
        super().__init__(session, "Form", "Drop a song or a form here")
        self._forms, self._type_form = forms, type_form

    def source(self) -> Reference | None:
        return self.session.document.project.reference

    def take(self, source: Reference) -> None:
        self._forms.use(source)

    def fill_menu(self) -> None:
        fill_with_sources(self.menu(), self.session, self.take, self._forms.shelved)
        self.menu().addAction(self._type_form)
