"""The real synth and real ports, with other processes as the keyboard and the DAW.

The machine may be busy, so these ask what was played and received, never how promptly.
"""

import multiprocessing
import os
import signal
import subprocess
from contextlib import closing
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from melograft.engine.live.ports.open_ports import OWN_PORT
from melograft.engine.live.preferences import Preferences, write_preferences
from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN
from melograft.ui.live.player import Player
from tests.audio import RATE, line_in
from tests.engine.live.tunes import OCARINA, line, part, song
from tests.stage import PATIENCE_MS, Peer, jack_connections, jack_server, keystrokes, left_down, listening, on_linux

pytestmark = [pytest.mark.live, on_linux]
DRONE = song(part((0, 400, 60), (0, 400, 67), controls=[(0, CONTROLLER, SUSTAIN, 127)]))


@pytest.fixture(scope="module")
def player_and_daw(qapp):
    with jack_server(), closing(Player()) as player, Peer("daw") as daw:
        yield player, daw


@pytest.fixture
def player(player_and_daw, until):
    player, _ = player_and_daw
    until(lambda: player.devices.audio_output == "jack")
    player.set_keys_program(OCARINA)
    yield player
    player.panic()
    player.set_looping(False)
    player.load(None)
    player.seek(0)
    player.prefer(**vars(Preferences()))
    until(lambda: not player.devices.midi_output_open)


@pytest.fixture
def keyboard(player, until):
    """Plugged in while the app is running."""
    with Peer("keyboard") as keyboard:
        until(lambda: keyboard.out_port in player.devices.open_inputs)
        yield keyboard
    until(lambda: keyboard.out_port not in player.devices.open_inputs)


@pytest.fixture
def daw(player_and_daw, player, until):
    """Gives what the DAW has received since the test began."""
    _, daw = player_and_daw
    player.prefer(midi_output=daw.in_port)
    until(lambda: player.devices.midi_output_open)
    before = len(daw.received)
    return lambda: daw.received[before:]


def struck(received):
    return [(status & 15, data[0]) for status, *data in received if status >> 4 == 9]


