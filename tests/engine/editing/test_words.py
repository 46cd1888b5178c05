from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from melograft.engine.analysis.sheet import analyse
from melograft.engine.editing import keeping, links, sections
from melograft.engine.editing import notes as edits
from melograft.engine.editing.words import with_words, without_words
from melograft.engine.files.midi_in import read_midi
from melograft.engine.generation.vary import vary
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Project
from melograft.engine.music.take import Brief
from melograft.engine.words.lines import NO_NOTE, Words
from tests.engine.editing.pieces import BAR, BEAT, little_piece, little_take
from tests.engine.words.sung import beats_of, typed


@pytest.fixture
def piece():
    """A note every two beats, with ids from 0."""
    return with_words(little_piece(), range(6), "a b c d\ne f g h\ni j k l")


def nudged(piece, ids, beats):
    return edits.reshaped(piece, ids, partial(edits.moved, ticks=beats * BEAT, semitones=0))


def test_a_syllable_follows_its_note_even_over_another(piece):
    for note, step in (0, 1), (3, -1):
        after = piece
        for _ in range(3):
            after = nudged(after, {note}, step)
        assert dict(beats_of(after.sheet)) == dict(beats_of(piece.sheet)) | {"abcd"[note]: 3}


def test_the_band_moves_no_words(piece):
    assert nudged(piece, {12}, 1).song.lyrics == piece.song.lyrics


def test_an_erased_notes_syllable_waits_for_a_new_note(piece):
    erased = edits.erased(piece, {1})
    assert beats_of(erased.sheet)[:3] == [("a", 0), ("b", None), ("c", 4)]
    drawn = edits.added(erased, 0, Notes([Note(2 * BEAT + 240, 240, 65, id=99)]))
    assert beats_of(drawn.sheet)[1] == ("b", 2.5)


def test_cut_notes_take_their_words_and_a_pasted_tune_takes_the_words_that_are_there(piece):
    clipping = edits.copied(piece, {0, 1}, range(1), BEAT)
    cut = edits.erased(without_words(piece, {0, 1}), {0, 1})
    assert beats_of(cut.sheet)[0] == ("c", 4)
    back = edits.pasted(cut, 0, clipping, edits.placed(clipping, cut.song, BEAT), ())
    assert beats_of(back.sheet)[:3] == [("a", 1), ("b", 3), ("c", 4)]
    over = edits.pasted(piece, 0, clipping, edits.placed(clipping, piece.song, 2 * BAR + BEAT), {4, 5})
    assert beats_of(over.sheet)[4:7] == [("e", 9), ("f", 11), ("g", 12)]


def test_each_verse_keeps_its_own_words_over_a_linked_tune(piece):
    piece = with_words(sections.duplicated(piece, range(2), 2), range(2, 4), "w x y z")
    beats = dict(beats_of(links.mirrored(piece, nudged(piece, {1}, 1)).sheet))
    assert [beats[syllable] for syllable in "abcdwxyz"] == [0, 3, 4, 6, 8, 11, 12, 14]


def test_a_take_that_is_kept_takes_up_the_songs_words(piece):
    take = edits.added(edits.erased(piece, {1}), 0, Notes([Note(3 * BEAT, BEAT, 65, id=99)]))
    take = replace(take, id=2, lineage=replace(little_take().lineage, bars=range(1), replaces=range(1)))
    kept = keeping.with_take_kept(Project((piece, take)), take).piece(1)
    assert beats_of(kept.sheet)[:3] == [("a", 0), ("b", 3), ("c", 4)]


def test_words_go_with_their_section(piece):
    assert "".join(text for text, _ in beats_of(sections.moved(piece, range(2), 4).sheet)) == "efghabcdijkl"


@pytest.mark.parametrize("only", [None, range(4, 6)])
def test_a_variation_sings_the_same_words_on_its_own_notes(examples, only):
    sheet = analyse(read_midi(examples["Ode to Joy"]))
    sheet = typed(sheet, " ".join(f"w{index}" for index in range(len(sheet.tune))))
    before = Words(sheet)
    for take in vary(sheet, replace(Brief(), freedom=0.8, humanise=only is None), count=2, only=only):
        words = Words(take.sheet)
        sung = words.places != NO_NOTE
        assert take.sheet.tune != sheet.tune
        assert [each[1:] for each in words.syllables] == [each[1:] for each in before.syllables]
        assert (words.ticks[sung] == words.notes.onset[words.places[sung]]).all()
        assert sung.sum() >= 0.85 * min(len(sung), len(words.notes))
        if only:
            outside = ~np.isin(sheet.song.bar_at(before.ticks), only)
            assert (words.ticks[outside] == before.ticks[outside]).all()
