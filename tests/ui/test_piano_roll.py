import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from melograft.engine.music.harmony import Chord
from melograft.ui.piano_roll import painting
from melograft.ui.theme import colours
from tests.ui.driving import LEFT, NO_KEYS


@pytest.fixture
def composer(composer):
    """Zoomed in on the first four bars."""
    composer.select_bars(1, 4)
    composer.press("F", "Esc")
    return composer


def tune(composer):
    return list(composer.piece.sheet.tune)


def beat(composer):
    return composer.piece.song.ticks_per_quarter


def test_a_drag_moves_a_note_sounds_it_and_is_one_undo_step(composer):
    before, sounded = tune(composer), []
    composer.view.audition_wanted.connect(lambda pitch, _: sounded.append(pitch))
    note = before[2]
    composer.drag(composer.note(note), composer.spot(note.onset + note.duration / 2 + beat(composer), note.pitch + 2))
    assert set(tune(composer)) - set(before) == {note._replace(onset=note.onset + beat(composer), pitch=note.pitch + 2)}
    assert (sounded[0], sounded[-1]) == (note.pitch, note.pitch + 2)
    composer.press("Ctrl+Z")
    assert tune(composer) == before and not composer.document.undo_steps


def test_a_click_selects_and_esc_abandons_a_drag(composer):
    before = tune(composer)
    composer.hold(composer.note(before[0]), composer.note(before[3]))
    composer.press("Esc")
    QTest.mouseRelease(composer.editor.roll, LEFT, NO_KEYS, composer.note(before[3])[1])
    assert composer.document.selection.notes == {before[0].id}
    assert tune(composer) == before and not composer.document.undo_steps


def test_notes_are_drawn_on_the_triplet_grid_then_resized_and_erased(composer):
    before, third = tune(composer), beat(composer) // 3
    pitch = max(note.pitch for note in before) + 2
    composer.choose(composer.window.header.grid, "1/8 triplet")
    composer.press("2")
    composer.drag(composer.spot(1.3 * third, pitch), composer.spot(3.6 * third, pitch))
    (drawn,) = set(tune(composer)) - set(before)
    assert drawn[:3] == (third, 3 * third, pitch)
    composer.drag(composer.spot(3.85 * third, pitch), composer.spot(5.85 * third, pitch))
    assert drawn._replace(duration=5 * third) in tune(composer)
    composer.press("3")
    composer.click(composer.note(drawn))
    assert tune(composer) == before


def test_the_keys_move_resize_quantise_and_delete_a_marquee_of_notes(composer):
    before, step = tune(composer), composer.view.step
    top = max(note.pitch for note in before) + 2
    composer.drag(composer.spot(before[1].onset + 20, top), composer.spot(1, min(note.pitch for note in before)))
    composer.press("Up", "Shift+Down", "Right", "Shift+Left")
    moved = [n._replace(onset=n.onset + step, duration=n.duration - step, pitch=n.pitch - 11) for n in before[:2]]
    assert tune(composer) == moved + before[2:]
    composer.choose(composer.window.header.grid, "1/4")
    composer.press("Q")
    assert [note.onset for note in tune(composer)[:2]] == [note.onset for note in before[:2]]
    composer.press("Del")
    assert tune(composer) == before[2:]


def test_copied_bars_replace_the_selected_bars_and_a_duplicate_follows_its_note(composer):
    def bar(number):
        start, end = composer.piece.ticks_of(range(number - 1, number))
        return [note[:4] for note in composer.piece.sheet.tune.starting_in(start, end).shifted(-start)]

    composer.select_bars(1, 1)
    composer.press("Ctrl+C")
    composer.select_bars(3, 3)
    assert bar(3) != bar(1)
    composer.press("Ctrl+V")
    assert bar(3) == bar(1)
    note = tune(composer)[1]
    composer.click(composer.note(note))
    composer.press("Ctrl+D")
    assert (note.onset + beat(composer), *note[1:4]) in [each[:4] for each in tune(composer)]


def test_a_stroke_in_the_velocity_lane_is_one_step(composer):
    before, lane = tune(composer), composer.editor.velocities
    start, end = (QPoint(round(composer.view.x(before[n].onset)), y) for n, y in ((1, 36), (3, 4)))
    composer.drag((lane, start), (lane, end))
    after = tune(composer)
    assert after[1].velocity < 30 < after[2].velocity < after[3].velocity
    assert (after[0], after[4:], len(composer.document.undo_steps)) == (before[0], before[4:], 1)


def test_ctrl_and_the_wheel_zoom_about_the_pointer(composer):
    view, point = composer.view, QPointF(400, 50)
    tick, scale = view.tick(400), view.scale
    keys, phase = Qt.KeyboardModifier.ControlModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(point, point, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(composer.editor.roll, wheel)
    assert view.scale > scale and view.tick(400) == tick


@pytest.mark.parametrize("most_drawn_singly", [0, 400])
def test_the_melody_is_lit_and_the_other_parts_are_ghosts(composer, monkeypatch, most_drawn_singly):
    monkeypatch.setattr(painting, "MOST_DRAWN_SINGLY", most_drawn_singly)
    composer.view.row = 4
    composer.view.scroll(0, composer.view.y(85))
    picture, piece = composer.editor.roll.grab().toImage(), composer.piece
    lowest = min(piece.song.pitched_notes[:12], key=lambda note: note.pitch)
    assert picture.pixelColor(composer.note(tune(composer)[0])[1]) == colours().of_phrase("A")
    player = next(index for index, part in enumerate(piece.song.parts) if lowest.id in part.notes.id)
    assert (
        picture.pixelColor(composer.spot(lowest.onset + 30, lowest.pitch)[1]).rgb() == colours().of_part(player).rgb()
    )


def test_a_chord_that_cannot_be_read_is_named_and_changes_nothing(composer):
    composer.double_click(composer.bar(composer.editor.chords, 1, 0.2))
    composer.type("Cq9")
    assert "'Cq9'" in composer.message and not composer.document.undo_steps


def test_corrections_need_no_mouse(composer):
    composer.press("Ctrl+B")
    composer.type("5-6")
    composer.menu("Song", "Chords")
    composer.type("Bm | G A")
    composer.menu("Song", "These Bars", "Are a Sequence")
    composer.type("2")
    composer.menu("Song", "Make One Phrase")
    composer.type("F")
    sheet, (start, end) = composer.piece.sheet, composer.piece.ticks_of(range(4, 6))
    assert (sheet.harmony.chord_at(start), sheet.harmony.chord_at(end - 1)) == (Chord(11, "min"), Chord(9))
    assert [(echo.bar, echo.source) for echo in sheet.form.echoes if echo.corrected] == [(4, 1), (5, 2)]
    assert "F2" in str(sheet.form).split()


def test_bar_one_starts_where_the_ruler_is_clicked(composer):
    before = tune(composer)
    composer.right_click(composer.bar(composer.editor.ruler, 1, 0.5), "Bar 1 Starts Here")
    assert composer.piece.lead_in == 1
    assert tune(composer) == [note._replace(onset=note.onset + 2 * beat(composer)) for note in before]


def test_a_song_is_counted_at_double_its_tempo_from_the_song_menu(composer):
    before, bpm = tune(composer), composer.piece.song.bpm
    composer.menu("Song", "Count at Double the Tempo")
    assert composer.piece.song.bpm == 2 * bpm
    assert tune(composer) == [note._replace(onset=2 * note.onset, duration=2 * note.duration) for note in before]
