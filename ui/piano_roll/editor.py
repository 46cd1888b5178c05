"""The roll with its lanes, the playhead over them, and the place where a form is dropped."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from melograft.engine.editing.locks import selected_bars
from melograft.engine.music.project import Detection, Excerpt, Piece, Reference
from melograft.ui.dragging import dragged_form
from melograft.ui.drawing import CENTRE, rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.miniatures import paint_form
from melograft.ui.piano_roll import captions
from melograft.ui.piano_roll.captions import CaptionLane
from melograft.ui.piano_roll.chords import ChordLane
from melograft.ui.piano_roll.lane import Lane
from melograft.ui.piano_roll.phrases import PhraseLane
from melograft.ui.piano_roll.roll import Roll
from melograft.ui.piano_roll.ruler import Overview, Ruler
from melograft.ui.piano_roll.velocity import VelocityLane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.piano_roll.words import WordsLane
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded, font
from melograft.ui.widgets import column
from melograft.ui.wording import counted


class Editor(QWidget):
    def __init__(self, session: Session, forms: FormActions) -> None:
        super().__init__()
        self.session, self._forms, self._piece = session, forms, session.piece
        view = self.view = View(self)
        session.changed.connect(self._follow_document)
        self.ruler, self.phrases, self.chords = (
            Ruler(session, view),
            PhraseLane(session, view),
            ChordLane(session, view),
        )
        self.roll, self.velocities, self.overview = (
            Roll(session, view),
            VelocityLane(session, view),
            Overview(session, view),
        )
        hint = "Which earlier bars each bar echoes. Right-click to correct it."
        self.echoes = CaptionLane(session, view, "Echoes", hint, captions.echo_captions, always=True)
        self.origins = CaptionLane(
            session, view, "From", "Where each bar of the take came from.", captions.origin_captions
        )
        self.keys = CaptionLane(
            session, view, "Keys", "The song changes key. Right-click to correct it.", captions.key_captions
        )
        self.locks = CaptionLane(
            session, view, "Locks", "What new takes must keep. L locks and unlocks.", captions.lock_captions
        )
        self.lanes: list[Lane] = [
            self.ruler,
            self.phrases,
            self.echoes,
            self.origins,
            self.locks,
            self.keys,
            self.chords,
        ]
        self.words = WordsLane(session, view)
        self.lanes += [self.words, self.roll, self.velocities, self.overview]
        column(*self.lanes, on=self)
        self._playhead, self.landing = _Playhead(self), _Landing(self)
        view.changed.connect(self._place_playhead)
        self.setAcceptDrops(True)
        session.focus_released.connect(self.roll.setFocus)

    def move_playhead(self, tick: int, follow: bool) -> None:
        """The page turns only for a playhead that was in sight, so that it never fights the composer's scrolling."""
        view = self.view
        if follow and view.left <= view.playhead < view.right and not any(lane.gesture for lane in self.lanes):
            view.follow(tick)
        view.playhead = tick
        self._place_playhead()

    def cancel_gestures(self) -> bool:
        active = [lane for lane in self.lanes if lane.gesture]
        for lane in active:
            lane.cancel()
        return bool(active)

    def _place_playhead(self) -> None:
        x = round(self.view.x(self.view.playhead))
        self._playhead.setVisible(GUTTER <= x < self.width())
        self._playhead.setGeometry(min(max(x, 0), self.width()) - 5, 0, 9, self.overview.y())

    def _follow_document(self) -> None:
        before, piece, view = self._piece, self.session.piece, self.view
        self._piece = piece
        if not piece:
            return
        view.song = piece.song
        if before and before.id == piece.id:
            if not view.steered and _outline(before) != _outline(piece):
                view.open_on(piece)
        elif before and _comparable(before, piece):
            if not all(pitch in view.pitches for pitch in set(piece.sheet.tune.pitch.tolist())):
                view.fit_pitches(piece)
        else:
            view.open_on(piece)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.landing.setGeometry(self.rect())
        self._place_playhead()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        reference, content = dragged_form(event), self._content_at(event)
        event.setAccepted(bool(reference and content))
        self.landing.aim(reference, content)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.landing.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self.landing.hide()
        if (reference := dragged_form(event)) and (content := self._content_at(event)):
            event.acceptProposedAction()
            self._forms.graft_wanted.emit(reference, content)

    def _content_at(self, event: QDropEvent) -> Excerpt | None:
        """The selected bars if the pointer is over them, and otherwise all that is shown."""
        if not (piece := self.session.piece):
            return None
        bars = selected_bars(piece, self.session.selection)
        return Excerpt(piece.id, bars if bars and self.view.bar(event.position().x()) in bars else None)


def _outline(piece: Piece) -> object:
    """What calls for a fresh look when it changes: the first reading, or new bar lines."""
    return piece.read, Detection.MELODY in piece.pending, piece.song.timeline.metres, piece.lead_in


def _comparable(one: Piece, other: Piece) -> bool:
    """Takes with the same bars keep the view as it is, so that the eye can compare them."""
    return bool(one.lineage or other.lineage) and one.song.bar_lines.tolist() == other.song.bar_lines.tolist()


class _Playhead(QWidget):
    """A widget of its own, so that moving it repaints only a sliver of the lanes' cached pictures."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(4, 14, 1, self.height(), faded(colours().text, 0.8))
            rounded(painter, QRectF(1, 15, 7, 7), colours().text, 3.5)


class _Landing(QWidget):
    """The preview of a drop: the bars that will be the content, and the form that they will take."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self.reference: Reference | None = None
        self.content: Excerpt | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def aim(self, reference: Reference | None, content: Excerpt | None) -> None:
        self.reference, self.content = reference, content
        self.setVisible(bool(reference and content))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.reference and self.content):
            return
        editor, theme = self._editor, colours()
        view, project = editor.view, editor.session.document.project
        bars, form = self.content.bars or range(view.song.bar_count), project.form_of(self.reference)
        left, right = max(view.bar_x(bars.start), GUTTER), min(view.bar_x(bars.stop), self.width())
        area = QRectF(
            left, editor.ruler.height(), right - left, editor.roll.geometry().bottom() - editor.ruler.height()
        )
        card = QRectF(0, area.bottom() - 100, 380, 88)
        card.moveLeft(min(max(area.center().x() - 190, GUTTER + 8), self.width() - 388))
        words = card.adjusted(14, 10, -14, -58)
        with QPainter(self) as painter:
            rounded(painter, area, faded(theme.accent, 0.2), 6, theme.accent)
            rounded(painter, card, theme.raised, 8, theme.accent)
            write(painter, words, f"Graft onto {project.name_of(self.content)}", theme.text, font(13, True), CENTRE)
            text = f"{counted(form.bar_count, 'bar')} in the form of {project.name_of(self.reference)}"
            write(painter, words.translated(0, 20), text, theme.dim, font(11), CENTRE)
            paint_form(painter, QRectF(words.x(), card.bottom() - 30, words.width(), 18), form)
