"""The section lane: a named block for each phrase, and arcs back to what it repeats."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF

from melograft.engine.editing import links
from melograft.engine.editing.corrections import phrase_label, with_boundary, with_phrase
from melograft.engine.editing.document import Selection
from melograft.engine.music.form import Phrase
from melograft.engine.music.project import Piece
from melograft.engine.music.sections import section_names
from melograft.engine.music.song import LEAD_IN_MARKER
from melograft.ui.drawing import RIGHT, rounded, write
from melograft.ui.icons import paint_icon
from melograft.ui.piano_roll.lane import REACH, Adjust, Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.section_actions import SectionActions
from melograft.ui.piano_roll.section_gestures import Carry, Stretch
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import INK, colours, faded, font
from melograft.ui.wording import counted

BLOCK_TOP = 20


def lit_phrases(piece: Piece, selection: Selection) -> list[Phrase]:
    """If one sung phrase is selected: all that have its letter."""
    phrases = piece.sheet.form.phrases if selection.bars else ()
    letter = next((phrase.letter for phrase in phrases if phrase.span == selection.bars and phrase.sung), None)
    return [phrase for phrase in phrases if phrase.letter == letter]


def relabelling(session: Session, bars: range) -> Callable[[str], None]:
    return session.on_answer("Letter phrase", lambda piece, text: with_phrase(piece, bars, phrase_label(text)))


class PhraseLane(Lane):
    caption = "Sections"

    def __init__(self, session: Session, view: View, actions: SectionActions) -> None:
        hint = (
            "Drag a section along to move it, with Ctrl to copy. Double-click to name it. "
            "Drag a boundary, or with Shift to lengthen or shorten."
        )
        super().__init__(session, view, "Sections", hint, BLOCK_TOP + 25)
        self.actions_on_sections = actions

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, selection = self.view, colours(), self.session.selection
        if not piece.read:
            block = self.span_box(GUTTER, view.bar_x(piece.song.bar_count), BLOCK_TOP)
            rounded(painter, block, theme.raised, 4)
            write(painter, block.adjusted(8, 0, 0, 0), "Finding the melody, chords and phrases…", theme.dim, font(11))
            return
        lit, bars = set(lit_phrases(piece, selection)), view.bars
        seen = [p for p in piece.sheet.form.phrases if p.first_bar <= bars.stop and p.span.stop > bars.start]
        crowded = len(seen) > view.width / 10
        names, linked = _names(piece), {x.first_bar for group in links.groups(piece.sheet.form) for x in group}
        for phrase in seen[:: len(seen) // 250 + 1]:
            tint = faded(theme.of_phrase(phrase.label), 0.3 if not phrase.sung or lit and phrase not in lit else 1)
            if crowded:
                painter.fillRect(self._block(phrase), tint)
            else:
                self._draw_block(painter, piece, phrase, tint, names[phrase.first_bar], phrase.first_bar in linked)
        paint_icon(painter, "plus", self.plus_box(piece).adjusted(4, 4, -4, -4), theme.dim)
        if not crowded:
            self._draw_arcs(painter, piece, seen, lit)

    def plus_box(self, piece: Piece) -> QRectF:
        return QRectF(min(self.view.bar_x(piece.song.bar_count), self.width()) + REACH, BLOCK_TOP, 22, 22)

    def _block(self, phrase: Phrase) -> QRectF:
        return self.span_box(self.view.bar_x(phrase.first_bar) - 1, self.view.bar_x(phrase.span.stop) - 1, BLOCK_TOP)

    def _draw_block(
        self, painter: QPainter, piece: Piece, phrase: Phrase, tint: QColor, name: str, linked: bool
    ) -> None:
        theme, block, selected = colours(), self._block(phrase), self.session.selection.bars or ()
        chosen = phrase.span[0] in selected and phrase.span[-1] in selected
        bright = tint.alphaF() == 1
        tint = tint if bright else QColor(theme.raised)
        rounded(painter, block, tint, 4, theme.text if chosen else None)
        ink = QColor(INK) if bright else theme.of_phrase(phrase.label)
        if block.width() > 18:
            if linked := linked and block.width() > 44:
                paint_icon(painter, "link", QRectF(block.x() + 6, block.center().y() - 6, 12, 12), ink.name())
            self._write_name(painter, block.adjusted(7 + 15 * linked, 0, 0, 0), piece, phrase, ink, name)
        if (reach := phrase.pickup_ticks * self.view.scale) >= 3:
            # The pickup reaches back into the phrase before, as the point of this one.
            x = self.view.bar_x(phrase.first_bar)
            point = QPolygonF(
                [QPointF(x + 2, block.top()), QPointF(x - reach, block.center().y()), QPointF(x + 2, block.bottom())]
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.panel), 1.5))
            painter.setBrush(QColor(theme.panel))
            painter.drawPolyline(point)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(point)
            painter.setBrush(tint)
            painter.drawPolygon(point)

    def _write_name(self, painter: QPainter, box: QRectF, piece: Piece, phrase: Phrase, ink: QColor, name: str) -> None:
        """The name, or if it does not fit, the letter; then the letter and the length, as far as they fit."""
        face = font(12, True) if phrase.sung else font(11)
        width, length = QFontMetricsF(face).horizontalAdvance, counted(phrase.bars, "bar")
        free = box.adjusted(0, 0, -self._pickup_room(piece, phrase) - 7, 0)
        write(painter, box, name if width(name) <= free.width() + 5 or free.width() > 70 else phrase.label, ink, face)
        details = (f"{phrase.label} · {length}", phrase.label) if phrase.sung and name != phrase.label else (length,)
        if box.right() <= self.width():
            fitting = (text for text in details if width(f"{name}  {text}") < free.width())
            write(painter, free, next(fitting, ""), faded(ink, 0.7), font(10), RIGHT)

    def _pickup_room(self, piece: Piece, phrase: Phrase) -> float:
        stop = phrase.span.stop
        return piece.sheet.form.phrase_at(stop).pickup_ticks * self.view.scale if stop < piece.song.bar_count else 0

    def _draw_arcs(self, painter: QPainter, piece: Piece, phrases: list[Phrase], lit: set[Phrase]) -> None:
        """To and from those phrases; or, while other bars are selected, from each to the bar that it echoes."""
        form, selected, theme, seen = piece.sheet.form, self.session.selection.bars, colours(), self.view.bars
        if selected and not lit and len(selected) <= 16:
            for echo in form.echoes:
                if echo.source != echo.bar and (echo.bar in selected or echo.source in selected and echo.bar in seen):
                    source, bar = (range(each, each + 1) for each in (echo.source, echo.bar))
                    self._arc(painter, source, bar, QColor(theme.dim))
            return
        visible = {phrase.first_bar for phrase in phrases if phrase.sung}
        latest: dict[str, Phrase] = {}
        for phrase in form.phrases:
            earlier, latest[phrase.letter] = latest.get(phrase.letter), phrase
            if earlier and not visible.isdisjoint((earlier.first_bar, phrase.first_bar)) and (not lit or phrase in lit):
                tint = faded(theme.of_phrase(phrase.label), 1 if lit else 0.7)
                self._arc(painter, earlier.span, phrase.span, tint, dashed=earlier.label != phrase.label)

    def _arc(self, painter: QPainter, source: range, echo: range, colour: QColor, dashed: bool = False) -> None:
        start, end = ((self.view.bar_x(span.start) + self.view.bar_x(span.stop)) / 2 for span in (source, echo))
        start, end = max(start + 2, -200), min(end - 2, self.width() + 200)
        if start >= end:  # all of it is out of sight
            return
        foot, top = BLOCK_TOP - 1, BLOCK_TOP - min(9 + (end - start) / 22, 23)
        path = QPainterPath(QPointF(start, foot))
        path.cubicTo(start + (end - start) / 12, top, end - (end - start) / 12, top, end, foot)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(colour, 1.3, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        if not piece.read or point.x() < GUTTER:
            return None
        index, phrases = self._boundary_at(piece, point), piece.sheet.form.phrases
        if index and (keys & Keys.ShiftModifier or index == len(phrases)):
            return Stretch(self, self.actions_on_sections, piece, phrases[index - 1])
        if self.plus_box(piece).contains(point):
            self.actions_on_sections.add(piece.song.bar_count)
            return None
        if index:
            return Adjust(
                self.session,
                "Move phrase boundary",
                lambda piece, x: with_boundary(piece, index, self.view.nearest_bar_line(x)),
            )
        bars, selected = self.bars_at(piece, self.view.bar(point.x())), self.session.selection.bars
        if selected and keys & Keys.ShiftModifier:
            bars = range(min(bars.start, selected.start), max(bars.stop, selected.stop))
        return Carry(self, self.actions_on_sections, piece, point, bars)

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        if piece.read and point.x() < self.view.bar_x(piece.song.bar_count):
            phrase = piece.sheet.form.phrase_at(self.view.bar(point.x()))
            x = self.view.bar_x(phrase.first_bar)
            self.type_in(
                x, "Section name", _names(piece)[phrase.first_bar], self.actions_on_sections.naming(phrase.span)
            )

    def bars_at(self, piece: Piece, bar: int) -> range:
        return piece.sheet.form.phrase_at(bar).span

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        if self._boundary_at(piece, point):
            return Cursor.SplitHCursor
        return Cursor.ArrowCursor if self.plus_box(piece).contains(point) else Cursor.OpenHandCursor

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        if self.plus_box(piece).contains(point):
            return "New section (N)"
        phrase = piece.sheet.form.phrase_at(self.view.bar(point.x()))
        beat = piece.song.metre.beat_ticks(piece.song.ticks_per_quarter)
        pickup = f", with a {phrase.pickup_ticks / beat:.2g}-beat pickup" if phrase.pickup_ticks else ""
        name = _names(piece)[phrase.first_bar]
        letter = f" ({phrase.label})" if phrase.sung and name != phrase.label else ""
        link = "\nLinked: edits pass to its repeats." * links.is_linked(piece.sheet.form, phrase.span)
        return f"{name}{letter}: {piece.bars_name(phrase.span)}{pickup}{link}"

    def _boundary_at(self, piece: Piece, point: QPointF) -> int | None:
        bar = self.view.nearest_bar_line(point.x())
        starts = [phrase.first_bar for phrase in piece.sheet.form.phrases] + [piece.song.bar_count]
        return starts.index(bar) if bar in starts and abs(self.view.bar_x(bar) - point.x()) <= REACH else None


def _names(piece: Piece) -> dict[int, str]:
    """By first bar, as the markers have them."""
    form = piece.sheet.form
    names = {phrase.first_bar: name for phrase, name in zip(form.phrases, section_names(form), strict=True)}
    return names | ({0: LEAD_IN_MARKER} if piece.song.lead_in else {})
