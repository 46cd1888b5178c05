"""A group of commands, each enabled only while it can act."""

from collections.abc import Callable
from enum import Enum, auto

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from melograft.engine.editing.locks import selected_bars
from melograft.engine.music.project import Piece
from melograft.ui.icons import icon
from melograft.ui.session import Session

Shortcut = str | QKeySequence.StandardKey


class Needs(Enum):
    NOTHING = auto()
    PIECE = auto()
    READ_PIECE = auto()
    TAKE = auto()
    SELECTION = auto()
    BARS = auto()  # selected, in a piece that has been read


class Commands(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session, self.document = window, session, session.document
        self._needs: dict[QAction, Needs] = {}
        session.changed.connect(self.refresh)

    @property
    def piece(self) -> Piece:
        """For commands that need one, which are disabled without."""
        assert self.document.piece
        return self.document.piece

    @property
    def bars(self) -> range:
        """The bars that the selection touches, or with none, every bar."""
        return selected_bars(self.piece, self.document.selection) or range(self.piece.song.bar_count)

    def command(
        self, text: str, run: Callable[[], object], *keys: Shortcut, needs: Needs = Needs.PIECE, picture: str = ""
    ) -> QAction:
        action = QAction(text, self)
        sequences = [
            each
            for key in keys
            for each in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
        ]
        action.setShortcuts(list({sequence.toString(): sequence for sequence in sequences}.values()))
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + (f" ({shortcut})" if shortcut else ""))
        if picture:
            action.setIcon(icon(picture))
            action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: run())
        self._needs[action] = needs
        return action

    def refresh(self) -> None:
        piece, selection = self.document.piece, self.document.selection
        met = {
            Needs.NOTHING: True,
            Needs.PIECE: piece,
            Needs.READ_PIECE: piece and piece.read,
            Needs.TAKE: piece and piece.lineage,
            Needs.SELECTION: selection.notes or selection.bars,
            Needs.BARS: piece and piece.read and selection.bars,
        }
        for action, needs in self._needs.items():
            action.setEnabled(bool(met[needs]))
