"""From the keyboard to the DAW, through the real window, models, synth and ports."""

import random
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication

from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.project import read_project
from tests.audio import holds
from tests.stage import Peer, jack_server, keystrokes, left_down, listening, on_linux
from tests.ui.live.test_daw import export_over
from tests.ui.test_journeys import generate, sung

pytestmark = [pytest.mark.journey, pytest.mark.live, on_linux]
# Beat, length and pitch: two eighths that lead into two bars.
HOOK = [(-1, 0.5, 67), (-0.5, 0.5, 69), (0, 1, 72), (1, 0.5, 76), (1.5, 0.5, 74), (2, 2, 72), (4, 1, 69), (5, 1, 71)]
HOOK += [(6, 2, 72)]


@pytest.fixture
def jack():
    random.seed(0)  # the window draws its takes' seeds from here
    with jack_server():
        yield


def dragged_out(composer):
    """The file that the handle offers. `test_daw` has the same drag with a real pointer."""
    handle, offered = composer.window.daw_handle, []
    with mock.patch.object(QDrag, "exec", lambda drag, *_: offered.extend(drag.mimeData().urls())):
        composer.drag((handle, handle.rect().center()), (handle, handle.rect().center() + QPoint(0, 60)))
    return Path(offered[0].toLocalFile())


def test_two_bars_that_were_never_recorded_become_a_chorus_in_the_daw(jack, launch, examples):
    composer = launch(examples["Jingle Bells"])
    window, player = composer.window, composer.window.player
    uneven = np.random.default_rng(1).normal(0, 0.012, len(HOOK))
    composer.wait_until(lambda: player.devices.open_inputs or composer.message)
    assert player.devices.audio_output, composer.message
    with Peer("keyboard") as keyboard:
        composer.wait_until(lambda: keyboard.out_port in player.devices.open_inputs)
        with listening(1) as audio:
            keyboard.play(keystrokes([(0, 0.5, 81)]))
        assert not QApplication.activeModalWidget() and not composer.message
        assert any(holds(audio[0], 81, start, start + 0.25) for start in (0, 0.25, 0.5, 0.75))
        composer.qtbot.wait(3000)  # a pause parts the idea from the noodling
        notes = [
            ((beat + 1.1) * 0.58 + slip, beats * 0.52, key)
            for (beat, beats, key), slip in zip(HOOK, uneven, strict=True)
        ]
        keyboard.play(keystrokes(notes))
    composer.press("Shift+R")
    composer.wait_until(lambda: composer.piece.played)
    composer.wait_for_models()
    assert composer.piece.sheet.tune.pitch.tolist() == [pitch for _, _, pitch in HOOK]

    composer.type("100", window.transport.tempo)
    first, second = list(composer.piece.sheet.tune)[:2]
    composer.click(composer.note(first))
    composer.click(composer.note(second), Qt.KeyboardModifier.ShiftModifier)
    composer.menu("Song", "Mark as the Pickup")
    composer.press("Esc")
    composer.wait_for_models()
    clip = composer.piece
    assert clip.song.bpm == 100 and clip.sheet.tune.onset[2] == clip.song.bar_lines[1]

    takes = generate(composer, lambda: composer.carry(composer.song("Jingle Bells"), composer.song(clip.title)))
    composer.click(window.transport.widgetForAction(window.transport.loop))
    composer.press("Space")
    assert len(takes) == 4
    hook = np.array(sung(clip, 2, 3, 3))
    for take in takes:
        composer.wait_until(lambda take=take: player.song is take.song and player.playing)
        opening = next(phrase for phrase in take.sheet.form.phrases if phrase.sung).first_bar + 1
        assert np.array_equal(np.array(sung(take, opening, opening + 1, 3))[:, ::2], hook[:, ::2])
        last = list(take.sheet.tune)[-1]
        assert last.pitch % 12 in take.sheet.harmony.key.scale[:5:2] and last.duration >= take.song.ticks_per_quarter
        composer.press("]")

    shown, path = composer.piece, dragged_out(composer)
    assert path.name.endswith(f"{shown.sheet.harmony.key} - 100 bpm.mid") and player.playing
    assert [note[:4] for note in read_midi(path).parts[0].notes] == [note[:4] for note in shown.sheet.tune]


def test_a_song_is_handed_over_as_it_was_played_and_is_there_after_a_crash(jack, launch, examples, tmp_path):
    mine, reference = (Path(shutil.copy(examples[title], tmp_path)) for title in ("Ode to Joy", "Oh Susanna"))
    original = mine.read_bytes()
    composer = launch(mine, reference)
    window, player = composer.window, composer.window.player
    generate(composer, lambda: composer.carry(composer.song("Oh Susanna"), composer.song("Ode to Joy")))
    composer.type("400", window.transport.tempo)
    muted = composer.piece.song.parts[-1]
    composer.click(composer.part_button(len(composer.piece.song.parts) - 1, "mute"))
    chorus = [phrase for phrase in composer.piece.sheet.form.phrases if phrase.sung][-1]
    composer.select_bars(chorus.span.start + 1, chorus.span.stop)
    clip = read_midi(dragged_out(composer))
    assert clip.bar_count == chorus.bars

    with Peer("daw") as daw:
        composer.wait_until(lambda: daw.in_port in player.devices.midi_outputs)
        composer.menu("Devices", daw.in_port)
        composer.wait_until(lambda: player.devices.midi_output_open)
        composer.press("Ctrl+L", "Space")
        expected = sorted((note.onset, part.channel, note.pitch) for part in clip.parts for note in part.notes)

        def struck():
            return [(status & 15, data[0]) for status, *data in daw.received if status >> 4 == 9]

        composer.wait_until(lambda: len(struck()) > len(expected))
        composer.press("Return")
        composer.wait_until(lambda: not left_down(daw.received))
        assert struck()[: len(expected)] == [note[1:] for note in expected]
        composer.menu("Devices", "The built-in sound")

    composer.press("L")
    composer.export(tmp_path / "whole.mid")
    whole, take = read_midi(tmp_path / "whole.mid"), composer.piece
    assert [part.name for part in whole.parts[:2]] == ["Melody", "Chords"] and len(whole.parts) > 2
    audible = [part for part in take.song.parts if part is not muted]
    assert [[note[:4] for note in part.notes] for part in whole.parts] == [[n[:4] for n in p.notes] for p in audible]
    assert (take.ticks_of(chorus.span)[0], chorus.label) in whole.markers

    # What a dead laptop leaves is the last autosave, which no window owns.
    composer.wait_for_models()
    autosave, takes = window.files.storage.autosave.own.path, composer.takes
    composer.wait_until(lambda: autosave.exists() and read_project(autosave).takes == takes)
    shutil.copy(autosave, autosave.with_stem("left-behind"))
    reference.rename(tmp_path / "moved.mid")
    composer = launch()
    assert composer.takes == takes and composer.piece.locks.bars == set(chorus.span)
    export_over(composer, mine)
    assert "you opened" in composer.message and mine.read_bytes() == original
