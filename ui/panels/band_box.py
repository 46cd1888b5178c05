"""Who plays the takes: the content's own band, a built-in one, or that of a song which is picked or dropped here."""

from functools import partial

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate

from melograft.engine.editing import choices
from melograft.engine.music.project import Excerpt
from melograft.engine.music.take import Pattern
from melograft.ui.dragging import dragged_form
from melograft.ui.session import Session
from melograft.ui.widgets import control

_NAMES = {pattern: pattern.capitalize() for pattern in Pattern} | {Pattern.AUTO: "The content's own"}


class BandBox(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__(maxVisibleItems=24)
        self.setAcceptDrops(True)
        control(self, "Band", "A built-in band, or drop a song here to borrow its band")
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._session = session
        self._listed: list[str] = []
        self.activated.connect(self._choose)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.document.project
        lender = project.brief.band and f"From {project.brief.band.song.title}"
        names = [*_NAMES.values(), *(f"From {song.title}" for song in project.songs)]
        names += [lender] if lender and lender not in names else []
        if names != self._listed:
            self._listed = names
            self.clear()
            self.addItems(names)
        self.setCurrentIndex(names.index(lender or _NAMES[project.brief.pattern]))

    def _choose(self, index: int) -> None:
        songs = self._session.document.project.songs
        if index < len(_NAMES):
            self._session.apply("Choose band", partial(choices.with_brief, pattern=list(_NAMES)[index], band=None))
        elif index < len(_NAMES) + len(songs):
            self._borrow(Excerpt(songs[index - len(_NAMES)].id))
        self._refresh()

    def _borrow(self, source: Excerpt) -> None:
        self._session.apply("Borrow band", partial(choices.with_band, source=source))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(dragged_form(event), Excerpt))

    def dropEvent(self, event: QDropEvent) -> None:
        if isinstance(source := dragged_form(event), Excerpt):
            event.acceptProposedAction()
            self._borrow(source)
