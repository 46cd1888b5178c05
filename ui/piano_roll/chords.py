"""The chord lane: click to hear a chord, double-click to type another, and drag a change to move it."""

import re
from bisect import bisect_left, bisect_right

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from melograft.engine.editing import corrections
from melograft.engine.music.project import Piece
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import parse_chords
from melograft.ui.drawing import rounded, write
from melograft.ui.piano_roll.lane import REACH, Adjust, Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import colours, font


class ChordLane(Lane):
    caption = "Chords"

    def __init__(self, session: Session, view: View) -> None:
        hint = "Click a chord to hear it, or double-click to type another. Drag between two chords to move the change."
        super().__init__(session, view, "Chords", hint, 25)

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
        for start, end, chord in seen:
            block = self.span_box(view.x(start) - 1, view.x(end) - 1, 1).adjusted(0, 0, 0, -1)
            rounded(painter, block, *((None, 3, theme.line) if harmony.proposed else (theme.raised, 3)))
            key = harmony.key_at(start)
            symbol, face = chord.symbol(key), font(11 if block.width() > 36 else 9)
            painter.setFont(face)
            # In a narrow block, the start of the symbol, dimmed, says more than an ellipsis would.
            for text in (symbol, symbol.split("/")[0], *re.findall("^[A-G][#b]?(?:m(?!aj))?", symbol)):
                if (room := block.width() - painter.fontMetrics().horizontalAdvance(text)) >= 1:
                    box = block.adjusted(min(room / 2, 6), 0, 9, 0)
                    write(painter, box, text, theme.dim if harmony.proposed or text != symbol else theme.text, face)
                    break

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        if point.x() < GUTTER:
            return None
        if tick := self._change_at(piece, point):
            return Adjust(
                self.session,
                "Move chord change",
                lambda piece, x: corrections.with_chord_change_moved(
                    piece, tick, min(self.view.snapped_tick(x), int(piece.song.bar_lines[-1]))
                ),
            )
        if chord := piece.sheet.harmony.chord_at(self.view.tick(point.x())):
            for pitch in (48 + chord.bass, *(60 + tone for tone in chord.tones)):
                self.view.audition_wanted.emit(pitch, 70)
        return None

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        if not piece.read:
            return
        tick = self.view.tick(point.x())
        start, end = piece.ticks_of(self.bars_at(piece, self.view.bar(point.x())))
        for span in piece.sheet.harmony.chords:  # the chord under the pointer, or else the bar's gap there
            if span.start <= tick < span.end:
                start, end = span.start, span.end
                break
            start, end = (max(start, span.end), end) if span.end <= tick else (start, min(end, span.start))

        def retyped(piece: Piece, text: str) -> Piece:
            key = piece.sheet.harmony.key_at(start)
            bars = chords_in_key(parse_chords(text), key) if text.strip() else ((None,),)
            return corrections.with_chords(piece, start, end, tuple(chord for bar in bars for chord in bar))

        answer = self.session.on_answer("Correct chord", retyped)
        self.type_in(self.view.x(start), "Chord", self._symbol_at(piece, tick), answer)

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        return Cursor.SplitHCursor if self._change_at(piece, point) else Cursor.ArrowCursor

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        symbol = self._symbol_at(piece, self.view.tick(point.x()))
        return symbol and symbol + " (proposed)" * piece.sheet.harmony.proposed

    def _symbol_at(self, piece: Piece, tick: int) -> str:
        chord = piece.sheet.harmony.chord_at(tick)
        return chord.symbol(piece.sheet.harmony.key_at(tick)) if chord else ""

    def _change_at(self, piece: Piece, point: QPointF) -> int | None:
        chords, tick = piece.sheet.harmony.chords, self.view.tick(point.x())
        index = bisect_left(chords, tick, key=lambda span: span.start)
        edges = [edge for span in chords[max(index - 1, 0) : index + 1] for edge in span[:2]]
        return next((edge for edge in edges if abs(self.view.x(edge) - point.x()) < REACH), None)
