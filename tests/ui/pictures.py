"""Retakes the manual's pictures from the example songs: `QT_SCALE_FACTOR=1.5 pytest tests/ui/pictures.py`."""

from pathlib import Path

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication

from melograft.ui.panels.attention import AttentionDialog

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def test_take_the_pictures(launch):
    composer = launch()
    window, editor = composer.window, composer.editor
    window.resize(1400, 820)

    def take(name, widget=window, area=None):
        window.status.dismiss()
        window.status.clearMessage()
        for _ in range(3):
            QApplication.processEvents()
        assert widget.grab(area or widget.rect()).save(str(IMAGES / f"{name}.png"))

    def over_the_editor():
        return QRect(window.header.mapTo(window, QPoint()), editor.mapTo(window, editor.rect().bottomRight()))

    composer.click(composer.song("Jingle Bells"))
    composer.click(composer.bar(editor.phrases, composer.piece.sheet.form.phrases[-1].first_bar + 2))
    take("lanes", area=over_the_editor())
    composer.press("Esc")
    composer.menu("View", "Attention")
    composer.wait_for_models()
    take("attention", dialog := window.findChild(AttentionDialog))
    dialog.close()
    composer.refocus()

    composer.click(composer.song("Greensleeves"))
    composer.select_bars(3, 10)
    composer.carry(
        composer.card(window.forms, "AABA"), composer.bar(editor.roll, 6), lambda: take("drop", area=over_the_editor())
    )
    composer.wait_for_models()
    composer.press("Ctrl+Z", "Esc")
    composer.carry(composer.song("Jingle Bells"), composer.song("Greensleeves"))
    composer.wait_for_models()
    composer.press("S")
    composer.click(composer.bar(editor.ruler, 13, 0))
    take("window")

    composer.menu("View", "Light Theme")
    composer.click(composer.song("Amazing Grace"))
    composer.select_bars(1, 6)
    composer.press("L")
    composer.select_bars(7, 10)
    composer.press("Shift+L", "Esc")
    composer.type("B3-E5", window.brief.pitch_range)
    window.brief.freedom.setValue(70)
    composer.press("G")
    composer.wait_for_models()
    composer.press("\\", "\\")
    take("vary")
