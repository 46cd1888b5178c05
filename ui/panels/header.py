"""Above the roll: the shown piece's name, what was noticed about it, its key and metre, and the tools."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from melograft.engine.editing import corrections, timing
from melograft.engine.editing.sketches import awaits_tune
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.time import Metre
from melograft.ui.piano_roll.view import GRIDS, View
from melograft.ui.session import Session
from melograft.ui.widgets import KEYS, OneLine, column, combo, row, tool_button
from melograft.ui.wording import counted

METRES = [Metre(2, 4), Metre(3, 4), Metre(4, 4), Metre(5, 4), Metre(6, 8), Metre(7, 8), Metre(9, 8), Metre(12, 8)]
_DOUBTFUL = 0.7


def remarks_on(piece: Piece) -> list[str]:
    """All that a composer should know before trusting the analysis."""
    sheet, melody, remarks = piece.sheet, piece.sheet.melody, []
    if piece.lineage or not piece.read:
        return [] if piece.lineage else [*piece.song.notices]
    if awaits_tune(piece.song):
        remarks.append("Double-click to draw a tune, press R to play one in, or press C to type chords.")
    elif melody.part is None:
        remarks.append("No tune was found. If a part has one, click its note sign under Parts.")
    elif Detection.MELODY not in piece.corrected and melody.confidences and max(melody.confidences) < _DOUBTFUL:
        remarks.append("The melody is a guess: check the runner-up under Parts.")
    if sheet.harmony.proposed:
        remarks.append("This is a bare melody, so its chords are proposals.")
    return [*remarks, *sheet.remarks, *piece.song.notices]


class Header(QWidget):
    def __init__(self, session: Session, view: View, tools: list[QAction]) -> None:
        super().__init__()
        self._session, self._view = session, view
        self.title, self.facts = OneLine("title"), OneLine("dim")
        self.key = combo(
            "Key of the song, or of the selected bars. Correcting it moves no note.", [*map(str, KEYS)], "Key"
        )
        self.key.activated.connect(self._correct_key)
        self.metre = combo("Metre", [*map(str, METRES)])
        self.metre.activated.connect(self._correct_metre)
        self.grid = combo("Grid", [*GRIDS])
        self.grid.setCurrentText(view.grid)
        self.grid.textActivated.connect(self._choose_grid)
        for box, width in ((self.key, 88), (self.metre, 58), (self.grid, 100)):
            box.setFixedWidth(width)

        controls = row(self.title, self.key, self.metre, 10, *map(tool_button, tools), self.grid, spacing=4)
        column(controls, self.facts, spacing=0, margins=(12, 6, 8, 5), on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if not (piece := self._session.piece):
            return
        song, harmony, bars = piece.song, piece.sheet.harmony, self._session.selection.bars
        size = f"{counted(song.bar_count, 'bar')}, {counted(len(song.parts), 'part')}"
        self.title.say(piece.title)
        facts = [piece.lineage.recipe if piece.lineage else size, *remarks_on(piece)]
        if self._session.document.comparing and (other := self._session.document.other):
            facts.insert(0, f"Outlined: {other.title}")
        self.facts.say("Play along with the click. Enter stops." if self._session.stand_in else "  ·  ".join(facts))
        key = harmony.key_at(piece.ticks_of(bars)[0]) if bars else harmony.key
        self.key.setCurrentIndex(KEYS.index(key) if piece.read else -1)
        self.metre.setPlaceholderText(str(song.metre))
        self.metre.setCurrentIndex(METRES.index(song.metre) if song.metre in METRES else -1)
        for box in (self.key, self.metre):
            box.setEnabled(piece.read)

    def _correct_key(self, index: int) -> None:
        bars = self._session.selection.bars
        self._session.edit("Correct key", lambda piece: corrections.with_key(piece, KEYS[index], bars))

    def _correct_metre(self, index: int) -> None:
        self._session.edit("Correct metre", lambda piece: timing.with_metre(piece, METRES[index]))

    def _choose_grid(self, name: str) -> None:
        self._view.grid = name
        self._view.changed.emit()
