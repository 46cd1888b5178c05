"""The ruler, with the selection, the loop and the locks; and the overview of the whole song that scrolls the view."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap

from melograft.engine.editing.document import Selection
from melograft.engine.music.project import Piece
from melograft.ui.drawing import rounded, write
from melograft.ui.miniatures import paint_form
from melograft.ui.piano_roll import painting
from melograft.ui.piano_roll.lane import Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded, font


class Ruler(Lane):
    caption = "Bar"

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view, "Bar ruler", "Click to move the playhead. Drag to select bars.", 22)
        self.loop: tuple[int, int] | None = None

    def show_loop(self, span: tuple[int, int] | None) -> None:
        self.loop = span
        self.refresh()

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, height, bars = self.view, colours(), self.height(), self.view.bars
        if selected := self.session.selection.bars:
            painting.paint_band(painter, view, selected, faded(theme.accent, 0.4), height)
        if self.loop:
            left, right = (min(max(view.x(tick), 0), self.width()) for tick in self.loop)
            painter.fillRect(QRectF(left, 0, right - left, 3), QColor(theme.accent))
        metres = {tick: metre for tick, metre in piece.song.timeline.metres if tick}
        stride = painting.bar_stride(view, 30)
        for bar in range(bars.start - (bars.start - piece.lead_in) % stride, bars.stop, stride):
            if bar >= 0:
                x, number = round(view.bar_x(bar)), piece.bar_number(bar)
                metre = metres.get(int(piece.song.bar_lines[bar]), "")
                painter.fillRect(x - 1, 7, 1, height - 7, QColor(theme.line))
                room = view.bar_x(bar + stride) - x
                name = "lead-in" if number == 0 and room > 44 else number if number >= 0 else ""
                write(painter, QRectF(x + 3, 4, room + 8, 17), f"{name}  {metre}".rstrip(), theme.dim, font(10))
        painter.fillRect(0, height - 1, self.width(), 1, QColor(theme.line))

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        return _Sweep(self, point, bool(keys & Keys.ShiftModifier)) if point.x() >= GUTTER else None

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        self.session.document.select(Selection(bars=self.bars_at(piece, self.view.bar(point.x()))))

    def aim_menu(self, piece: Piece, point: QPointF) -> None:
        if self.view.bar(point.x()) not in (self.session.selection.bars or ()):
            self.session.document.select(Selection())
            self.view.seek_wanted.emit(self.view.snapped_tick(point.x()))

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        start, end = piece.ticks_of(self.bars_at(piece, self.view.bar(point.x())))
        return "\n".join(text for tick, text in piece.song.markers if start <= tick < end)


class _Sweep(Gesture):
    """A click moves the playhead; a drag, or a click with Shift, selects bars."""

    def __init__(self, ruler: Ruler, start: QPointF, extends: bool) -> None:
        self._session, self._view, self._x = ruler.session, ruler.view, start.x()
        selected = ruler.session.selection.bars
        self._anchor = selected.start if extends and selected else ruler.view.bar(start.x())
        self._sweeping = extends
        self.move(start, Keys.NoModifier)

    def move(self, point: QPointF, keys: Keys) -> None:
        self._sweeping |= abs(point.x() - self._x) > 4
        first, last = sorted((self._anchor, self._view.bar(point.x())))
        if self._sweeping and self._session.selection.bars != range(first, last + 1):
            self._session.document.select(Selection(bars=range(first, last + 1)))

    def release(self) -> None:
        if not self._sweeping:
            self._view.seek_wanted.emit(min(self._view.snapped_tick(self._x), self._view.song.end))


class Overview(Lane):
    """The whole form, with a frame around what is in sight."""

    caption = "Song"

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view, "Song overview", "The whole song's form. Drag the frame to scroll.", 20)
        self._strip: tuple[object, QPixmap] = None, QPixmap()

    @property
    def box(self) -> QRectF:
        return QRectF(GUTTER + 4, 8, self.width() - GUTTER - 10, 4)

    def draw(self, painter: QPainter, piece: Piece) -> None:
        box, theme, end = self.box, colours(), int(piece.song.bar_lines[-1])
        if self._strip[0] != (look := (piece.sheet.form.phrases, theme, self.size())):
            self._strip = look, self.blank_picture()
            with QPainter(self._strip[1]) as strip:
                paint_form(strip, box, piece.sheet.form)
        painter.drawPixmap(0, 0, self._strip[1])
        left, right = (box.x() + min(tick / end, 1) * box.width() for tick in (self.view.left, self.view.right))
        if right - left < box.width() - 1:
            rounded(painter, QRectF(left - 3, 3, right - left + 6, 14), faded(theme.text, 0.12), 5, theme.dim)

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        return _Slide(self, point) if point.x() >= GUTTER else None

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        return Cursor.OpenHandCursor


class _Slide(Gesture):
    scrolls = False

    def __init__(self, overview: Overview, start: QPointF) -> None:
        view = self._view = overview.view
        self._box = overview.box
        tick = self._tick(start)
        self._hold = tick - view.left if view.left <= tick < view.right else (view.right - view.left) / 2
        self.move(start, Keys.NoModifier)

    def move(self, point: QPointF, keys: Keys) -> None:
        self._view.scroll((self._tick(point) - self._hold - self._view.left) * self._view.scale, 0)

    def _tick(self, point: QPointF) -> float:
        return (point.x() - self._box.x()) / self._box.width() * int(self._view.song.bar_lines[-1])
