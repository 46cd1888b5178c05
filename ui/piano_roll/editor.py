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
from melograft.ui.piano_roll.section_actions import SectionActions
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
        self.sections = SectionActions(session, view)
        self.ruler, self.phrases, self.chords = (
            Ruler(session, view),
            PhraseLane(session, view, self.sections),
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
        elif before and piece.lineage and piece.lineage.bars and not _comparable(before, piece):
            view.follow(piece.ticks_of(piece.lineage.bars)[0])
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
        self.landing.aim(reference, content, self._place_for(event), self._is_on_sections(event))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.landing.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self.landing.hide()
        if (reference := dragged_form(event)) and (content := self._content_at(event)):
            event.acceptProposedAction()
            if (place := self._place_for(event)) is not None:
                self._bring(reference, place)
            elif self._is_on_sections(event):
                self._forms.reshape_wanted.emit(reference, content)
            else:
                self._forms.graft_wanted.emit(reference, content)

    def _bring(self, reference: Reference, place: int) -> None:
        assert isinstance(reference, Excerpt) and reference.bars
        other = self.session.document.project.piece(reference.piece)
        if other is self.session.piece:
            self.sections.move(reference.bars, place)
        elif other:
            self.sections.bring(other, reference.bars, place)

    def _is_on_sections(self, event: QDropEvent) -> bool:
        piece = self.session.piece
        return bool(piece and piece.read) and self.phrases.geometry().contains(event.position().toPoint())

    def _place_for(self, event: QDropEvent) -> int | None:
        """Where a section goes in, if one is held over the section lane."""
        piece, reference = self.session.piece, dragged_form(event)
        if piece and isinstance(reference, Excerpt) and reference.bars and self._is_on_sections(event):
            return self.view.nearest_boundary(piece, self.view.tick(event.position().x()))
        return None

    def _content_at(self, event: QDropEvent) -> Excerpt | None:
        """The selected bars if the pointer is over them, else the section under it, else all that is shown."""
        if not (piece := self.session.piece):
            return None
        bars, bar = selected_bars(piece, self.session.selection), self.view.bar(event.position().x())
        if bars and bar in bars:
            return Excerpt(piece.id, bars)
        return Excerpt(piece.id, piece.sheet.form.phrase_at(bar).span if self._is_on_sections(event) else None)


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
        self._place: int | None = None
        self._in_place = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def aim(self, reference: Reference | None, content: Excerpt | None, place: int | None, in_place: bool) -> None:
        self.reference, self.content, self._place, self._in_place = reference, content, place, in_place
        self.setVisible(bool(reference and content))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.reference and self.content):
            return
        editor, theme = self._editor, colours()
        view, project = editor.view, editor.session.document.project
        bars, form = self.content.bars or range(view.song.bar_count), project.form_of(self.reference)
        left, right = max(view.bar_x(bars.start), GUTTER), min(view.bar_x(bars.stop), self.width())
        title = f"{'Reshape' if self._in_place else 'Graft onto'} {project.name_of(self.content)}"
        text = f"{counted(form.bar_count, 'bar')} in the form of {project.name_of(self.reference)}"
        if self._place is not None:
            left, right = view.bar_x(self._place) - 3, view.bar_x(self._place) + 3
            title, text = "Put the section here", project.name_of(self.reference)
        area = QRectF(
            left, editor.ruler.height(), right - left, editor.roll.geometry().bottom() - editor.ruler.height()
        )
        card = QRectF(0, area.bottom() - 100, 380, 88)
        card.moveLeft(min(max(area.center().x() - 190, GUTTER + 8), self.width() - 388))
        words = card.adjusted(14, 10, -14, -58)
        with QPainter(self) as painter:
            rounded(painter, area, faded(theme.accent, 0.2), 6, theme.accent)
            rounded(painter, card, theme.raised, 8, theme.accent)
            write(painter, words, title, theme.text, font(13, True), CENTRE)
            write(painter, words.translated(0, 20), text, theme.dim, font(11), CENTRE)
            paint_form(painter, QRectF(words.x(), card.bottom() - 30, words.width(), 18), form)
