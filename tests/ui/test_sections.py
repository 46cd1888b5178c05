"""Writing a song in the window: from a blank page, section by section."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from melograft.engine.files.midi_in import read_midi
from melograft.engine.live.ports.midi_messages import NOTE_OFF, NOTE_ON, Message
from melograft.engine.music.harmony import Key
from melograft.engine.music.project import Project
from melograft.engine.music.sections import section_names
from tests.engine.editing.pieces import BAR, BEAT, TUNE, little_piece, pitches, song_piece


def names(composer):
    return section_names(composer.piece.sheet.form)


def form(composer):
    return str(composer.piece.sheet.form)


@pytest.fixture
def writer(composer):
    """With two small songs, of which the one with words is shown."""
    other = little_piece(2)
    composer.document.reset(Project((song_piece(), replace(other, sheet=other.sheet.transposed(5)))).showing(1))
    composer.view.frame(0, 12 * BAR)
    return composer


@pytest.mark.journey
def test_a_song_is_written_from_a_blank_page(composer, tmp_path):
    editor = composer.editor
    composer.press("Ctrl+N")
    composer.choose(composer.window.header.metre, "3/4")
    composer.choose(composer.window.header.key, "G major")
    assert (form(composer), composer.piece.song.end) == ("A8", 24 * BEAT)
    for beat, pitch in enumerate((67, 69, 71, 74, 72, 71)):
        composer.double_click(composer.spot(beat * BEAT + 60, pitch))
    composer.wait_for_models()
    assert composer.piece.sheet.harmony.proposed and composer.piece.sheet.harmony.chords
    # Tests have no sound device, and the news of that comes whenever the sound process has started.
    assert all(line.startswith(("There is no sound", "MIDI keyboards")) for line in composer.message.splitlines())
    composer.press("Esc", "C")
    composer.type("G C D G")
    composer.double_click(composer.bar(editor.phrases, 4))
    composer.type("verse")
    composer.click((editor.phrases, editor.phrases.plus_box(composer.piece).center().toPoint()))
    composer.press("Shift+F2")
    composer.type("Chorus")
    composer.double_click(composer.spot(24 * BEAT + 60, 74))
    composer.click(composer.bar(editor.phrases, 12))
    composer.press("Ctrl+D", "Ctrl+Up", "Ctrl+Up")
    composer.double_click(composer.spot(27 * BEAT + 60, 71))
    assert pitches(composer.piece)[6:] == (74, 71, 76, 73)
    assert [span.key for span in composer.piece.sheet.harmony.keys] == [Key(7), Key(9)]
    composer.export(path := tmp_path / "song.mid")
    composer.wait_until(path.exists)
    assert [text for _, text in read_midi(path).markers] == names(composer) == ["Verse", "Chorus", "Chorus"]


def test_a_tune_that_is_played_into_a_blank_song_is_its_melody(composer):
    player = composer.window.player
    composer.press("Ctrl+N", "R")
    song = composer.piece
    for tick, kind in ((BEAT, NOTE_ON), (2 * BEAT, NOTE_OFF)):
        composer.wait_until(lambda tick=tick: player.position >= tick)
        player.press(Message(0, kind, 67, 90))
    composer.press("Return")
    composer.wait_until(lambda: not player.recorder.active)
    assert (composer.piece.id, pitches(composer.piece), len(composer.piece.song.parts)) == (song.id, (67,), 1)


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ("Del", "A2 A'2"),
        ("Ctrl+D", "A2 B2 B2 A'2"),
        ("Right", "A2 A'2 B2"),
        ("Left", "i1 B2 A2 A'2"),
        ("Shift+Right", "A2 B3 A'2"),
        ("Shift+Left", "A2 B1 A'2"),
        ("X", "A2 B1 C1 A'2"),
        ("J", "A2 B4"),
        ("N", "A2 B2 C8 A'2"),
        ("Ctrl+I", "A4 B2 A'2"),
        ("Ctrl+Del", "A2 A'2"),
    ],
)
def test_each_key_is_one_undo_step(writer, keys, wanted):
    before = writer.piece
    writer.press("Alt+Right", "Alt+Right", keys)
    assert form(writer) == wanted
    writer.press("Ctrl+Z")
    assert writer.piece == before and not writer.document.undo_steps


def test_a_loop_ends_when_its_bars_are_gone(writer):
    writer.select_bars(5, 6)
    writer.press("Ctrl+L", "Del")
    assert form(writer) == "A2 B2" and writer.editor.ruler.loop is None


def test_a_section_is_dragged_along_the_lane_and_stretched(writer):
    lane = writer.editor.phrases
    writer.drag(writer.bar(lane, 3), writer.bar(lane, 6, 0.9))
    assert (form(writer), writer.document.selection.bars, writer.takes) == ("A2 A'2 B2", range(4, 6), [])
    writer.drag(writer.bar(lane, 3, 0), writer.bar(lane, 5, 0), Qt.KeyboardModifier.ShiftModifier)
    writer.drag(writer.bar(lane, 9, 0), writer.bar(lane, 8, 0))
    assert form(writer) == "A4 A'2 B1" and len(writer.document.undo_steps) == 3


def test_a_section_of_another_song_is_pasted_or_dropped_in_key_with_its_chords(writer):
    writer.click(writer.song("Little"))
    writer.click(writer.bar(writer.editor.phrases, 3))
    writer.press("Ctrl+C")
    writer.click(writer.song("Whole"))
    writer.press("Alt+Right", "Ctrl+V")
    pasted = writer.piece
    assert form(writer) == "A2 C2 B2 A'2" and pitches(pasted)[2:6] == TUNE[4:8]
    assert [span.chord.root for span in pasted.sheet.harmony.chords[2:4]] == [0, 7]
    writer.press("Ctrl+Z")
    songs = writer.window.songs
    block = songs.viewport(), songs.form_box(songs.card_box(1)).center().toPoint()
    writer.carry(block, writer.bar(writer.editor.phrases, 3, 0.1))
    assert writer.piece.song == pasted.song


def test_a_take_for_a_section_is_heard_in_place_and_kept(composer):
    song = composer.piece
    bars = song.sheet.form.phrases[1].span
    composer.window.brief.freedom.setValue(90)
    composer.click(composer.bar(composer.editor.phrases, bars.start + 2))
    composer.press("Ctrl+L", "Shift+G")
    composer.wait_for_models()
    composer.press("S", "]")
    take = composer.piece
    assert composer.document.selection.bars == bars and composer.editor.ruler.loop == song.ticks_of(bars)
    composer.press("K")
    assert composer.piece.id == song.id and len(composer.takes) == 1
    for kept, heard in zip(composer.piece.song.parts, take.song.parts, strict=True):
        assert kept.notes.replaced(id=0) == heard.notes.replaced(id=0) and kept.controls == heard.controls
    assert pitches(composer.piece) != pitches(song)


def test_a_form_dropped_on_a_section_reshapes_only_that(composer):
    song = composer.piece
    first, second, *rest = song.sheet.form.phrases
    composer.carry(composer.card(composer.window.forms, "AABA"), composer.bar(composer.editor.phrases, second.span[1]))
    composer.wait_for_models()
    take = composer.piece
    composer.press("K")
    phrases = composer.piece.sheet.form.phrases
    assert [phrase.bars for phrase in phrases] == [first.bars, 8, 8, 8, 8, *(phrase.bars for phrase in rest)]
    assert composer.piece.id == song.id and pitches(composer.piece) == pitches(take)
    assert pitches(take)[:8] + pitches(take)[-8:] == pitches(song)[:8] + pitches(song)[-8:]


def test_takes_stay_with_their_song_and_a_run_is_discarded(launch, examples):
    composer = launch(examples["Ode to Joy"], examples["Amazing Grace"])
    strip = composer.window.takes
    composer.press("G")
    composer.wait_for_models()
    first = strip.pieces
    composer.click(composer.song("Amazing Grace"))
    assert first and strip.pieces == []
    composer.press("G")
    composer.wait_for_models()
    assert composer.piece.full_title == "Amazing Grace - Take 1"
    composer.menu("Takes", "Discard This Run")
    assert (composer.piece.title, composer.takes) == ("Amazing Grace", first)


def test_folded_panels_and_lanes_are_remembered(launch, examples):
    composer = launch(examples["Ode to Joy"])
    small = composer.editor.roll.size()
    composer.press("H")
    composer.menu("View", "Show", "Echoes")
    composer = launch(examples["Ode to Joy"])
    roll = composer.editor.roll
    assert roll.width() > small.width() + 400 and roll.height() > small.height() + 120
    assert not composer.editor.echoes.isVisible()


def test_the_counter_shows_bar_beat_and_time(writer):
    writer.click(writer.bar(writer.editor.ruler, 2, 0.5))
    writer.wait_until(lambda: writer.window.transport.counter.text().split() == ["2.3", "0:03"])
