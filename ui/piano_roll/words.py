"""The words lane: each line with its count, and each syllable over its note. It is hidden in a song with no words."""

from bisect import bisect_left, bisect_right

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from melograft.engine.editing.document import Selection, ids_of
from melograft.engine.editing.locks import selected_bars
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Sheet
from melograft.engine.words.lines import NO_NOTE, Line, Words
from melograft.engine.words.typed import plain_text
from melograft.ui.drawing import rounded, write
from melograft.ui.piano_roll.lane import Keys, Lane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.piano_roll.words_dialog import WordsDialog, count_colour, count_text
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded, font

_ROW = 15
_LEAST_LINE = 30  # pixels; where most lines are narrower, all are only blocks
_MOST_DRIFT = 30  # pixels that a syllable may be pushed from its note


class WordsLane(Lane):
    caption = "Words"

    def __init__(self, session: Session, view: View) -> None:
        hint = "Click a line to select its notes, or double-click to change the words."
        super().__init__(session, view, "Words", hint, 2 * _ROW + 4)
        self._sheet: Sheet | None = None
        self._starts: list[int] = []
        self.hide()
        session.changed.connect(lambda: self.show_if(bool(session.piece and session.piece.song.lyrics)))

    def ask_for_words(self) -> None:
        """For the selected bars, or else the whole song."""
        if piece := self.session.piece:
            bars = selected_bars(piece, self.session.selection) or range(piece.song.bar_count)
            WordsDialog(self, self.session, piece, bars).open()

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, words = self.view, colours(), self._words_of(piece)
        painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.line))
        seen = range(max(bisect_right(self._starts, view.left) - 1, 0), bisect_left(self._starts, view.right))
        gaps = np.diff(self._starts[seen.start : seen.stop + 1]) * view.scale
        legible = not len(gaps) or np.median(gaps) >= _LEAST_LINE
        for index in seen[:: 1 + len(seen) // view.width]:
            line = words.lines[index]
            start, end = map(view.x, words.ticks_of(line))
            limit = view.x(self._starts[index + 1]) - 3 if index + 1 < len(self._starts) else self.width()
            if limit < GUTTER:
                continue
            # With no tune yet, there is nothing to disagree with.
            colour = count_colour(line) if len(words.notes) else theme.dim
            block = QRectF(start - 1, 1, max(min(end + 1, limit + 2) - start, 1), 2 * _ROW + 1)
            fill = faded(theme.warning, 0.22) if colour == theme.warning else faded(theme.raised, 0.7)
            rounded(painter, block.intersected(self.rect().adjusted(-8, 0, 8, 0)), fill, 3)
            if legible:
                left = max(start, GUTTER) + 2
                box = QRectF(left, 1, min(limit, self.width()) - left, _ROW)
                self._draw_line(painter, words, line, box, limit, colour)

    def _draw_line(self, painter: QPainter, words: Words, line: Line, box: QRectF, limit: float, colour: str) -> None:
        """Syllable by syllable where they fit their notes, and else as plain words, on two rows if need be."""
        metrics, count = QFontMetricsF(font(10)), count_text(line) if len(words.notes) else ""
        short = count and f"{len(line.syllables)}/{len(line.notes)}"
        rest = plain_text(words.syllables[line.syllables.start : line.syllables.stop])
        spans = self._spans(words, line, limit)
        if spans or QFontMetricsF(font(11)).horizontalAdvance(rest) < box.width() - 1:
            write(painter, box, count if metrics.horizontalAdvance(count) < box.width() else short, colour, font(10))
            if spans:
                self._draw_syllables(painter, words, line, spans)
            else:
                write(painter, box.translated(0, _ROW), rest, colours().text, font(11))
            return
        indent = metrics.horizontalAdvance(short + " ") if short and not line.agrees else 0
        write(painter, box, short if indent else "", colour, font(10))
        fitting = metrics.elidedText(rest, Qt.TextElideMode.ElideRight, box.width() - indent)
        cut = len(rest) if fitting == rest else fitting.rfind(" ") + 1 or (len(fitting) - 1) * (" " not in rest)
        write(painter, box.adjusted(indent, 0, 0, 0), rest[: max(cut, 0)].rstrip(), colours().text, font(10))
        write(painter, box.translated(0, _ROW - 1), rest[max(cut, 0) :], colours().text, font(10))

    def _spans(self, words: Words, line: Line, limit: float) -> list[tuple[float, float]]:
        """Each syllable's left and right, or none if they crowd each other too far from their notes."""
        metrics, spans, free = QFontMetricsF(font(11)), [], float("-inf")
        for index in line.syllables:
            syllable, place = words.syllables[index], words.places[index]
            x = self.view.x(syllable.tick if place == NO_NOTE else int(words.notes.onset[place])) + 2
            if free - x > _MOST_DRIFT and not line.spare:
                return []
            left = max(x, free)
            spans.append((left, left + metrics.horizontalAdvance(syllable.text)))
            free = spans[-1][1] + (6 if syllable.joined else 4)
        return spans if spans[-1][1] <= limit + 2 else []

    def _draw_syllables(self, painter: QPainter, words: Words, line: Line, spans: list[tuple[float, float]]) -> None:
        """A hyphen stands between the syllables of a word, and a line runs under the notes that hold its last."""
        theme, base = colours(), 2 * _ROW - 3
        painter.setFont(font(11))
        followers = [*(left for left, _ in spans[1:]), spans[-1][1] + 8]
        for index, (left, right), following in zip(line.syllables, spans, followers, strict=True):
            syllable, place, held = words.syllables[index], words.places[index], words.holds[index]
            painter.setPen(QColor(theme.warning if place == NO_NOTE and len(words.notes) else theme.text))
            painter.drawText(QPointF(left, base), syllable.text)
            if syllable.joined:
                painter.fillRect(round((right + following) / 2) - 2, base - 4, 4, 1, QColor(theme.text))
            elif held and (end := self.view.x(int(words.notes.end[place + held])) - 3) > right + 3:
                end = min(end, following - 3) if index + 1 in line.syllables else end
                painter.fillRect(QRectF(round(right) + 1, base, max(end - right, 0), 1), QColor(theme.dim))

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        if line := self._line_at(piece, point):
            notes = self._words_of(piece).notes[line.notes.start : line.notes.stop]
            self.session.document.select(Selection(ids_of(notes)))

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        self.aim_menu(piece, point)
        self.ask_for_words()

    def bars_at(self, piece: Piece, bar: int) -> range:
        return piece.sheet.form.phrase_at(bar).span

    def aim_menu(self, piece: Piece, point: QPointF) -> None:
        """A line belongs to the phrase that has its middle, wherever it is pointed at."""
        if line := self._line_at(piece, point):
            middle = self._words_of(piece).middle_of(line)
            spans = (phrase.span for phrase in piece.sheet.form.phrases)
            bars = next((span for span in spans if middle < piece.sheet.sung_ticks(span)[1]), None)
            point = QPointF(self.view.bar_x(bars.start) + 1, 0) if bars else point
        super().aim_menu(piece, point)

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        if not (line := self._line_at(piece, point)):
            return ""
        text = plain_text(self._words_of(piece).syllables[line.syllables.start : line.syllables.stop])
        return f"{text[:200]}\n{count_text(line)}"

    def _line_at(self, piece: Piece, point: QPointF) -> Line | None:
        words, tick = self._words_of(piece), self.view.tick(point.x())
        index = bisect_right(self._starts, tick) - 1
        if point.x() < GUTTER or index < 0:
            return None
        return words.lines[index] if tick < words.ticks_of(words.lines[index])[1] + words.quarter else None

    def _words_of(self, piece: Piece) -> Words:
        if piece.sheet is not self._sheet:
            self._sheet, self._words = piece.sheet, Words(piece.sheet)
            self._starts = [self._words.ticks_of(line)[0] for line in self._words.lines]
        return self._words
