import subprocess
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAccessible, QAction, QColor
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton, QWidget

from melograft.engine.music.harmony import Key
from melograft.engine.music.project import Excerpt
from melograft.ui.panels.attention import AttentionDialog
from melograft.ui.theme import THEMES


def test_the_windows_process_never_imports_torch():
    script = "import sys, melograft.ui.window; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_window_fits_a_small_screen_and_names_its_controls(window):
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 660
    assert window.daw_handle.isVisible()
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            assert QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name), widget


def test_no_two_commands_share_a_key_and_the_list_has_them(composer):
    keys = [key.toString() for action in composer.window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    composer.press("?")
    (dialog,) = (each for each in QApplication.topLevelWidgets() if each.windowTitle() == "Keyboard shortcuts")
    assert {"Space", "Shift+R", "Q", "G", "L", "[", "\\", "Ctrl+L"} <= {
        each.text() for each in dialog.findChildren(QLabel)
    }


def test_the_theme_repaints_the_roll_and_is_remembered(composer, launch):
    composer.menu("View", "Light Theme")
    assert composer.editor.ruler.grab().toImage().pixelColor(2, 2) == QColor(THEMES["Light"].panel)
    assert launch().window.viewing.themes["Light"].isChecked()


def test_mute_and_solo_decide_what_is_heard_and_can_be_undone(composer):
    def heard():
        return [bool(len(part.notes)) for part in composer.window.files.mixed().song.parts[:3]]

    composer.click(composer.part_button(1, "mute"))
    assert heard() == [True, False, True]
    composer.click(composer.part_button(2, "solo"))
    assert heard() == [False, False, True]
    composer.press("Ctrl+Z", "Ctrl+Z")
    assert heard() == [True, True, True]


def test_a_dead_model_process_is_restarted_and_the_work_is_kept(composer, models, examples):
    composer.select_bars(1, 2)
    composer.press("L")
    composer.drop_files(examples["Greensleeves"])
    models.process.kill()
    composer.wait_until(lambda: "model process stopped" in composer.message)
    composer.wait_for_models()
    ode, greensleeves = composer.document.project.songs
    assert ode.locks.bars == {0, 1} and len(greensleeves.sheet.tune) and not greensleeves.pending


def test_generation_can_be_cancelled_and_asked_for_again(composer, models):
    composer.click(composer.card(composer.window.forms, "Period"))
    composer.press("G")
    composer.click(composer.window.brief.generate)
    composer.wait_until(lambda: not models.busy)
    assert not composer.takes
    composer.press("G")
    composer.wait_for_models()
    assert len({take.lineage.batch for take in composer.takes}) == 1


def test_undoing_a_graft_goes_back_to_the_song_and_keeps_the_takes(composer):
    song = composer.piece
    composer.press("Ctrl+G")
    composer.pick("Period")
    composer.wait_for_models()
    takes = composer.takes
    assert composer.piece is takes[0]
    composer.press("Ctrl+Z")
    assert (composer.piece, composer.takes, composer.document.undo_steps) == (song, takes, [])


def test_a_chorus_is_named_in_its_lane_and_can_be_called_a_bridge(launch, examples):
    composer = launch(examples["Jingle Bells"])
    lane = composer.editor.phrases
    place = composer.bar(lane, 22)
    assert lane.tip_at(composer.piece, QPointF(place[1])).startswith("Chorus (")
    composer.click(place)
    before = lane.grab().toImage()
    composer.right_click(place, "This Phrase Is", "Bridge")
    assert [phrase.role for phrase in composer.piece.sheet.form.phrases][1:] == ["verse", "verse", "bridge", "bridge"]
    assert lane.grab().toImage() != before
    composer.press("Ctrl+Z")
    assert composer.piece.sheet.form.phrases[-1].role == "chorus"


def test_a_phrase_lands_on_the_selected_bars_of_another_song(launch, examples):
    composer = launch(examples["Jingle Bells"], examples["Ode to Joy"])
    bells, ode = composer.document.project.songs
    chorus = bells.sheet.form.phrases[-1]
    composer.carry(composer.bar(composer.editor.phrases, chorus.first_bar + 1), composer.song("Ode to Joy"))
    composer.wait_for_models()
    assert composer.document.project.reference == Excerpt(bells.id, chorus.span)
    assert composer.piece.song.bar_count == composer.piece.lead_in + chorus.bars

    composer.click(composer.song("Ode to Joy"))
    composer.select_bars(9, 12)
    previews, landing = [], composer.editor.landing
    over = composer.bar(composer.editor.roll, 10)
    composer.carry(
        composer.song("Jingle Bells"), over, lambda: previews.append(landing.isVisible() and landing.content)
    )
    composer.wait_for_models()
    assert previews == [Excerpt(ode.id, range(8, 12))] and not landing.isVisible()
    lineage = composer.piece.lineage
    assert "bars 9–12" in lineage.recipe and 8 in [origin.bar for origin in lineage.origins]


def test_a_take_is_renamed_and_used_as_new_content(composer):
    composer.double_click(composer.card(composer.window.forms, "Period"))
    composer.wait_for_models()
    take = composer.piece
    composer.double_click(composer.card(composer.window.takes, take.title))
    composer.type("Keeper")
    composer.press("U")
    song = composer.document.project.songs[-1]
    assert (song.title, song.song.parts) == ("Ode to Joy - Keeper", take.song.parts)
    assert composer.document.project.content == Excerpt(song.id)


def test_the_same_tune_gets_new_chords_and_goes_into_the_minor(composer):
    before = composer.piece.sheet
    composer.click(composer.window.brief.methods["reharmonise"])
    composer.press("G")
    composer.wait_for_models()
    assert composer.piece.sheet.tune == before.tune and composer.piece.sheet.harmony.chords != before.harmony.chords
    composer.choose(composer.window.brief.key, "D minor")
    composer.press("G")
    composer.wait_for_models()
    after = composer.piece.sheet
    assert after.harmony.key == Key(2, True) and after.tune.onset.tolist() == before.tune.onset.tolist()
    assert 5 in after.tune.pitch % 12 and 6 not in after.tune.pitch % 12


def test_the_attention_of_each_head_is_shown(composer):
    composer.menu("View", "Attention")
    composer.wait_for_models()
    matrices, bars = composer.window.findChild(AttentionDialog).matrices, composer.piece.song.bar_count
    assert len(matrices) > 1 and all(matrix.isVisible() and matrix.weights.shape == (bars, bars) for matrix in matrices)


def test_an_answer_goes_to_the_song_it_was_asked_about_though_a_take_arrives(composer):
    song = composer.piece
    composer.click(composer.card(composer.window.forms, "Period"))
    composer.window.generating.generate.trigger()
    composer.press("F2")
    composer.wait_for_models()
    composer.type("Joy")
    assert (composer.document.project.piece(song.id).title, composer.piece.title) == ("Joy", "Take 1")


def test_generating_gives_the_keyboard_back_to_the_roll(window, qtbot):
    field = next(field for field in window.findChildren(QLineEdit) if "A3-D5" in field.placeholderText())
    field.setFocus()
    assert window.focusWidget() is field
    button = next(button for button in window.findChildren(QPushButton) if button.text().startswith("Generate"))
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    assert window.focusWidget() is window.editor.roll


def test_a_warning_leaves_after_the_next_success(composer, tmp_path):
    (tmp_path / "words.mid").write_text("not MIDI")
    composer.click(composer.card(composer.window.forms, "Period"))
    for success in ("Ctrl+Up", "G"):
        composer.drop_files(tmp_path / "words.mid")
        composer.select_bars(1, 2)
        assert "words.mid" in composer.message
        composer.press(success)
        assert "words.mid" not in composer.message


@pytest.mark.parametrize("key", ["Del", "Backspace"])
def test_either_delete_key_removes_the_card_in_focus_and_no_notes(launch, examples, key):
    composer = launch(examples["Ode to Joy"], examples["Greensleeves"])
    composer.select_bars(1, 2)
    composer.window.songs.setFocus()
    composer.press(key)
    assert [song.title for song in composer.document.project.songs] == ["Greensleeves"]
