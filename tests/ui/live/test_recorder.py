from dataclasses import replace

import numpy as np

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.reports import Played


def test_an_overdub_is_a_new_song_with_one_more_part_and_its_raw_song(composer):
    player, original = composer.window.player, composer.piece
    composer.menu("Play", "Recording and Capture", "Overdub")
    composer.menu("Play", "Recording and Capture", "Count in")
    player.seek(start := int(original.song.bar_lines[2]))
    composer.press("R")
    composer.wait_until(lambda: player.position > start)
    player.press(Message(0, 0x90, 90, 99))
    composer.press("R")
    composer.wait_until(lambda: composer.piece.played)
    *backing, played = composer.piece.song.parts
    assert tuple(backing) == original.song.parts and composer.document.project.piece(original.id) == original
    assert played.notes.pitch.tolist() == [90] and played.notes.onset[0] >= start
    composer.menu("Play", "Recording and Capture", "As it was played")
    assert composer.piece.song.parts[-1].notes == composer.piece.played.parts[-1].notes


def test_an_overdub_keeps_what_was_typed_and_the_melody_even_when_written_down_again(composer):
    player = composer.window.player
    composer.menu("Song", "Chords")
    composer.type("F#m B7")
    composer.click(composer.part_button(1, "mute"))
    composer.wait_for_models()
    original = composer.piece
    player.prefer(overdub=True, count_in=False)
    composer.press("R")
    composer.wait_until(lambda: player.position > 0)
    player.press(Message(0, 0x90, 90, 99))
    composer.press("R")
    composer.wait_until(lambda: composer.piece.played)
    composer.menu("Play", "Recording and Capture", "As it was played")
    composer.wait_for_models()
    copy = composer.piece
    assert copy.sheet.harmony.chords[0].chord.root == 6 and copy.id != original.id
    assert replace(copy.sheet, song=original.song) == original.sheet
    assert (copy.mix, copy.corrected) == (original.mix, original.corrected)


def test_a_capture_is_written_down_again_at_double_the_tempo_in_one_undo_step(composer):
    composer.press("Shift+R")
    composer.wait_until(lambda: "play a few notes" in composer.message)
    for beat, pitch in enumerate((60, 64, 67, 64, 65, 62, 60)):
        for late, velocity in ((0, 90), (0.6, 0)):
            composer.window.player.recorder.receive(Played(0.7 * beat + late, None, Message(0, 0x90, pitch, velocity)))
    composer.press("Shift+R")
    composer.wait_until(lambda: composer.piece.played)
    first = composer.piece.song
    composer.menu("Play", "Recording and Capture", "At double")
    composer.wait_until(lambda: composer.piece.song.bpm > 1.9 * first.bpm)
    assert np.array_equal(np.diff(composer.piece.song.pitched_notes.onset), 2 * np.diff(first.pitched_notes.onset))
    composer.press("Ctrl+Z")
    assert composer.piece.song == first
