"""What the roll and every lane share: a cached picture, scrolling and zooming, and one gesture at a time."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from melograft.engine.editing.document import Selection
from melograft.engine.music.project import Piece
from melograft.ui.drawing import RIGHT, write
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.prompts import TypeIn
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.wording import tip

Keys = Qt.KeyboardModifier
Cursor = Qt.CursorShape
REACH = 4  # how near, in pixels, the pointer must be to take hold of an edge


class Gesture:
    """From press to release. It only previews until `release`, so to cancel it is to drop it."""

    preview: Piece | None = None
    scrolls = True  # the view follows it past an edge

    def move(self, point: QPointF, keys: Keys) -> None:
        pass

    def release(self) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass


class Adjust(Gesture):
    """A drag whose result is a function of where the pointer is."""

    def __init__(self, session: Session, label: str, result: Callable[[Piece, float], Piece]) -> None:
        self._session, self._label, self._result = session, label, result

    def move(self, point: QPointF, keys: Keys) -> None:
        self._x = point.x()
        self.preview = self._session.piece and self._result(self._session.piece, self._x)

    def release(self) -> None:
        if self.preview:
            self._session.edit(self._label, lambda piece: self._result(piece, self._x), Selection())


class Pan(Gesture):
    scrolls = False

    def __init__(self, view: View, start: QPointF) -> None:
        self._view, self._last = view, start

    def move(self, point: QPointF, keys: Keys) -> None:
        self._view.scroll(self._last.x() - point.x(), self._last.y() - point.y())
        self._last = point


class Lane(QWidget):
    menu_wanted = Signal(QPoint)
    caption = ""

    def __init__(self, session: Session, view: View, name: str, hint: str, height: int | None = None) -> None:
        super().__init__()
        self.session, self.view = session, view
        self.gesture: Gesture | None = None
        self._picture = QPixmap()
        self._fresh, self._unfolded, self._needed = False, True, True
        self._song_at_press: object = None
        self.setAccessibleName(name)
        self.setStatusTip(hint)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if height:
            self.setFixedHeight(height)
        session.changed.connect(self._follow_document)
        view.changed.connect(self.refresh)

    def draw(self, painter: QPainter, piece: Piece) -> None:
        raise NotImplementedError

    def draw_gutter(self, painter: QPainter, piece: Piece) -> None:
        box = QRectF(0, max(self.height() - 24, 0), GUTTER - 7, min(self.height(), 24))
        write(painter, box, self.caption, colours().dim, font(10), RIGHT)

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        return None

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        return None

    def aim_menu(self, piece: Piece, point: QPointF) -> None:
        """Select what a right click points at, unless it is selected already."""
        bar = self.view.bar(point.x())
        if bar not in (self.session.selection.bars or ()):
            self.session.document.select(Selection(bars=self.bars_at(piece, bar)))

    def bars_at(self, piece: Piece, bar: int) -> range:
        return range(bar, bar + 1)

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        return Cursor.ArrowCursor

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        return ""

    def refresh(self) -> None:
        self._fresh = False
        self.update()

    def unfold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.show_if(self._needed)

    def show_if(self, needed: bool) -> None:
        self._needed = needed
        self.setVisible(needed and self._unfolded)

    def cancel(self) -> None:
        self.gesture = None
        self.refresh()

    def blank_picture(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(colours().panel)
        return picture

    def span_box(self, start_x: float, end_x: float, top: float = 2) -> QRectF:
        """A block in this lane. It is cut off just out of sight, so that its label stays in sight."""
        left, right = max(start_x + 1, GUTTER - 3), min(end_x, self.width() + 8)
        return QRectF(left, top, max(right - left, 1), self.height() - top - 2)

    def type_in(self, x: float, name: str, text: str, on_answer: Callable[[str], None]) -> None:
        left = min(max(int(x), GUTTER), self.width() - 110)
        TypeIn(self, QRect(left, self.height() - 25, 110, 25), name, text, on_answer)

    def _follow_document(self) -> None:
        piece = self.session.piece
        if not piece or piece.song is not self._song_at_press:  # undo, or a take, came in mid-gesture
            self.gesture = None
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture.size() != self.size() * self.devicePixelRatioF():
            self._picture, self._fresh = self.blank_picture(), False
        if not self._fresh:
            self._fresh = True
            self._picture.fill(colours().panel)
            if piece := (self.gesture and self.gesture.preview) or self.session.piece:
                with QPainter(self._picture) as painter:
                    self.draw_gutter(painter, piece)
                    painter.setClipRect(self.rect().adjusted(GUTTER, 0, 0, 0))
                    self.draw(painter, piece)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self.gesture:
                painter.setClipRect(self.rect().adjusted(GUTTER, 0, 0, 0))
                self.gesture.paint(painter)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            piece = self.session.piece
            text = self.tip_at(piece, QPointF(event.pos())) if piece and event.x() >= GUTTER else ""
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        if event.type() == QEvent.Type.StyleChange:
            self._fresh = False
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._begin(event, self.press)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._begin(event, self.double_click)

    def _begin(self, event: QMouseEvent, choose: Callable[[Piece, QPointF, Keys], Gesture | None]) -> None:
        if piece := self.session.piece:
            self._song_at_press = piece.song
            if event.button() == Qt.MouseButton.MiddleButton:
                self.gesture = Pan(self.view, event.position())
            elif event.button() == Qt.MouseButton.LeftButton:
                self.gesture = choose(piece, event.position(), event.modifiers())
            self.refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if gesture := self.gesture:
            if gesture.scrolls and (past := min(point.x() - GUTTER, 0) + max(point.x() - self.width(), 0)):
                self.view.scroll(past / 3, 0)
            gesture.move(point, event.modifiers())
            self.refresh() if gesture.preview else self.update()
        elif piece := self.session.piece:
            self.setCursor(self.cursor_at(piece, point) if point.x() >= GUTTER else Cursor.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.release()
            self.refresh()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if piece := self.session.piece:
            self.cancel()
            if event.reason() == QContextMenuEvent.Reason.Mouse:
                self.aim_menu(piece, QPointF(event.pos()))
            self.menu_wanted.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        pixels = turn * 0.5 if event.pixelDelta().isNull() else event.pixelDelta()
        if event.modifiers() & Keys.ControlModifier:
            self.view.zoom(1.002 ** (turn.y() or turn.x()), event.position().x())
        elif event.modifiers() & Keys.AltModifier:
            self.view.zoom_rows(1 if (turn.y() or turn.x()) > 0 else -1, event.position().y())
        elif event.modifiers() & Keys.ShiftModifier or self.caption:
            self.view.scroll(-pixels.x() - pixels.y(), 0)
        else:
            self.view.scroll(-pixels.x(), -pixels.y())
