from melograft.engine.melody.features.lines import is_single_line, top_line
from melograft.engine.music.notes import Note, Notes
from tests.engine.melody.band import PAD, QUARTER, TUNE


def test_a_spread_chord_gives_its_top_note_only():
    spread = Notes([Note(0, 400, 60), Note(12, 400, 67), Note(25, 400, 64), Note(480, 400, 62)])
    assert top_line(spread, QUARTER).pitch.tolist() == [67, 62]


def test_a_grace_note_is_kept():
    assert top_line(Notes([Note(0, 30, 62), Note(30, 400, 60)]), QUARTER).pitch.tolist() == [62, 60]


def test_legato_is_a_single_line_but_chords_and_ringing_notes_are_not():
    assert is_single_line(TUNE.replaced(duration=TUNE.duration + 100), QUARTER)
    assert not is_single_line(TUNE.replaced(duration=4 * QUARTER), QUARTER)
    assert not is_single_line(PAD.notes, QUARTER)
