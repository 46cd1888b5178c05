"""The velocity lane: a stem for each note, redrawn by dragging across them."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import ids_of
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Piece
from melograft.ui.miniatures import phrase_of_notes, phrase_tints
from melograft.ui.piano_roll import painting
from melograft.ui.piano_roll.lane import REACH, Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.roll import editable
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded

_MARGIN = 5
_PLAIN, _SELECTED = -1, -2  # stand for phrase indices


class VelocityLane(Lane):
    caption = "Velocity"

    def __init__(self, session: Session, view: View) -> None:
        hint = "Drag across the stems to set velocities. With notes selected, only those change."
        super().__init__(session, view, "Velocities", hint, 42)

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, height = self.view, colours(), self.height()
        painter.fillRect(self.rect(), QColor(theme.canvas))
        painter.fillRect(0, 0, self.width(), 1, QColor(theme.line))
        notes = self.gesture.notes if isinstance(self.gesture, _Stroke) else editable(self.session, piece, view)
        xs = (GUTTER + (notes.onset - view.left) * view.scale).round().astype(int)
        apart = np.diff(xs // 2, prepend=-9) != 0  # stems closer than this would hide each other
        notes, xs = notes[apart], xs[apart]
        phrases = phrase_of_notes(piece.sheet, notes)
        tints = phrase_tints(piece, phrases) | {_PLAIN: QColor(theme.in_hand), _SELECTED: QColor(theme.text)}
        which = np.where(painting.among(notes, piece.sheet.melody.note_ids), phrases, _PLAIN)
        which[painting.among(notes, self.session.selection.notes)] = _SELECTED
        stems = {index: faded(tint, 0.5) for index, tint in tints.items()}
        tops = height - 1 - notes.velocity * (height - _MARGIN) // 127
        for x, top, index in zip(xs.tolist(), tops.tolist(), which.tolist(), strict=True):
            painter.fillRect(x, top, 1, height - top, stems[index])
            painter.fillRect(x, top, 3, 2, tints[index])

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        return _Stroke(self, piece, point) if point.x() >= GUTTER else None

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        return Cursor.CrossCursor


class _Stroke(Gesture):
    scrolls = False

    def __init__(self, lane: VelocityLane, piece: Piece, start: QPointF) -> None:
        self._lane, self._last, self.preview = lane, start, piece
        self.notes: Notes = editable(lane.session, piece, lane.view)
        selected = lane.session.selection.notes
        self._free = painting.among(self.notes, selected) if selected else np.ones(len(self.notes), bool)
        self.move(start, Keys.NoModifier)

    def move(self, point: QPointF, keys: Keys) -> None:
        view, height = self._lane.view, self._lane.height()
        left, right = sorted((self._last, point), key=QPointF.x)
        xs = GUTTER + (self.notes.onset - view.left) * view.scale
        passed = self._free & (xs >= left.x() - REACH) & (xs <= right.x() + 1)
        ys = np.interp(xs, (left.x(), right.x()), (left.y(), right.y())) if left.x() < right.x() else point.y()
        exact = (height - 1 - ys) * 127 / (height - _MARGIN)
        drawn = np.rint(exact).clip(1, 127)
        self.notes, self._last = self.notes.replaced(velocity=np.where(passed, drawn, self.notes.velocity)), point

    def release(self) -> None:
        self._lane.session.edit(
            "Change velocities", lambda piece: edits.rewritten(piece, ids_of(self.notes), self.notes)
        )
