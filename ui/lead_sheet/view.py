"""The shown piece as a lead sheet. It follows the playhead, and a click on a bar goes there."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea

from melograft.engine.errors import EngineError
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Sheet
from melograft.ui.drawing import CENTRE, rounded, write
from melograft.ui.lead_sheet.page import HEADING, SCALE, Page
from melograft.ui.live.background import Background
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded, font
lazy from melograft.engine.notation import process
lazy from melograft.engine.notation.engraving import engraved
lazy from melograft.engine.notation.pages import copy_of

# Notation is read black on white, in either theme.
_PAPER, _INK, _FAINT_INK = "#fdfcf8", "#000000", "#666666"
_LEAST_WIDTH, _LOWEST_LINE, _SCROLL_STEP = 300, 60, 30


def titled_sheet(piece: Piece) -> Sheet:
    """Unmixed: a muted tune is still the tune."""
    return replace(piece.sheet, song=replace(piece.song, title=piece.full_title))


class LeadSheetView(QAbstractScrollArea):
    seek_wanted = Signal(int)  # a tick

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.page, self.busy = Page(), False
        self._session, self._background = session, Background(self, session.messages.warned.emit)
        self._piece: Piece | None = None  # that the page shows
        self._width = self._playhead = 0
        self.setAccessibleName("Lead sheet")
        self.setMinimumWidth(_LEAST_WIDTH)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or its coming would change the width
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)
        self.hide()
        session.changed.connect(self._refresh)

    def move_playhead(self, tick: int) -> None:
        """The page turns when the playhead comes to another line, so that it can be scrolled in between."""
        before, self._playhead = self._playhead_area(), tick
        area = self._playhead_area()
        if area and (not before or before.top() != area.top()):
            self._bring_into_sight(area)
        for changed in filter(None, (before, area)):
            self.viewport().update(changed.translated(0, -self._scrolled).adjusted(-2, 0, 2, 0).toAlignedRect())

    @property
    def _scrolled(self) -> int:
        return self.verticalScrollBar().value()

    def _playhead_area(self) -> QRectF | None:
        return self.page.area_of(int(self._piece.song.bar_at(self._playhead))) if self._piece else None

    def _bring_into_sight(self, area: QRectF) -> None:
        """With the next line, which a singer reads ahead."""
        if area.top() < self._scrolled or area.bottom() + area.height() > self._scrolled + self.viewport().height():
            self.verticalScrollBar().setValue(0 if area.top() == HEADING else round(area.top()))

    def _refresh(self) -> None:
        """One engraving at a time: edits that come meanwhile are caught up with together."""
        piece, width = self._session.document.piece, self.viewport().width()
        same = piece and self._piece and piece.sheet is self._piece.sheet and piece.read == self._piece.read
        if piece and self.isVisible() and not self.busy and not (same and width == self._width and self.page.whole):
            self.busy = True
            # Another piece is shown as soon as its first screen is engraved.
            known = self._piece and self._piece.id == piece.id and self.page.lines
            most_lines = None if known else self.viewport().height() // _LOWEST_LINE + 1
            self._background.run(partial(_page_of, piece, width, most_lines), partial(self._show, piece, width))

    def _show(self, piece: Piece, width: int, page: Page) -> None:
        another = not self._piece or self._piece.id != piece.id
        arriving = another or not self.page.whole
        self.page, self._piece, self._width, self.busy = page, piece, width, False
        self._fit_scroll_bar()
        if another:
            self.verticalScrollBar().setValue(0)
        if arriving and (area := self._playhead_area()):
            self._bring_into_sight(area)
        self.viewport().update()
        self._refresh()

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setRange(0, self.page.tops[-1] + _SCROLL_STEP - self.viewport().height())
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # once it has its width

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()
        QTimer.singleShot(0, self, self._refresh)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bar = self.page.bar_at(event.position() + QPointF(0, self._scrolled))
        if self._piece and bar is not None and event.button() == Qt.MouseButton.LeftButton:
            self.seek_wanted.emit(int(self._piece.song.bar_lines[bar]))

    def paintEvent(self, event: QPaintEvent) -> None:
        page, top, width = self.page, self._scrolled, self.viewport().width()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), _PAPER)
            if page.message:
                painter.setPen(_FAINT_INK)
                box = self.viewport().rect().adjusted(20, 0, -20, 0)
                painter.drawText(box, CENTRE | Qt.TextFlag.TextWordWrap, page.message)
            painter.translate(0, -top)
            write(painter, QRectF(12, 10, width - 24, 26), page.title, _INK, font(17, True), CENTRE)
            write(painter, QRectF(12, HEADING - 20, width - 24, 18), page.tempo, _INK, font(12, True))
            if self._piece and (area := self._playhead_area()):
                bar = int(self._piece.song.bar_at(self._playhead))
                x = page.x_of(self._playhead, bar, self._piece.ticks_of(range(bar, bar + 1)))
                rounded(painter, area, faded(colours().accent, 0.13), 4)
                painter.fillRect(QRectF(x, area.top() + 3, 1.5, area.height() - 6), colours().accent)
            # One new line in each frame, so that a whole screen of them never holds the window up.
            may_draw = True
            for row in page.rows_between(top + event.rect().top(), top + event.rect().bottom()):
                if page.is_drawn(row) or may_draw:
                    may_draw &= page.is_drawn(row)
                    painter.drawPixmap(0, page.tops[row], page.picture(row, self.devicePixelRatioF()))
                else:
                    QTimer.singleShot(0, self.viewport(), self.viewport().update)


def _page_of(piece: Piece, width: int, most_lines: int | None) -> Page:
    if not piece.read:
        return Page(message="Reading the song…")
    try:
        process.start()
        copy = copy_of(titled_sheet(piece), round(width / SCALE))
        lines = process.apart(engraved, copy.musicxml, copy.width, most_lines)
        return Page(copy.title, copy.tempo, lines, whole=len(lines) != most_lines)
    except EngineError as error:
        return Page(message=str(error))
