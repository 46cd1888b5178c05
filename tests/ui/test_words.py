from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.engine.words.sung import beats_of

VERSE = "Joyful, joyful, we adore thee, God of glory, Lord of love\nHearts unfold like flowers before thee"


def write_words(composer, text):
    dialog = QApplication.activeModalWidget()
    dialog.text.selectAll()
    dialog.text.insertPlainText(text)
    dialog.english.toggled.emit(True)
    return dialog


def confirm(composer, dialog):
    dialog.activateWindow()
    composer.wait_until(dialog.isActiveWindow)
    QTest.keyClick(dialog.text, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    composer.refocus()


def test_the_lane_comes_with_the_first_words_and_goes_with_undo(composer):
    lane = composer.editor.words
    assert not lane.isVisible()
    composer.select_bars(1, 8)
    composer.press("W")
    dialog = write_words(composer, VERSE)
    assert len(dialog.text.lines[0].syllables) == len(dialog.text.lines[0].notes) == 15
    assert dialog.summary.text().startswith("No words yet for")
    confirm(composer, dialog)
    assert lane.isVisible() and beats_of(composer.piece.sheet)[:3] == [("Joy", 0), ("ful,", 1), ("joy", 2)]

    composer.click(composer.bar(lane, 2))
    assert len(composer.document.selection.notes) == 15
    composer.press("Right")
    assert beats_of(composer.piece.sheet)[0] == ("Joy", 0.25)
    sung = len(composer.piece.song.lyrics)
    composer.press("Ctrl+X")
    assert len(composer.piece.song.lyrics) == sung - 15
    composer.press("Ctrl+V")
    assert len(composer.piece.song.lyrics) == sung and beats_of(composer.piece.sheet)[0] == ("Joy", 0)
    composer.press(*["Ctrl+Z"] * 4)
    assert not lane.isVisible()


def test_a_double_click_opens_the_words_there_and_too_much_text_stays_in_the_dialog(composer):
    composer.press("W")
    confirm(composer, write_words(composer, VERSE))
    before = composer.piece
    composer.double_click(composer.bar(composer.editor.words, 2))
    dialog = QApplication.activeModalWidget()
    assert dialog.text.toPlainText().startswith("Joy-ful, joy-ful, we a-dore thee")
    confirm(composer, write_words(composer, "la " * 7000))
    assert dialog.isVisible() and "a section at a time" in dialog.summary.text() and composer.piece is before
    dialog.reject()
