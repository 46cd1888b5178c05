"""On a machine with no sound device and no MIDI system, where all else must work."""

import multiprocessing
from contextlib import closing

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.preferences import Preferences, read_preferences
from melograft.ui.live.player import Player
from melograft.ui.live.transport import TransportBar
from melograft.ui.live.typing_keys import native_code
from tests.engine.live.tunes import line, song
from tests.stage import PATIENCE_MS, on_linux

LONG = song(line(*[60] * 400), bpm=240)


@pytest.fixture
def player(qapp):
    with closing(Player()) as player:
        yield player


@pytest.fixture
def bar(player, qtbot, until):
    window = QMainWindow()
    qtbot.addWidget(window)
    window.addToolBar(bar := TransportBar(player, window))
    window.addActions(list(filter(None, bar.menu_actions)))
    window.show()
    window.activateWindow()
    until(window.isActiveWindow)
    yield bar
    bar.typing_keys.set_on(False)


def type_keys(bar, *keys):
    for key in keys:
        QTest.keySequence(bar.window().windowHandle(), key)


def play_keys(bar, *letters):
    """QTest's keys have no place on a keyboard. `test_typing_keys` has real ones."""
    for letter in letters:
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            code = native_code(letter)
            QApplication.sendEvent(bar, QKeyEvent(kind, ord(letter), Qt.KeyboardModifier.NoModifier, code, code, 0))


@on_linux
def test_no_device_is_one_message_and_the_playhead_moves_stops_and_ends(player, until):
    problems = []
    player.problem.connect(problems.append)
    player.load(LONG)
    player.play(960)
    until(lambda: player.position > 1200)
    assert len(problems) == 1 and "no audio output" in problems[0] and "no MIDI system" in problems[0]
    player.pause()
    assert player.position > 1200
    player.stop()
    assert player.position == 960
    player.stop()
    assert player.position == 0
    player.play(399 * 480)
    until(lambda: not player.playing)
    assert player.position == 399 * 480


def test_the_playhead_stays_in_the_loop_and_keeps_its_beat_in_a_song_of_another_resolution(player, until):
    places = []
    player.load(LONG)
    player.set_loop((1920, 2400))
    player.set_looping(True)
    player.play(1920)
    player.load(song(line(*[60] * 8, resolution=960), bpm=240, resolution=960))
    player.moved.connect(places.append)
    until(lambda: any(later < earlier for earlier, later in zip(places, places[1:], strict=False)))
    assert min(places) >= 3840 and max(places) <= 4800


def test_if_the_sound_process_dies_the_recording_is_kept_and_sound_comes_back(qapp, qtbot, until):
    others, drawn, problems = set(multiprocessing.active_children()), [], []
    with closing(Player()) as player:
        player.recorder.notes_changed.connect(drawn.append)
        player.prefer(count_in=False)
        player.record()
        player.press(Message(0, 0x90, 65, 90))
        until(lambda: drawn and len(drawn[-1]))
        (process,) = set(multiprocessing.active_children()) - others
        player.problem.connect(problems.append)
        with qtbot.waitSignal(player.recorder.recorded, timeout=PATIENCE_MS) as recorded:
            process.kill()
        assert "started again" in problems[0] and recorded.args[0].song.pitched_notes.pitch.tolist() == [65]
        player.load(LONG)
        player.play(0)
        until(lambda: player.position > 0)


def test_the_computer_keyboard_records_only_in_its_own_mode(bar, player, qtbot, until):
    player.prefer(count_in=False, clip_bpm=400)
    type_keys(bar, "R")
    play_keys(bar, "A")
    type_keys(bar, "Ctrl+K")
    assert bar.record.isChecked() and "C4" in bar.keys.iconText()
    for keys in (["D"], ["X", "C", "W"]):
        position = player.position
        until(lambda position=position: player.position > position + 480)
        play_keys(bar, *keys)
    with qtbot.waitSignal(player.recorder.recorded, timeout=PATIENCE_MS) as recorded:
        type_keys(bar, "Return")
    clip = recorded.args[0]
    assert [(note.pitch, note.velocity) for note in clip.song.pitched_notes] == [(64, 100), (73, 80)]
    assert clip.song.bpm == 400 and not bar.record.isChecked()


def test_tempo_is_typed_halved_and_doubled_but_listening_speed_leaves_it(bar, player):
    chosen = []
    bar.tempo_chosen.connect(chosen.append)
    player.load(LONG)
    bar.speed.setCurrentIndex(0)
    assert bar.tempo.value() == 240 and not chosen
    bar.tempo.setFocus()
    bar.tempo.selectAll()
    QTest.keyClicks(bar.tempo, "96")
    QTest.keyClick(bar.tempo, Qt.Key.Key_Return)
    player.load(song(line(60), bpm=96))
    bar.halve.trigger()
    player.load(song(line(60), bpm=48))
    bar.double.trigger()
    assert chosen == [96, 48, 96]


def test_a_choice_in_a_menu_is_kept_for_the_next_run(bar):
    bar.recording_menu.refill()
    next(action for action in bar.recording_menu.actions() if action.text().startswith("Overdub")).trigger()
    assert read_preferences() == Preferences(overdub=True)
