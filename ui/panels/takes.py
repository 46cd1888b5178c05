"""The strip of takes, four across, each with a small roll and how closely it follows the form."""

from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QListWidget

from melograft.engine.editing import takes
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.jobs.work import TAKES_AT_A_TIME
from melograft.engine.music.project import Piece
from melograft.ui.drawing import CENTRE, RIGHT, rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.icons import paint_icon
from melograft.ui.panels.songs import PieceList
from melograft.ui.session import Session
from melograft.ui.theme import colours, font

_HEIGHT = 84


class TakeList(PieceList):
    empty_text = "Takes appear here. Drag a song or a form from the left onto the roll to make four."

    def __init__(self, session: Session, forms: FormActions, jobs: JobQueue) -> None:
        hint = "[ and ] step through the takes, and \\ flips to the one before."
        super().__init__(session, forms, "Takes", hint, _HEIGHT)
        self._jobs, self._starred_only = jobs, False
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setUniformItemSizes(False)  # or Qt would keep their first width
        self.setFixedHeight(_HEIGHT + 10)
        self.setViewportMargins(6, 0, 6, 0)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        jobs.listeners.append(self._refresh)

    def show_starred_only(self, only: bool) -> None:
        self._starred_only = only
        self._refresh()

    def step(self, by: int) -> None:
        """From a song, forward is the first of the latest takes."""
        if ids := [piece.id for piece in self.pieces]:
            shown = self.session.document.project.shown
            first_time = max(len(ids) - TAKES_AT_A_TIME, 0) if by > 0 else -1
            self.choose((ids.index(shown) + by if shown in ids else first_time) % len(ids))

    def toggle_star(self, take: Piece) -> None:
        self.session.apply("Star", partial(takes.star_toggled, take=take.id))

    def use_as_content(self, take: Piece) -> None:
        edit = partial(takes.with_take_as_content, take=take, song_id=self.session.document.new_id())
        self.session.apply("Use take as content", edit)

    def _refresh(self) -> None:
        project, had = self.session.document.project, self.count()
        listed = [take for take in project.takes if take.starred or not self._starred_only or take.id == project.shown]
        descriptions = [
            f"{made.recipe}\nFollows the form: {made.form_match:.0%}\nSeed {made.seed}"
            for take in listed
            if (made := take.lineage)
        ]
        self.show_pieces(listed, descriptions, self._jobs.takes_to_come)
        if self._jobs.generating and self.count() > had:
            self.scrollToItem(self.item(self.count() - 1))

    def paint_card(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        theme, card = colours(), QRectF(box.x() + 4, box.y() + 1, box.width() - 8, _HEIGHT - 2)
        if row >= len(self.pieces):
            rounded(painter, card, None, 7, theme.line)
            write(painter, card, "Writing…", theme.faint, font(11), CENTRE)
            return
        take = self.pieces[row]
        assert take.lineage
        self.paint_frame(painter, card, row, hovered)
        line = QRectF(card.x() + 9, card.y() + 5, card.width() - 18, 17)
        write(painter, line.adjusted(0, 0, -76, 0), take.title, theme.text, font(12, True))
        match = f"form {max(take.lineage.form_match, 0):.0%}"
        write(painter, line.adjusted(0, 0, -20, 0), match, theme.dim, font(10), RIGHT)
        star = ("starred", theme.warning) if take.starred else ("star", theme.dim if hovered else theme.faint)
        paint_icon(painter, star[0], self.star_box(box).adjusted(4, 4, -4, -4), star[1])
        self.paint_miniature(painter, QRectF(line.x(), line.bottom() + 3, line.width(), 51), row, take.sheet, 11)

    def star_box(self, box: QRectF) -> QRectF:
        return QRectF(box.right() - 31, box.y() + 3, 23, 23)

    def click(self, row: int, box: QRectF, point: QPoint) -> None:
        if row < len(self.pieces) and self.star_box(box).contains(point):
            self.toggle_star(self.pieces[row])
        else:
            self.choose(row)

    def double_click(self, row: int, box: QRectF, point: QPoint) -> None:
        self.click(row, box, point) if self.star_box(box).contains(point) else self.start_renaming(row)

    def menu(self, row: int) -> list[QAction | None]:
        if row >= len(self.pieces):
            return []
        take = self.pieces[row]
        return [
            self.command("Unstar" if take.starred else "Star", lambda: self.toggle_star(take)),
            self.command("Use as New Content", lambda: self.use_as_content(take)),
            None,
            *super().menu(row),
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.card_size = QSize(max(self.viewport().width() // TAKES_AT_A_TIME, 150), _HEIGHT)
        self.scheduleDelayedItemsLayout()
        super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())