def falls_silent():
    with listening(1) as audio:
        pass
    return np.abs(audio[0][-RATE // 4 :]).max() < 1e-3


def test_captured_audio_holds_the_pitches_of_the_song(player, until):
    player.load(song(line(72, 76, 79, 74), bpm=180))
    with listening(3) as audio:
        player.play(0)
        until(lambda: not player.playing)
    assert line_in(audio[0]) == [72, 76, 79, 74]


def test_a_keyboard_sounds_once_plugged_in_with_its_pedal_and_bend(player, keyboard):
    pedal, bend_up = (0, [CONTROLLER, SUSTAIN, 127]), (0.6, [BEND, 127, 127])
    with listening(2) as audio:
        keyboard.play([pedal, *keystrokes([(0.05, 0.05, 72)]), bend_up])
    assert line_in(audio[0]) == [72, 74]


def test_unplugging_ends_the_held_note_and_keeps_the_recording(player, keyboard, until, qtbot):
    player.prefer(count_in=False, recording_click=False)
    player.record()
    until(lambda: player.position > 0)
    # JACK drops the last messages of a port that closes at once, so the held note must arrive first.
    with qtbot.waitSignal(
        player.recorder.notes_changed, timeout=PATIENCE_MS, check_params_cb=lambda notes: len(notes) == 2
    ):
        keyboard.play([*keystrokes([(0, 0.2, 60, 40)]), (0.4, [CONTROLLER, SUSTAIN, 127]), (0.5, [0x90, 67, 110])])
    keyboard.unplug()
    until(falls_silent)
    with qtbot.waitSignal(player.recorder.recorded, timeout=PATIENCE_MS) as recorded:
        player.stop()
    played = recorded.args[0].raw.parts[0]
    assert [(note.pitch, note.velocity) for note in played.notes] == [(60, 40), (67, 110)]
    assert [control[1:] for control in played.controls] == [(CONTROLLER, SUSTAIN, 127), (CONTROLLER, SUSTAIN, 0)]


def test_every_note_that_another_process_plays_is_drawn_and_recorded(player, keyboard, until, qtbot):
    pitches, drawn = [36 + index * 7 % 60 for index in range(200)], []
    player.recorder.notes_changed.connect(drawn.append)
    player.prefer(count_in=False)
    player.record()
    until(lambda: player.position > 0)
    keyboard.play(keystrokes([(index / 200, 0.02, pitch) for index, pitch in enumerate(pitches)]))
    until(lambda: len(drawn[-1]) == 200)
    with qtbot.waitSignal(player.recorder.recorded, timeout=PATIENCE_MS) as recorded:
        player.stop()
    assert sorted(recorded.args[0].raw.pitched_notes.pitch) == sorted(pitches)


def test_a_daw_receives_the_song_with_its_clock_while_the_synth_rests(player, daw, until):
    player.prefer(send_clock=True)
    player.load(song(line(72, 74, 76, 77), part((0, 4, 48), program=33), part((0.5, 1, 38), drums=True), bpm=300))
    with listening(1) as audio:
        player.play(0)
        until(lambda: (0xFC,) in daw())
    received = daw()
    assert struck(received) == [(0, 72), (1, 48), (9, 38), (0, 74), (0, 76), (0, 77)]
    assert {(0xC0, OCARINA), (0xC1, 33)} <= set(received)
    assert [message for message in received if message[0] >= 0xF0] == [(0xFA,), *[(0xF8,)] * 96, (0xFC,)]
    assert not left_down(received)
    assert not line_in(audio[0])


def test_a_daw_can_connect_to_our_own_port(player, player_and_daw, until):
    _, daw = player_and_daw
    player.prefer(midi_output=OWN_PORT)
    until(lambda: player.devices.midi_output_open)
    subprocess.run(["jack_connect", "Melograft:Melograft out", daw.in_port], check=True)
    player.load(song(line(101)))
    player.play(0)
    until(lambda: (0, 101) in struck(daw.received))


def test_a_take_is_swapped_in_without_stopping(player, daw, until):
    stops = []
    player.load(song(line(60, 60, 60, 60), bpm=400))
    player.set_looping(True)
    player.play(0)
    player.playing_changed.connect(stops.append)
    until(lambda: len(struck(daw())) > 4)
    player.load(song(line(62, 62, 62, 62, resolution=960), bpm=400, resolution=960))
    until(lambda: struck(daw()).count((0, 62)) > 4)
    assert not stops and struck(daw()) == sorted(struck(daw()))


@pytest.mark.parametrize(
    "interrupt",
    [
        Player.stop,
        Player.panic,
        lambda player: player.load(song(part((300, 1, 50)))),
        lambda p: p.prefer(midi_output=""),
    ],
    ids=["stop", "panic", "another song", "another device"],
)
def test_nothing_is_left_down_in_the_daw(player, daw, until, interrupt):
    player.load(DRONE)
    player.play(0)
    until(lambda: left_down(daw()) == {(0, 60), (0, 67), (0, "pedal")})
    interrupt(player)
    until(lambda: not left_down(daw()))


def test_the_synth_falls_silent_after_a_seek_past_the_notes_and_after_stop(player, until):
    player.load(song(part((0, 100, 72), (900, 1, 72), controls=[(0, CONTROLLER, SUSTAIN, 127)])))
    for leave in (lambda: player.seek(200 * 480), player.stop):
        player.play(0)
        until(lambda: player.position > 100)
        assert not falls_silent()
        leave()
        until(falls_silent)


def test_playback_follows_the_clock_of_the_port_that_started_it(player, keyboard, daw, until):
    player.prefer(follow_clock=True, send_clock=True)
    player.load(song(line(*range(60, 92)), bpm=60))
    until(lambda: player.position == 0 and daw() == [])
    pulses = [(0.1 + index / 96, [0xF8]) for index in range(24 * 8)]  # eight beats at 240 bpm, from beat 4
    with Peer("idle") as idle:
        until(lambda: idle.out_port in player.devices.open_inputs)
        idle.begin([(index / 200, [0xF8]) for index in range(400)])
        keyboard.play([(0, [0xF2, 16, 0]), (0.01, [0xFB]), *pulses, (2.1, [0xFC])])
    until(lambda: (0xFC,) in daw())
    pitches = [pitch for _, pitch in struck(daw())]
    assert pitches == list(range(64, 64 + len(pitches)))
    assert 5 <= len(pitches) <= 12  # its own tempo would give two or three, and both clocks over twenty
    until(lambda: not player.playing)


def test_our_own_notes_are_not_recorded_through_a_loopback_but_keys_on_the_same_input_are(player, daw, until, qtbot):
    with Peer("keyboard") as keyboard:
        player.prefer(overdub=True, count_in=False, ignored_inputs=frozenset({keyboard.out_port}))
        for source in ("Melograft:Melograft out", keyboard.out_port):
            subprocess.run(["jack_connect", source, "Melograft in:Melograft in"], check=True)
        player.load(song(line(*range(60, 68)), bpm=400))
        player.record()
        until(lambda: len(struck(daw())) == 8)
        with qtbot.waitSignal(
            player.recorder.notes_changed, timeout=PATIENCE_MS, check_params_cb=lambda notes: 90 in notes.pitch
        ):
            keyboard.play(keystrokes([(0, 0.1, 90)]))
    with qtbot.waitSignal(player.recorder.recorded, timeout=PATIENCE_MS) as recorded:
        player.stop()
    played = recorded.args[0].raw.parts[-1]
    assert played.notes.pitch.tolist() == [90] and not len(played.controls)


def test_a_file_that_is_no_soundfont_is_named_and_another_can_be_chosen(player, qtbot, until, tmp_path):
    (tmp_path / "junk.sf2").write_text("not a font")
    with qtbot.waitSignal(player.problem, timeout=PATIENCE_MS) as problem:
        player.prefer(soundfont=str(tmp_path / "junk.sf2"))
    assert "junk.sf2" in problem.args[0]
    until(lambda: not player.devices.audio_output)
    player.prefer(soundfont="")
    until(lambda: player.devices.audio_output)
    with listening(1) as audio:
        player.audition(81, program=OCARINA)
    assert line_in(audio[0]) == [81]


def test_quitting_leaves_nothing_down_in_the_daw(player, daw, until):
    write_preferences(replace(player.preferences, soundfont="none"))  # loading one would only take time
    with closing(Player()) as another:
        another.load(DRONE)
        until(lambda: another.devices.midi_output_open)
        another.play(0)
        until(lambda: len(left_down(daw())) == 3)
    until(lambda: not left_down(daw()))


def test_losing_the_audio_server_is_told_and_the_playhead_goes_on(qtbot, until):
    with jack_server() as server, closing(Player()) as player:
        player.load(DRONE)
        until(lambda: player.devices.audio_output and jack_connections("melograft:left"))
        player.play(0)
        with qtbot.waitSignal(player.problem, timeout=PATIENCE_MS) as problem:
            os.kill(server.pid, signal.SIGTERM)
        assert "no audio output works" in problem.args[0]
        position = player.position
        until(lambda: player.position > position + 240 and not player.devices.audio_output)


def test_a_sound_process_that_the_server_hangs_is_started_again(qtbot, until):
    others, problems = set(multiprocessing.active_children()), []
    with jack_server() as server, closing(Player()) as player:
        player.problem.connect(problems.append)
        server.send_signal(signal.SIGSTOP)
        with mock.patch("melograft.engine.live.process.HUNG_SECONDS", 2):
            until(lambda: set(multiprocessing.active_children()) - others)
        until(lambda: problems)
        server.send_signal(signal.SIGCONT)
        assert "started again" in problems[0]
        until(lambda: player.devices.audio_output == "jack")
