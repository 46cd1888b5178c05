"""The takes of the song in view, run by run, each with a small roll, its range and what made it."""

from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QListWidget

from melograft.engine.editing import keeping, takes
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.jobs.work import TAKES_AT_A_TIME
from melograft.engine.music.project import Lineage, Piece
from melograft.ui.drawing import CENTRE, RIGHT, rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.icons import paint_icon
from melograft.ui.panels.songs import PieceList
from melograft.ui.session import REARRANGING, Session
from melograft.ui.theme import colours, font

_HEIGHT = 88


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

    def keep(self, take: Piece) -> None:
        self.session.apply("Keep take", partial(keeping.with_take_kept, take=take), effort=REARRANGING)

    def discard_run(self, take: Piece) -> None:
        if made := take.lineage:
            self.session.apply("Discard run", partial(takes.without_run, batch=made.batch))

    def use_as_content(self, take: Piece) -> None:
        edit = partial(takes.with_take_as_content, take=take, song_id=self.session.document.new_id())
        self.session.apply("Use take as content", edit)

    def _refresh(self) -> None:
        project, had = self.session.document.project, self.count()
        listed = [
            take
            for take in takes.takes_in_view(project)
            if take.starred or not self._starred_only or take.id == project.shown
        ]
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
        write(painter, line.adjusted(0, 0, -70, 0), take.title, theme.text, font(12, True))
        write(painter, line.adjusted(0, 0, -20, 0), _range_of(take), theme.dim, font(10), RIGHT)
        write(painter, line.translated(0, 14), _how_made(take.lineage), theme.dim, font(10))
        if row and getattr(self.pieces[row - 1].lineage, "batch", None) != take.lineage.batch:
            painter.fillRect(QRectF(box.x(), card.y(), 2, card.height()), theme.dim)
        star = ("starred", theme.warning) if take.starred else ("star", theme.dim if hovered else theme.faint)
        paint_icon(painter, star[0], self.star_box(box).adjusted(4, 4, -4, -4), star[1])
        self.paint_miniature(painter, QRectF(line.x(), line.bottom() + 17, line.width(), 42), row, take.sheet, 11)

    def form_box(self, box: QRectF) -> QRectF:
        return QRectF(box.x() + 13, box.y() + _HEIGHT - 19, box.width() - 26, 15)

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
            self.command(
                "Keep in the Song", lambda: self.keep(take), keeping.can_keep(self.session.document.project, take)
            ),
            self.command("Unstar" if take.starred else "Star", lambda: self.toggle_star(take)),
            self.command("Use as New Content", lambda: self.use_as_content(take)),
            None,
            *super().menu(row),
            self.command("Discard This Run", lambda: self.discard_run(take)),
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.card_size = QSize(max(self.viewport().width() // TAKES_AT_A_TIME, 150), _HEIGHT)
        self.scheduleDelayedItemsLayout()
        super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())


def _range_of(take: Piece) -> str:
    """Of its new bars."""
    bars, tune = take.lineage and take.lineage.bars, take.sheet.tune
    pitch = (tune.starting_in(*take.ticks_of(bars)) if bars else tune).pitch
    key = take.sheet.harmony.key
    return f"{key.pitch_name(int(pitch.min()))}–{key.pitch_name(int(pitch.max()))}" if len(pitch) else ""


def _how_made(made: Lineage) -> str:
    """Without the song's name, which the strip has."""
    words = (
        made.recipe.removeprefix(made.song_title).lstrip(", ").replace("in the form of ", "as ").removeprefix("with ")
    )
    return words[:1].upper() + words[1:]
