"""Drags in the section lane. They show where the bars will go, and change nothing until they are let go."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from melograft.engine.editing.document import Selection
from melograft.engine.music.form import Phrase
from melograft.engine.music.project import Excerpt, Piece
from melograft.ui.dragging import drag_form, is_drag
from melograft.ui.drawing import CENTRE, rounded, write
from melograft.ui.piano_roll.lane import Gesture, Keys, Lane
from melograft.ui.piano_roll.section_actions import SectionActions
from melograft.ui.theme import colours, faded, font
from melograft.ui.wording import counted

_STRAY = 30  # pixels above or below the lane that are still along it


class Carry(Gesture):
    """A click selects the phrase. A drag along the lane moves it, and one out of the lane carries off its form.

    A phrase that lies in the selection brings all of that.
    """

    def __init__(self, lane: Lane, actions: SectionActions, piece: Piece, start: QPointF, bars: range) -> None:
        self._lane, self._actions, self._piece, self._start, self._bars = lane, actions, piece, start, bars
        selected = lane.session.selection.bars
        self._carried = selected if selected and bars[0] in selected and bars[-1] in selected else bars
        self._held = lane.view.tick(start.x()) - piece.ticks_of(self._carried)[0]
        self._tick: int | None = None
        self._copies = self.scrolls = False

    def move(self, point: QPointF, keys: Keys) -> None:
        lane = self._lane
        if not -_STRAY < point.y() < lane.height() + _STRAY:
            lane.cancel()
            drag_form(lane, lane.session.document.project, Excerpt(self._piece.id, self._carried))
        elif self._tick is not None or is_drag(self._start.toPoint(), point.toPoint()):
            self._tick, self._copies = lane.view.tick(point.x()), bool(keys & (Keys.ControlModifier | Keys.AltModifier))
            self.scrolls = True

    def release(self) -> None:
        if self._tick is None:
            self._lane.session.document.select(Selection(bars=self._bars))
        else:
            place = self._lane.view.nearest_boundary(self._piece, self._tick)
            (self._actions.duplicate if self._copies else self._actions.move)(self._carried, place)

    def paint(self, painter: QPainter) -> None:
        if self._tick is not None:
            lane, view, (start, end) = self._lane, self._lane.view, self._piece.ticks_of(self._carried)
            left = view.x(self._tick - self._held)
            _paint_ghost(painter, lane, left, left + (end - start) * view.scale, "Copy" if self._copies else "Move")
            x = view.bar_x(view.nearest_boundary(self._piece, self._tick))
            rounded(painter, QRectF(x - 2, 0, 4, lane.height()), colours().text, 2)


class Stretch(Gesture):
    """The end of a phrase, with all that follows it."""

    def __init__(self, lane: Lane, actions: SectionActions, piece: Piece, phrase: Phrase) -> None:
        self._lane, self._actions, self._phrase, self._count = lane, actions, phrase, phrase.bars
        self._start, self._end = piece.ticks_of(phrase.span)
        self._bar = piece.song.timeline.metre_at(self._end - 1).bar_ticks(piece.song.ticks_per_quarter)

    def move(self, point: QPointF, keys: Keys) -> None:
        self._count = max(self._phrase.bars + round((self._lane.view.tick(point.x()) - self._end) / self._bar), 1)

    def release(self) -> None:
        self._actions.resize(self._phrase, self._count, self._phrase.first_bar)

    def paint(self, painter: QPainter) -> None:
        view, end = self._lane.view, self._end + (self._count - self._phrase.bars) * self._bar
        _paint_ghost(painter, self._lane, view.x(self._start), view.x(end), counted(self._count, "bar"))


def _paint_ghost(painter: QPainter, lane: Lane, left: float, right: float, text: str) -> None:
    box, theme = lane.span_box(left, right, 0).adjusted(0, 0, 0, 20 - lane.height()), colours()
    rounded(painter, box, faded(theme.chosen, 0.9), 4, theme.accent)
    write(painter, box, text, theme.text, font(11), CENTRE)
