"""The chord lane: click a chord to hear it and get others, double-click to type one, and drag a change to move it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication, QMenu

from melograft.engine.editing import chords, corrections
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.project import Piece
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import parse_chords
from melograft.engine.music.voicing import voiced
from melograft.ui.drawing import rounded, write
from melograft.ui.piano_roll.lane import REACH, Adjust, Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import colours, font


class ChordLane(Lane):
    caption = "Chords"

    def __init__(self, session: Session, view: View) -> None:
        hint = "Click a chord for others that suit the tune, or double-click to type one. Drag a change to move it."
        super().__init__(session, view, "Chords", hint, 25)
        self.numerals = False
        self._clicked = 0
        # A click may yet become a double-click, so the offer waits to see.
        self._offer = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._offer.timeout.connect(self._offer_others)

    def show_numerals(self, on: bool) -> None:
        self.numerals = on
        self.refresh()

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, harmony = self.view, colours(), piece.sheet.harmony
        first = bisect_right(harmony.chords, view.left, key=lambda span: span.end)
        seen = harmony.chords[first : bisect_left(harmony.chords, view.right, key=lambda span: span.start)]
        painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.line))
        if len(seen) > view.width / 5:
            write(
                painter, self.rect().adjusted(GUTTER + 6, 0, 0, 0), "Zoom in to read the chords", theme.faint, font(10)
            )
            return
        names = [self._names(chord, harmony.key_at(start)) for start, _, chord in seen]
        # A block that is too narrow for one chord is so for all, or only the short names would be seen.
        least = max((QFontMetrics(font(9)).horizontalAdvance(each[-1]) for each in names), default=0)
        for (start, end, _), (name, *shorter) in zip(seen, names, strict=True):
            block = self.span_box(view.x(start) - 1, view.x(end) - 1, 1).adjusted(0, 0, 0, -1)
            rounded(painter, block, *((None, 3, theme.line) if harmony.proposed else (theme.raised, 3)))
            painter.setFont(face := font(11 if block.width() > 36 else 9))
            for text in (name, *shorter) if block.width() > least else ():
                if (room := block.width() - painter.fontMetrics().horizontalAdvance(text)) >= 1:
                    box = block.adjusted(min(room / 2, 6), 0, 9, 0)
                    write(painter, box, text, theme.dim if harmony.proposed or text != name else theme.text, face)
                    break

    def _names(self, chord: Chord, key: Key) -> list[str]:
        """Ever shorter. In a narrow block, the start of a name, dimmed, says more than an ellipsis would."""
        name = chord.numeral(key) if self.numerals else chord.symbol(key)
        return [name, name.split("/")[0], *re.findall(r"^(?:[A-G][#b]?(?:m(?!aj))?|[#b]?[IViv]+)", name)]

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        if point.x() < GUTTER:
            return None
        if tick := self._change_at(piece, point):

            def moved(piece: Piece, x: float) -> Piece:
                to = min(self.view.snapped_tick(x), int(piece.song.bar_lines[-1]))
                return _edited(piece, lambda piece: corrections.with_chord_change_moved(piece, tick, to))

            return Adjust(self.session, "Move chord change", moved)
        self._clicked = self.view.tick(point.x())
        self._sound(piece.sheet.harmony.chord_at(self._clicked))
        if piece.read and self._clicked < piece.song.bar_lines[-1]:
            self._offer.start()
        return None

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        self._offer.stop()
        if not piece.read:
            return
        tick = self.view.tick(point.x())
        start, end = _span_at(piece, tick)

        def retyped(piece: Piece, text: str) -> Piece:
            key = piece.sheet.harmony.key_at(start)
            bars = chords_in_key(parse_chords(text), key) if text.strip() else ((None,),)
            typed = tuple(chord for bar in bars for chord in bar)
            return _edited(piece, lambda piece: corrections.with_chords(piece, start, end, typed))

        label = "Change chord" if chords.are_played(piece) else "Correct chord"
        answer = self.session.on_answer(label, retyped)
        self.type_in(self.view.x(start), "Chord", self._symbol_at(piece, tick), answer)

    def _offer_others(self) -> None:
        if not (piece := self.session.piece):
            return
        start, end = _span_at(piece, self._clicked)
        menu, key = QMenu(self), piece.sheet.harmony.key_at(start)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Play instead").setEnabled(False)
        for chord in chords.suiting(piece.sheet, start, end):
            rechord = partial(corrections.with_chords, start=start, end=end, chords=(chord,))
            play = self.session.on_answer("Change chord", partial(_played, rechord))
            action = menu.addAction(f"{chord.symbol(key)}\t{chord.numeral(key)}", partial(play, ""))
            action.hovered.connect(partial(self._sound, chord))
        menu.popup(self.mapToGlobal(QPoint(max(int(self.view.x(start)), GUTTER), self.height())))

    def _sound(self, chord: Chord | None) -> None:
        for pitch in voiced(chord) if chord else ():
            self.view.audition_wanted.emit(pitch, 70)

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        return Cursor.SplitHCursor if self._change_at(piece, point) else Cursor.ArrowCursor

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        symbol = self._symbol_at(piece, self.view.tick(point.x()))
        return symbol and symbol + " (proposed)" * piece.sheet.harmony.proposed

    def _symbol_at(self, piece: Piece, tick: int) -> str:
        chord = piece.sheet.harmony.chord_at(tick)
        return chord.symbol(piece.sheet.harmony.key_at(tick)) if chord else ""

    def _change_at(self, piece: Piece, point: QPointF) -> int | None:
        spans, tick = piece.sheet.harmony.chords, self.view.tick(point.x())
        index = bisect_left(spans, tick, key=lambda span: span.start)
        edges = [edge for span in spans[max(index - 1, 0) : index + 1] for edge in span[:2]]
        return next((edge for edge in edges if abs(self.view.x(edge) - point.x()) < REACH), None)


def _played(rechord: Callable[[Piece], Piece], piece: Piece, _: str) -> Piece:
    return chords.played(piece, rechord)


def _edited(piece: Piece, rechord: Callable[[Piece], Piece]) -> Piece:
    return chords.played(piece, rechord) if chords.are_played(piece) else rechord(piece)


def _span_at(piece: Piece, tick: int) -> tuple[int, int]:
    """The chord there, or else the bar's gap."""
    bar = int(piece.song.bar_at(tick))
    start, end = piece.ticks_of(range(bar, bar + 1))
    for span in piece.sheet.harmony.chords:
        if span.start <= tick < span.end:
            return span.start, span.end
        start, end = (max(start, span.end), end) if span.end <= tick else (start, min(end, span.start))
    return start, end
