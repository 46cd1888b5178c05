from dataclasses import replace

from melograft.engine.editing import notes
from melograft.engine.files.project_checks import check_kept_form
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.project import KeptForm
from melograft.engine.music.sliding import with_lead_in
from tests.engine.editing.pieces import BAR, BEAT, TUNE, little_piece, pitches

PIECE = little_piece()
# The second note of bars 2 and 4 leads into the next phrase.
LED = replace(PIECE.sheet, form=Form((Phrase(0, 2, "A"), Phrase(2, 2, "B", 2 * BEAT), Phrase(4, 2, "B", 2 * BEAT))))


def test_a_phrase_brings_its_own_pickup_and_leaves_the_next_ones():
    sheet = LED.excerpt(range(2, 4))
    assert (tuple(sheet.tune.pitch), str(sheet.form), sheet.song.lead_in) == (TUNE[3:7], "i1 B2", 1)
    check_kept_form(KeptForm("B", sheet.form, sheet))


def test_a_phrase_is_passed_on_with_its_pickup():
    assert pitches(notes.passed_on(replace(PIECE, sheet=LED), range(2, 4))) == (*TUNE[:7], *TUNE[3:7], TUNE[-1])


def test_a_lead_in_bar_moves_a_songs_notes_chords_and_echoes_alike():
    sheet = with_lead_in(PIECE.sheet)
    assert sheet.tune == PIECE.sheet.tune.shifted(BAR) and sheet.harmony.chords[0].start == BAR
    assert (sheet.form.echoes[0].bar, sheet.form.echoes[0].source) == (5, 1)
    check_kept_form(KeptForm("", sheet.form, sheet))
