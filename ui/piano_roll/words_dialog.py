"""Where words are typed or pasted. Beside each line stands its count, as it would be laid."""

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from melograft.engine.editing.words import with_words
from melograft.engine.errors import EngineError
from melograft.engine.music.project import Piece
from melograft.engine.words.lines import Line
from melograft.engine.words.verse import Verse
from melograft.ui.drawing import RIGHT, write
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.widgets import column, label, row
from melograft.ui.wording import counted

_COUNTS_WIDTH = 170
_SIGNS = "One line for each breath. A hyphen parts syllables, _ holds one for another note, and ~ keeps a word whole."
Button = QDialogButtonBox.StandardButton


def count_text(line: Line) -> str:
    syllables, notes = len(line.syllables), len(line.notes)
    if syllables == notes and line.spare:
        return f"{counted(syllables, 'syllable')}, {line.spare} with no note"
    return counted(syllables, "syllable") + f", {counted(notes, 'note')}" * (syllables != notes)


def count_colour(line: Line) -> str:
    return colours().dim if line.agrees else colours().warning


class WordsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, piece: Piece, bars: range) -> None:
        super().__init__(parent)
        self._verse = Verse(piece.sheet, bars)
        self.setWindowTitle(f"Words for {piece.bars_name(bars)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text, self.english, self.summary = _CountedText(), QCheckBox("Split English words"), label(role="dim")
        self.text.setPlainText(self._verse.text)
        self.english.setChecked(True)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self._ok = buttons.button(Button.Ok)
        foot = row(self.english, None, buttons)
        column(label(_SIGNS, "dim", wrap=True), self.text, self.summary, foot, spacing=8, margins=(12,) * 4, on=self)
        self.resize(640, 420)

        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._count)
        self.text.textChanged.connect(self._pause.start)
        self.english.toggled.connect(self._count)
        buttons.accepted.connect(self._lay)
        buttons.rejected.connect(self.reject)
        QShortcut("Ctrl+Return", self, self._lay)
        self._answer = session.on_answer(
            "Change words", lambda piece, text: with_words(piece, bars, text, english=self.english.isChecked())
        )
        self._count()

    def _count(self) -> bool:
        """Whether the text can be laid."""
        try:
            retyped = self._verse.retyped(self.text.toPlainText(), english=self.english.isChecked())
        except EngineError as error:
            self.text.show_counts([])
            self.summary.setText(str(error))
            return False
        self.text.show_counts(retyped.lines)
        spare = sum(line.spare for line in retyped.lines if line)
        facts = {f"No note for {counted(spare, 'syllable')}.": spare}
        facts[f"No words yet for {counted(retyped.notes_left, 'note')}."] = retyped.notes_left
        self.summary.setText(" ".join(fact for fact, count in facts.items() if count))
        return True

    def _lay(self) -> None:
        if self._count():
            self._answer(self.text.toPlainText())
            self.accept()


class _CountedText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="Type or paste the words")
        self.setAccessibleName("Words")
        self.setFont(font(13))
        self.setViewportMargins(0, 0, _COUNTS_WIDTH, 0)
        self.lines: list[Line | None] = []
        self._margin = _Counts(self)
        self.updateRequest.connect(lambda: self._margin.update())

    def show_counts(self, lines: list[Line | None]) -> None:
        self.lines = lines
        self._margin.update()

    def paint_counts(self, painter: QPainter) -> None:
        block = self.firstVisibleBlock()
        while block.isValid() and block.blockNumber() < len(self.lines):
            top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
            if top > self.height():
                break
            if line := self.lines[block.blockNumber()]:
                box = QRectF(0, top, _COUNTS_WIDTH - 8, self.fontMetrics().height())
                write(painter, box, count_text(line), count_colour(line), font(11), RIGHT)
            block = block.next()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        page = self.viewport().geometry()
        self._margin.setGeometry(page.right() + 1, page.top(), _COUNTS_WIDTH, page.height())


class _Counts(QWidget):
    def __init__(self, text: _CountedText) -> None:
        super().__init__(text)
        self._text = text

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._text.paint_counts(painter)
