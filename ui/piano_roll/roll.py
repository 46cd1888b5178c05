"""The piano roll: the tune bright, the part in hand plain, and the other parts as ghosts."""

from collections import defaultdict
from enum import StrEnum

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import Selection
from melograft.engine.music.instruments import part_name
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Piece
from melograft.ui.piano_roll import painting
from melograft.ui.piano_roll.gestures import Draw, Erase, Grip, Marquee, NoteGesture, Reshape, inside
from melograft.ui.piano_roll.lane import REACH, Cursor, Gesture, Keys, Lane
from melograft.ui.piano_roll.phrases import lit_phrases
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import PART_COLOURS, colours, faded

_RECORDING = "#f0564f"


class Tool(StrEnum):
    SELECT = "select"
    DRAW = "draw"
    ERASE = "erase"


def editable(session: Session, piece: Piece, view: View | None = None) -> Notes:
    """The tune and the part in hand; with a view, only those in sight."""
    tune, part = piece.sheet.tune, piece.song.parts[session.part].notes
    if view:
        tune, part = painting.in_sight(view, tune), painting.in_sight(view, part)
    others = part[~painting.among(part, piece.sheet.melody.note_ids)]
    return Notes.joined([tune, others]) if len(others) else tune


class Roll(Lane):
    def __init__(self, session: Session, view: View) -> None:
        hint = (
            "Drag to select, move or resize notes. Double-click to draw one. Ctrl+wheel zooms; Alt drags off the grid."
        )
        super().__init__(session, view, "Piano roll", hint)
        self.tool = Tool.SELECT
        self.recording = Notes()
        self._last_touched: Note | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_recording(self, notes: Notes) -> None:
        self.recording, view = notes, self.view
        if len(notes) and (pitch := int(notes.pitch[-1])) not in view.pitches[1:-1]:
            view.scroll(0, view.y(pitch) - (view.row * 3 if pitch > view.pitches[1] else view.height - view.row * 4))
        self.update()

    def draw_gutter(self, painter: QPainter, piece: Piece) -> None:
        painting.paint_keyboard(painter, self.view, self.session.document.project.brief.pitch_range)

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, document, theme = self.view, self.session.document, colours()
        painting.paint_rows(painter, view, piece)
        ghosts = defaultdict[int, list[Notes]](list)
        for index, each in enumerate(piece.song.parts):
            if piece.mix.audible(index) and not each.drums:
                ghosts[index % PART_COLOURS].append(painting.in_sight(view, each.notes))
        for index, groups in ghosts.items():
            painting.paint_mass(painter, view, groups, theme.of_part(index))
        painting.paint_row_lines(painter, view)
        painting.paint_grid(painter, view, self.height())
        for phrase in lit_phrases(piece, document.selection):
            painting.paint_band(painter, view, phrase.span, faded(theme.of_phrase(phrase.label), 0.08), self.height())
        if bars := document.selection.bars:
            painting.paint_band(painter, view, bars, faded(theme.accent, 0.13), self.height())

        if document.comparing and (other := document.other):
            ghost = edits.rescaled(other.sheet.tune, piece.song.ticks_per_quarter / other.song.ticks_per_quarter)
            painting.paint_outlines(painter, view, painting.in_sight(view, ghost))

        lifted = self.gesture.lifted if isinstance(self.gesture, NoteGesture) else frozenset()
        tune, part = (painting.in_sight(view, n) for n in (piece.sheet.tune, piece.song.parts[self.session.part].notes))
        part = part[~painting.among(part, piece.sheet.melody.note_ids)]
        if lifted:
            tune, part = (notes[~painting.among(notes, lifted)] for notes in (tune, part))
        painting.paint_plain(painter, view, piece, part, theme.in_hand, document.selection.notes)
        painting.paint_tune(painter, view, piece, tune, document.selection.notes)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if len(self.recording) and (piece := self.session.piece):
            with QPainter(self) as painter:
                painter.setClipRect(self.rect().adjusted(GUTTER, 0, 0, 0))
                painting.paint_plain(
                    painter, self.view, piece, painting.in_sight(self.view, self.recording), _RECORDING
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view.width, self.view.height = max(self.width() - GUTTER, 20), self.height()
        if (piece := self.session.piece) and not self.view.steered:
            self.view.open_on(piece)
        self.view.changed.emit()

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        session, view = self.session, self.view
        if point.x() < GUTTER:
            view.audition_wanted.emit(view.pitch(point.y()), 90)
            return None
        if self.tool is Tool.ERASE:
            return Erase(session, view, piece, point, editable(session, piece))
        adds = bool(keys & (Keys.ShiftModifier | Keys.ControlModifier))
        note = self._note_at(piece, point)
        if not note:
            if self.tool is Tool.DRAW:
                return self._draw(piece, point)
            return Marquee(session, view, piece, point, editable(session, piece), adds)

        self._last_touched, selected = note, session.document.selected_notes
        if adds:
            session.document.select(Selection(selected ^ {note.id}))
            return None
        session.document.select(Selection(selected if note.id in selected else frozenset({note.id})))
        return Reshape(session, view, piece, point, note, self._grip(note, point))

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> Gesture | None:
        if self.tool is Tool.SELECT and point.x() >= GUTTER and not self._note_at(piece, point):
            return self._draw(piece, point)
        return self.press(piece, point, keys)

    def aim_menu(self, piece: Piece, point: QPointF) -> None:
        note = self._note_at(piece, point)
        if note and note.id not in self.session.document.selected_notes:
            self.session.document.select(Selection(frozenset({note.id})))

    def cursor_at(self, piece: Piece, point: QPointF) -> Cursor:
        note = None if self.tool is Tool.ERASE else self._note_at(piece, point)
        if note:
            return Cursor.ArrowCursor if self._grip(note, point) is Grip.BODY else Cursor.SizeHorCursor
        return Cursor.ArrowCursor if self.tool is Tool.SELECT else Cursor.CrossCursor

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        names = [
            part_name(part) for part in piece.song.parts if len(inside(self.view, part.notes, QRectF(point, point)))
        ]
        pitch = piece.sheet.harmony.key_at(self.view.tick(point.x())).pitch_name(self.view.pitch(point.y()))
        return f"{pitch}  {', '.join(names)}" if names else ""

    def _draw(self, piece: Piece, point: QPointF) -> Draw:
        """A new note is like the last one touched, or else an eighth."""
        eighth = max(piece.song.ticks_per_quarter // 2 // self.view.step, 1) * self.view.step
        touched = self._last_touched and edits.picked(piece.song, [self._last_touched.id])
        return Draw(self.session, self.view, piece, point, next(iter(touched or ()), Note(0, eighth, 60)))

    def _note_at(self, piece: Piece, point: QPointF) -> Note | None:
        for reach in (0, 2):
            box = QRectF(point.x() - reach, point.y(), 2 * reach, 0)
            for notes in (piece.sheet.tune, piece.song.parts[self.session.part].notes):
                if len(under := inside(self.view, notes, box)):
                    return list(under)[-1]
        return None

    def _grip(self, note: Note, point: QPointF) -> Grip:
        box = painting.note_box(self.view, note)
        if box.width() >= 8 and point.x() > box.right() - min(REACH, box.width() / 4):
            return Grip.END
        return Grip.START if box.width() >= 20 and point.x() < box.left() + REACH - 1 else Grip.BODY
