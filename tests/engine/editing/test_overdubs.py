from dataclasses import replace

from melograft.engine.editing import corrections, notes, timing
from melograft.engine.editing.document import ids_of
from melograft.engine.editing.overdubs import overdubbed, with_overdub_rewritten
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Detection
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Part
from tests.engine.editing.pieces import BAR, BEAT, little_piece, little_take


def with_line(piece, *onsets):
    line = Notes([Note(onset, BEAT, 84) for onset in onsets]).numbered(piece.song.next_id)
    return replace(piece.song, parts=(*piece.song.parts, Part("Keys", line)))


def dubbed(piece, *onsets):
    return overdubbed(piece, 9, with_line(piece, *onsets), with_line(piece, *(onset + 7 for onset in onsets)))


def test_the_copy_keeps_every_correction_and_grows_with_the_new_line():
    piece = corrections.with_chords(little_piece(), 0, BAR, (Chord(6),))
    piece = corrections.with_phrase(corrections.with_key(piece, Key(2)), range(0, 4), "C")
    piece = corrections.with_melody(piece, 1, ids_of(piece.song.parts[1].notes))
    copy = dubbed(replace(piece, lead_in=1), 0, 7 * BAR)
    assert copy.sheet.tune == piece.song.parts[1].notes and copy.sheet.harmony.chords == piece.sheet.harmony.chords
    assert (copy.sheet.harmony.key, str(copy.sheet.form), copy.lead_in) == (Key(2), "C4 A'4", 1)
    assert (copy.corrected, copy.pending) == (piece.corrected, piece.pending)


def test_over_a_take_it_is_a_song_and_is_not_silenced_by_a_solo():
    copy = dubbed(replace(little_take(), mix=Mix((Strip(solo=True),))), 0)
    assert not copy.lineage and [copy.mix.audible(part) for part in range(3)] == [True, False, True]


def test_over_a_song_with_no_tune_the_melody_is_looked_for_again():
    piece = little_piece()
    assert Detection.MELODY not in dubbed(piece, 0).pending
    assert Detection.MELODY in dubbed(replace(piece, sheet=replace(piece.sheet, melody=Melody())), 0).pending


def test_written_down_again_it_follows_the_piece_and_leaves_edits_to_other_parts():
    piece = notes.erased(dubbed(little_piece(), BAR, 2 * BAR), [0])
    piece = timing.with_bar_one_at(replace(piece, sheet=piece.sheet.transposed(2)), BEAT)
    piece = corrections.with_melody(piece, 2, ids_of(piece.song.parts[2].notes))
    again = with_overdub_rewritten(piece, piece.played)
    assert again.song.parts[:2] == piece.song.parts[:2] and again.sheet.harmony == piece.sheet.harmony
    assert again.sheet.tune == piece.sheet.tune.shifted(7)
