"""Retakes the manual's pictures from the example songs: `QT_SCALE_FACTOR=1.5 pytest tests/ui/pictures.py`."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent

from melograft.ui.panels.attention import AttentionDialog
from tests.stage import jack_server

IMAGES = Path(__file__).parents[2] / "docs" / "images"


@pytest.fixture
def composer(launch):
    with jack_server():  # for the toolbar to show a sound output
        yield launch()


def test_take_the_pictures(composer):
    window, editor = composer.window, composer.editor
    window.resize(1400, 820)

    def take(name, widget=window, *, editor_only=False):
        window.status.dismiss()
        window.status.clearMessage()
        for cards in (window.songs, window.forms):
            cards.viewportEvent(QEvent(QEvent.Type.Leave))
        composer.qtbot.wait(100)
        widget = editor.parentWidget() if editor_only else widget
        assert widget.grab().save(str(IMAGES / f"{name}.png"))

    composer.carry(composer.song("Jingle Bells"), composer.song("Greensleeves"))
    composer.wait_for_models()
    composer.press("S")
    composer.click(composer.bar(editor.ruler, 16, 0))
    take("window")

    composer.click(composer.song("Amazing Grace"))
    composer.double_click(composer.card(window.forms, "Verse and chorus"))
    composer.wait_for_models()
    composer.click(composer.bar(editor.phrases, composer.piece.song.bar_count))
    composer.press("Ctrl+D", "Ctrl+Up", "Ctrl+Up", "Esc")
    composer.wait_for_models()
    take("sections", editor_only=True)
    composer.menu("Takes", "Discard This Run")

    composer.click(composer.song("Jingle Bells"))
    composer.click(composer.bar(editor.phrases, composer.piece.sheet.form.phrases[-1].first_bar + 2))
    take("lanes", editor_only=True)
    composer.press("Esc")
    composer.menu("View", "Attention")
    composer.wait_for_models()
    take("attention", dialog := window.findChild(AttentionDialog))
    dialog.close()
    composer.refocus()

    composer.click(composer.song("Greensleeves"))
    composer.select_bars(3, 10)
    form, bars = composer.card(window.forms, "AABA"), composer.bar(editor.roll, 6)
    composer.carry(form, bars, lambda: take("drop", editor_only=True))
    composer.press("Esc")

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
