"""The project's songs as cards. A card is both a form to drag and content to drop a form on."""

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QAction, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QPainter

from melograft.engine.music.project import Excerpt, Piece, Reference
from melograft.ui.dragging import dragged_form
from melograft.ui.drawing import RIGHT, rounded, write
from melograft.ui.form_actions import FormActions
from melograft.ui.panels.cards import CardList
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.wording import counted


class PieceList(CardList):
    """What song cards and take cards have in common."""

    def __init__(self, session: Session, forms: FormActions, name: str, hint: str, card_height: int) -> None:
        super().__init__(session, name, hint, card_height)
        self._forms = forms
        self.pieces: list[Piece] = []
        self._target: int | None = None
        self.setAcceptDrops(True)
        self.viewport().setAcceptDrops(True)

    def show_pieces(self, pieces: list[Piece], descriptions: list[str], blanks: int = 0) -> None:
        self.pieces, shown = pieces, self.session.document.project.shown
        cards = [(piece.title, description) for piece, description in zip(pieces, descriptions, strict=True)]
        current = next((row for row, piece in enumerate(pieces) if piece.id == shown), None)
        looks = [(piece, piece.id == shown) for piece in pieces]
        self.show_cards(cards + [("Writing…", "")] * blanks, current, looks + [None] * blanks)

    def paint_frame(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        theme, shown = colours(), self.pieces[row].id == self.session.document.project.shown
        if row == self._target:
            rounded(painter, box, theme.chosen, 7, theme.text)
        else:
            outline = theme.accent if shown else theme.faint if hovered else None
            rounded(painter, box, theme.chosen if shown else theme.raised, 7, outline)

    def choose(self, row: int) -> None:
        if row < len(self.pieces):
            self.session.document.show(self.pieces[row].id)

    def reference(self, row: int) -> Excerpt | None:
        return Excerpt(self.pieces[row].id) if row < len(self.pieces) else None

    def form_box(self, box: QRectF) -> QRectF:
        """Around the strip of phrases at the foot of a card."""
        return QRectF(box.x() + 17, box.y() + 40, box.width() - 32, 15)

    def carried(self, row: int, point: QPoint) -> Reference | None:
        """One section, if it is taken by its block."""
        strip = self.form_box(self.card_box(row))
        if row < len(self.pieces) and (piece := self.pieces[row]).read and strip.contains(point):
            bar = int((point.x() - strip.x()) / strip.width() * piece.song.bar_count)
            return Excerpt(piece.id, piece.sheet.form.phrase_at(min(bar, piece.song.bar_count - 1)).span)
        return self.reference(row)

    def can_rename(self, row: int) -> bool:
        return row < len(self.pieces)

    def rename(self, row: int, name: str) -> None:
        self.session.apply("Rename", lambda project: project.changed(self.pieces[row].id, lambda p: p.renamed(name)))

    def remove(self, row: int) -> None:
        if row < len(self.pieces):
            self.remove_piece(self.pieces[row])

    def remove_piece(self, piece: Piece) -> None:
        self.session.apply("Remove take" if piece.lineage else "Remove song", lambda project: project.without(piece.id))

    def menu(self, row: int) -> list[QAction | None]:
        if not (form := self.reference(row)):
            return []
        forms, piece = self._forms, self.pieces[row]
        return [
            self.command("Graft Its Form onto the Content", lambda: forms.graft_onto_content(form)),
            self.command("Use as the Form", lambda: forms.use(form)),
            self.command("Keep Its Form on the Shelf", lambda: forms.keep_on_shelf(form), piece.read),
            None,
            self.command("Rename\tF2", lambda: self.start_renaming(row)),
            self.command("Remove from the Project\tDel", lambda: self.remove_piece(piece)),
        ]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragged_form(event) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        lands = 0 <= row < len(self.pieces)
        self._aim(row if lands else None)
        event.setAccepted(lands)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim(None)

    def dropEvent(self, event: QDropEvent) -> None:
        row, reference = self._target, dragged_form(event)
        self._aim(None)
        if row is not None and reference:
            event.acceptProposedAction()
            on_itself = getattr(reference, "piece", None) == self.pieces[row].id and event.source() is self
            if on_itself or reference == self.reference(row):  # that was only an unsteady click
                self.choose(row)
            else:
                self._forms.graft_wanted.emit(reference, self.reference(row))

    def _aim(self, row: int | None) -> None:
        self._target = row
        self.viewport().update()


class SongList(PieceList):
    empty_text = "Drop songs here, or press + to open some."

    def __init__(self, session: Session, forms: FormActions) -> None:
        hint = "Click a song to show it. Drag it onto another song, or onto the roll, to graft its form."
        super().__init__(session, forms, "Songs", hint, 60)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        songs = self.session.document.project.songs
        self.show_pieces(songs, [f"{song.title}\n{counted(song.song.bar_count, 'bar')}" for song in songs])

    def paint_card(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        piece, theme, card = self.pieces[row], colours(), box.adjusted(8, 2, -6, -2)
        self.paint_frame(painter, card, row, hovered)
        line = QRectF(card.x() + 9, card.y() + 4, card.width() - 18, 17)
        key = piece.sheet.harmony.key
        facts = f"{key.spell(key.tonic)}{'m' * key.minor} · {piece.song.metre}" if piece.read else ""
        write(painter, line.adjusted(0, 0, -54, 0), piece.title, theme.text, font(12, True))
        write(painter, line, facts, theme.dim, font(10), RIGHT)
        picture = QRectF(line.x(), line.bottom() + 1, line.width(), 29)
        if not piece.read:
            write(painter, picture, "Reading…", theme.dim, font(11))
        elif piece.sheet.melody.part is None:
            write(painter, picture, "No tune found", theme.dim, font(11))
        else:
            self.paint_miniature(painter, picture, row, piece.sheet, 11)
