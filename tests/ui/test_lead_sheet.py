import os
import signal

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import melograft
from melograft.engine.errors import EngineError
from melograft.engine.music.harmony import Key
from melograft.engine.notation.process import apart
from melograft.ui.lead_sheet.page import SCALE
from tests.engine.files.scores import chord, lyric, note, part, score


def shown(composer):
    view = composer.window.lead_sheet.view
    composer.wait_until(lambda: view.page.lines and not view.busy)
    return view


def test_a_click_on_a_bar_goes_there_and_the_page_follows_the_playhead(composer):
    composer.press("Ctrl+Shift+N")
    view = shown(composer)
    composer.click((view.viewport(), view.page.area_of(1).center().toPoint()))
    assert composer.view.playhead == composer.piece.song.bar_lines[1]

    last = composer.piece.song.bar_count - 1
    assert view.page.area_of(last).bottom() > view.viewport().height()
    composer.window.player.seek(int(composer.piece.song.bar_lines[last]))
    middle = view.page.area_of(last).center().toPoint() - QPoint(0, view.verticalScrollBar().value())
    assert view.viewport().rect().contains(middle)


def test_note_heads_are_drawn_where_the_playhead_meets_them(composer):
    composer.press("Ctrl+Shift+N")
    page = shown(composer).page
    picture, (_, x) = page.picture(0, 1).toImage(), page.lines[0].bars[0].notes[1]
    column = [picture.pixelColor(round(x * SCALE) + 4, y).alpha() > 200 for y in range(picture.height())]
    assert any(all(column[y : y + 5]) for y in range(len(column) - 5))


def test_the_page_follows_edits(composer):
    composer.press("Ctrl+Shift+N")
    view = shown(composer)
    before = view.page.lines
    composer.click(composer.note(next(iter(composer.piece.sheet.tune))))
    composer.press("Delete")
    composer.wait_until(lambda: view.page.lines[0] != before[0])
    composer.press("Ctrl+Z")
    composer.wait_until(lambda: view.page.lines[0].bars == before[0].bars)


def test_a_dropped_score_keeps_its_chords_and_a_bad_one_is_named(composer, tmp_path):
    odd = chord("F", "half-diminished")
    (good := tmp_path / "good.musicxml").write_text(score(part(odd + note("C4", 8, lyric("Ah")), note("E4"))))
    (bad := tmp_path / "bad.xml").write_text("<html/>")
    composer.drop_files(good, bad)
    composer.wait_for_models()
    assert {span.chord.symbol(Key()) for span in composer.piece.sheet.harmony.chords} == {"Fm7b5"}
    assert composer.piece.song.lyrics == ((0, "Ah"),) and "bad.xml" in composer.message


@pytest.mark.parametrize(("command", "name"), [("MusicXML", "a.musicxml"), ("Lead Sheet", "a.pdf")])
def test_the_windows_export_is_the_apis(composer, tmp_path, command, name):
    next(action for action in composer.window.lead_sheet.exports if command in action.text()).trigger()
    dialog = QApplication.activeModalWidget()
    dialog.key.setCurrentIndex(dialog.key.currentIndex() - 2)
    dialog.paper.setCurrentText("Letter")
    composer.answering(tmp_path / name)
    dialog.accept()
    composer.wait_until(lambda: name in composer.message)
    sheet = composer.piece.sheet
    melograft.write(sheet, twin := tmp_path / f"twin-{name}", key=sheet.harmony.key.transposed(2), paper="letter")
    assert (tmp_path / name).read_bytes() == twin.read_bytes()


def test_the_engraver_starts_again_after_it_dies():
    with pytest.raises(EngineError, match="Your work is kept"):
        apart(os.kill, apart(os.getpid), signal.SIGTERM)
    assert apart(abs, -1) == 1
