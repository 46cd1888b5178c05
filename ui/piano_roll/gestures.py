"""The roll's gestures. Each works in ticks and pitches, and makes one undo step when it is released."""

from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import Selection, ids_of
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Piece
from melograft.ui.drawing import rounded
from melograft.ui.piano_roll import painting
from melograft.ui.piano_roll.lane import Gesture, Keys
from melograft.ui.piano_roll.view import View
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded


class Grip(Enum):
    START = auto()
    BODY = auto()
    END = auto()


class NoteGesture(Gesture):
    """The roll leaves out the `lifted` notes, and the gesture paints the `floating` ones."""

    lifted: frozenset[int] = frozenset()
    floating = Notes()

    def __init__(self, session: Session, view: View, piece: Piece, start: QPointF) -> None:
        self.session, self.view, self.piece = session, view, piece
        self.start_tick, self.start_pitch = view.tick(start.x()), view.pitch(start.y())

    def paint(self, painter: QPainter) -> None:
        notes = painting.in_sight(self.view, self.floating)
        painting.paint_tune(painter, self.view, self.piece, notes, ids_of(notes))


class Reshape(NoteGesture):
    """Move or resize the selection by whole grid steps, so that a note played off the grid keeps its feel."""

    def __init__(self, session: Session, view: View, piece: Piece, start: QPointF, held: Note, grip: Grip) -> None:
        super().__init__(session, view, piece, start)
        self._held, self._grip, self._semitones, self._start_x = held, grip, 0, start.x()
        self.lifted = session.selection.notes
        self._before = self.floating = edits.picked(piece.song, self.lifted)
        view.audition_wanted.emit(held.pitch, held.velocity)

    def move(self, point: QPointF, keys: Keys) -> None:
        step = 1 if keys & Keys.AltModifier else self.view.step
        ticks = round((self.view.tick(point.x()) - self.start_tick) / step) * step
        if abs(point.x() - self._start_x) < 3:  # an unsteady click is not a drag, however fine the grid
            ticks = 0
        if self._grip is Grip.BODY:
            semitones = self.view.pitch(point.y()) - self.start_pitch
            self.floating = edits.moved(self._before, ticks, semitones)
            if semitones != self._semitones:
                self._semitones = semitones
                self.view.audition_wanted.emit(min(max(self._held.pitch + semitones, 0), 127), self._held.velocity)
        else:
            self.floating = (edits.resized if self._grip is Grip.END else edits.trimmed)(self._before, ticks, step)

    def release(self) -> None:
        label = "Move notes" if self._grip is Grip.BODY else "Resize notes"
        self.session.edit(label, lambda piece: edits.rewritten(piece, self.lifted, self.floating))


class Draw(NoteGesture):
    def __init__(self, session: Session, view: View, piece: Piece, start: QPointF, like: Note) -> None:
        super().__init__(session, view, piece, start)
        onset = int(edits.snapped(piece.song, self.start_tick, view.step, np.floor))
        self._note = like._replace(onset=onset, pitch=self.start_pitch, id=piece.song.next_id)
        self._start_x = start.x()
        self.floating = Notes([self._note])
        view.audition_wanted.emit(self._note.pitch, self._note.velocity)

    def move(self, point: QPointF, keys: Keys) -> None:
        if abs(point.x() - self._start_x) >= 3:
            end = int(edits.snapped(self.piece.song, self.view.tick(point.x()), self.view.step, np.ceil))
            self.floating = Notes([self._note._replace(duration=max(end - self._note.onset, self.view.step))])

    def release(self) -> None:
        part = self.session.part
        self.session.edit(
            "Draw note", lambda piece: edits.added(piece, part, self.floating), Selection(ids_of(self.floating))
        )


class Erase(NoteGesture):
    def __init__(self, session: Session, view: View, piece: Piece, start: QPointF, notes: Notes) -> None:
        super().__init__(session, view, piece, start)
        self._notes, self._last = notes, start
        self.preview = piece
        self.move(start, Keys.NoModifier)

    def move(self, point: QPointF, keys: Keys) -> None:
        self.lifted |= ids_of(inside(self.view, self._notes, QRectF(self._last, point)))
        self._last = point

    def release(self) -> None:
        self.session.edit("Erase notes", lambda piece: edits.erased(piece, self.lifted), Selection())


class Marquee(NoteGesture):
    def __init__(self, session: Session, view: View, piece: Piece, start: QPointF, notes: Notes, adds: bool) -> None:
        super().__init__(session, view, piece, start)
        self._notes, self._start_y = notes, start.y()
        self._kept = session.document.selected_notes if adds else frozenset()
        self._box: QRectF | None = None

    def move(self, point: QPointF, keys: Keys) -> None:
        self._box = QRectF(QPointF(self.view.x(self.start_tick), self._start_y), point).normalized()
        self.floating = inside(self.view, self._notes, self._box)

    def release(self) -> None:
        self.session.document.select(Selection(self._kept | ids_of(self.floating)))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self._box:
            rounded(painter, self._box, faded(colours().accent, 0.15), 2, colours().accent)


def inside(view: View, notes: Notes, box: QRectF) -> Notes:
    box = box.normalized()
    in_time = (notes.onset <= view.tick(box.right())) & (notes.end > view.tick(box.left()))
    return notes[in_time & (notes.pitch >= view.pitch(box.bottom())) & (notes.pitch <= view.pitch(box.top()))]
