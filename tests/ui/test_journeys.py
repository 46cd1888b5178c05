"""A composer's tasks from start to end, with the real models."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.song import Part
from melograft.engine.music.time import Metre
from melograft.ui.piano_roll.phrases import lit_phrases

pytestmark = pytest.mark.journey


def sung(piece, first, last, columns=4):
    """The tune of those bars, timed from the first of them."""
    start, end = piece.ticks_of(range(first - 1, last))
    return [note[:columns] for note in piece.sheet.tune.starting_in(start, end).shifted(-start)]


def generate(composer, act):
    count = len(composer.takes)
    act()
    composer.wait_for_models()
    assert composer.takes[count:], composer.message
    return composer.takes[count:]


def test_two_files_become_an_exported_take(launch, examples, tmp_path):
    composer = launch()
    composer.press("Ctrl+Alt+N")
    composer.answering(examples["Oh Susanna"])
    composer.press("Ctrl+O")
    composer.refocus()
    composer.wait_for_models()
    composer.drop_files(examples["Jingle Bells"])
    composer.wait_for_models()
    content, reference = composer.document.project.songs
    assert len(content.sheet.tune) and len(reference.sheet.tune)

    takes = generate(composer, lambda: composer.carry(composer.song("Jingle Bells"), composer.song("Oh Susanna")))
    assert len(takes) == 4 and composer.piece is takes[0]
    composer.click(composer.card(composer.window.takes, takes[1].title))
    take, player = takes[1], composer.window.player
    assert player.song is take.song
    assert take.song.bar_at(player.position) == take.song.bar_at(take.sheet.tune.onset[0])
    composer.press("Space")
    composer.wait_until(lambda: composer.view.playhead > take.first_sung_tick)
    composer.press("Return")

    composer.export(tmp_path / "take.mid")
    exported = read_midi(tmp_path / "take.mid")
    assert [part.name for part in exported.parts[:2]] == ["Melody", "Chords"]
    assert [note[:4] for note in exported.parts[0].notes] == [note[:4] for note in take.sheet.tune]
    assert (exported.bar_count, exported.metre) == (reference.song.bar_count, content.song.metre)


def test_a_song_is_studied_corrected_and_its_form_kept(launch, examples, tmp_path):
    # Fourteen tracks. In bars 10 to 13 a saxophone plays a line of its own, which the composer hears as the verse.
    plain = launch(examples["Auld Lang Syne"]).piece
    singer, song = plain.sheet.melody.part, plain.song
    verse = plain.sheet.tune.starting_in(*plain.ticks_of(range(9, 13))).transposed(-5)
    backing = [part for index, part in enumerate(song.parts) if index != singer] * 12
    parts = (song.parts[singer], Part("", verse, 65), *(replace(part, name="") for part in backing[:12]))
    write_midi(replace(song, parts=parts), tmp_path / "messy.mid")

    composer = launch()
    composer.press("Ctrl+Alt+N")
    composer.drop_files(tmp_path / "messy.mid")
    composer.wait_for_models()
    window, editor, melody = composer.window, composer.editor, composer.piece.sheet.melody
    assert window.parts.count() == 14 and melody.part == 0
    assert "runner-up" in window.parts.item(1).toolTip()

    composer.select_bars(10, 13)
    composer.click(composer.part_button(1, "melody"))
    composer.wait_for_models()
    saxophone = set(composer.piece.song.parts[1].notes)
    assert set(composer.piece.sheet.tune.starting_in(*plain.ticks_of(range(9, 12)))) <= saxophone
    assert sung(composer.piece, 1, 8) == sung(plain, 1, 8)

    composer.press("Esc")
    composer.choose(window.header.key, "D minor")
    for bar, chord in ((3, "gm7"), (6, "A/C#")):
        composer.double_click(composer.bar(editor.chords, bar, 0.25))
        composer.type(chord)
    for first, last, letter in ((2, 9, "A"), (10, composer.piece.song.bar_count, "A'")):
        composer.select_bars(first, last)
        composer.right_click(composer.bar(editor.ruler, first), "Make One Phrase")
        composer.type(letter)
    composer.drag(composer.bar(editor.phrases, 10, 0), composer.bar(editor.phrases, 11, 0.1))
    composer.click(composer.bar(editor.phrases, 4))
    lit = lit_phrases(composer.piece, composer.document.selection)
    assert [(phrase.label, phrase.first_bar + 1) for phrase in lit[-2:]] == [("A", 2), ("A'", 11)] and lit[-2].bars == 9
    composer.press("Esc")
    composer.right_click(composer.song("messy"), "Keep Its Form")
    corrected = composer.piece
    composer.save_as(tmp_path / "study")

    composer = launch(tmp_path / "study.melograft")
    harmony = composer.piece.sheet.harmony
    assert composer.piece == corrected and harmony.key == Key(2, True)
    typed = [harmony.chord_at(plain.ticks_of(range(bar, bar + 1))[0] + song.ticks_per_quarter) for bar in (2, 5)]
    assert typed == [Chord(7, "min7"), Chord(9, "maj", 4)]

    composer = launch(examples["Ode to Joy"])
    shelved = composer.card(composer.window.forms, "messy")
    take = generate(composer, lambda: composer.carry(shelved, composer.bar(composer.editor.roll, 2)))[0]
    assert [phrase.span for phrase in take.sheet.form.phrases] == [p.span for p in corrected.sheet.form.phrases]


def test_two_bars_are_fixed_for_a_singer(composer):
    composer.press("Ctrl+A", "Shift+Down")
    window, original = composer.window, composer.piece
    bars = original.song.bar_count
    composer.select_bars(1, 6)
    composer.press("L", "Esc")
    composer.click(window.brief.locks["rhythm"])
    composer.type("A3-D5", window.brief.pitch_range)

    def changes_at(key):
        QTest.keyClick(window.brief.freedom, key)
        takes = generate(composer, lambda: composer.press("G"))
        for take in takes:
            assert sung(take, 1, 6) == sung(original, 1, 6)
            assert sung(take, 1, bars, columns=2) == sung(original, 1, bars, columns=2)
            assert take.sheet.tune.pitch.min() >= 57 and take.sheet.tune.pitch.max() <= 74
        return np.mean([take.sheet.tune.pitch != original.sheet.tune.pitch for take in takes])

    assert changes_at(Qt.Key.Key_PageDown) < changes_at(Qt.Key.Key_End)

    composer.select_bars(7, 8)
    composer.press("Ctrl+L", "Space")
    start, end = original.ticks_of(range(6, 8))
    composer.wait_until(lambda: window.player.position > start)
    first, stops = composer.piece, []
    window.player.playing_changed.connect(stops.append)
    composer.press("[", "]")
    composer.click(composer.song("Ode to Joy"))
    with mock.patch.object(window.player, "seek") as seek:
        for expected in (first, composer.piece):
            composer.press("\\")
            assert composer.piece is expected and window.player.song is expected.song and composer.document.comparing
    assert window.player.playing and composer.editor.ruler.loop == (start, end) and not stops and not seek.called

    count = len(composer.takes)
    composer.type("C5-D5", window.brief.pitch_range)
    composer.press("G")
    composer.wait_for_models()
    assert len(composer.takes) == count and "range" in composer.message


def test_a_ballad_a_waltz_and_a_shuffle_keep_their_metres(launch, examples, tmp_path):
    straight = read_midi(examples["Oh Susanna"])
    beat = straight.ticks_per_quarter

    def swung(ticks):
        return ticks // beat * beat + np.rint(np.interp(ticks % beat, (0, beat / 2, beat), (0, 2 * beat / 3, beat)))

    def shuffled(notes):
        notes = notes[notes.onset % (beat // 2) == 0]
        return notes.replaced(onset=swung(notes.onset), duration=swung(notes.end) - swung(notes.onset))

    parts = tuple(replace(part, notes=shuffled(part.notes)) for part in straight.parts)
    write_midi(replace(straight, parts=parts), tmp_path / "Shuffle.mid")
    composer = launch(
        examples["Auld Lang Syne"], examples["Greensleeves"], examples["Amazing Grace"], tmp_path / "Shuffle.mid"
    )
    reference = composer.piece
    assert reference.song.metre == Metre(4, 4)

    for title, metre in (("Greensleeves", Metre(6, 8)), ("Amazing Grace", Metre(3, 4)), ("Shuffle", straight.metre)):
        composer.click(composer.song(title))
        card, roll = composer.song("Auld Lang Syne"), composer.bar(composer.editor.roll, 3)
        for take in generate(composer, lambda: composer.carry(card, roll)):  # noqa: B023
            tune = take.sheet.tune
            assert (take.song.metre, take.song.bar_count) == (metre, reference.song.bar_count)
            assert str(take.sheet.form) == str(reference.sheet.form)
            assert (tune.end[:-1] <= tune.onset[1:]).all()
    assert set((tune.onset % beat).tolist()) <= {0, beat // 3, 2 * beat // 3} and (tune.onset % beat).any()

    # Amazing Grace sets off with a pickup in bar 2, and holds the note of bar 9 into bar 10.
    composer.click(composer.song("Amazing Grace"))
    content = composer.piece
    composer.press("Ctrl+Shift+F")
    composer.type("A8 A8")
    take = generate(composer, lambda: composer.press("G"))[0]
    assert take.lead_in == 1
    assert sung(take, 1, 1, 3) == sung(take, 9, 9, 3)[-1:] == sung(content, 2, 2, 3)
    assert sung(take, 2, 7, 3) == sung(take, 10, 15, 3)

    composer.click(composer.song("Amazing Grace"))
    composer.select_bars(9, 12)
    period = composer.card(composer.window.forms, "Period")
    take = generate(composer, lambda: composer.carry(period, composer.bar(composer.editor.roll, 10)))[0]
    assert sung(take, 1, 2) == sung(content, 9, 10) and take.sheet.tune.end[0] > take.song.bar_lines[1]


def test_a_loop_becomes_a_whole_song_that_is_there_the_next_day(launch, examples, tmp_path):
    source = tmp_path / "loop.mid"
    ode = read_midi(examples["Ode to Joy"])
    write_midi(ode.between(0, int(ode.bar_lines[8])), source)
    composer = launch(source)
    window, loop = composer.window, composer.piece
    composer.press("Ctrl+Shift+F")
    composer.type("A8 A8 B8 A8")
    composer.choose(window.brief.chord_source, "The content's order")
    typed = composer.card(window.forms, "A8 A8 B8 A8")
    song = generate(composer, lambda: composer.carry(typed, composer.song("loop")))[0]
    assert str(song.sheet.form) == "A8 A8 B8 A8" and sung(song, 1, 7) == sung(song, 9, 15) != sung(song, 17, 23)
    assert all(part.notes.onset.max() >= song.song.bar_lines[24] for part in song.song.parts)
    assert len(song.song.parts) > 2
    chords = [[piece.sheet.harmony.chord_at(tick) for tick in piece.song.bar_lines[:-1]] for piece in (loop, song)]
    assert chords[1][16:23] == chords[0][:7]

    composer.click(composer.bar(composer.editor.phrases, 18))
    redone = generate(composer, lambda: composer.click(window.brief.regenerate))
    assert all(sung(take, 1, 16) + sung(take, 25, 32) == sung(song, 1, 16) + sung(song, 25, 32) for take in redone)
    assert any(sung(take, 17, 24) != sung(song, 17, 24) for take in redone)

    composer.press("S", "]")
    star = window.takes.star_box(window.takes.card_box(window.takes.currentRow()))
    composer.click((window.takes.viewport(), star.center().toPoint()))
    before = composer.piece
    composer.click(composer.note(next(iter(before.sheet.tune))))
    composer.press("Up")
    assert sung(composer.piece, 9, 32) == sung(before, 9, 32)
    composer.press("P")
    assert (
        sung(composer.piece, 1, 1) == sung(composer.piece, 9, 9) == sung(composer.piece, 25, 25) != sung(before, 1, 1)
    )

    composer.select_bars(1, 8)
    composer.press("L")
    composer.wait_for_models()
    composer.save_as(tmp_path / "song")
    saved = composer.document.project
    source.unlink()
    composer = launch(tmp_path / "song.melograft")
    assert composer.document.project == saved and composer.piece.locks.bars == set(range(8))
    assert sum(take.starred for take in composer.takes) == 2
    composer.click(composer.song("loop"))
    composer.click(composer.window.brief.methods["graft"])
    assert generate(composer, lambda: composer.press("G"))[0].song.bar_count == 32
