from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.editing import corrections, locks, notes, reading, timing
from melograft.engine.editing.document import Selection
from melograft.engine.errors import InvalidInput
from melograft.engine.files.project_checks import check_project
from melograft.engine.music.form import Echo, Form, Phrase, Relation, Role
from melograft.engine.music.harmony import Chord, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Detection, Piece, Project
from melograft.engine.music.take import Locks
from melograft.engine.music.time import Metre
from tests.engine.editing.pieces import BAR, BEAT, TUNE, C, G, little_piece, pitches

PIECE = little_piece()


def test_untouched_notes_keep_their_ticks_and_velocities():
    edited = notes.reshaped(PIECE, {3}, lambda held: notes.moved(held, 7, -2))
    assert set(edited.song.pitched_notes) ^ set(PIECE.song.pitched_notes) == {
        Note(2880, BEAT, 67, 83, 3),
        Note(2887, BEAT, 65, 83, 3),
    }


def test_a_block_of_notes_keeps_its_shape_at_the_edges():
    moved = notes.moved(PIECE.sheet.tune[1:3], -10 * BAR, 100)
    assert [(note.onset, note.pitch) for note in moved] == [(0, 125), (2 * BEAT, 127)]


def test_quantising_to_triplets_gives_triplets():
    loose = Notes([Note(onset, 150, 60) for onset in (5, 170, 310)])
    assert [note[:2] for note in notes.quantised(loose, PIECE.song, BEAT // 3)] == [(0, 160), (160, 160), (320, 160)]


def test_a_note_past_the_end_lengthens_the_last_phrase_and_the_key():
    longer = notes.added(PIECE, 0, Notes([Note(7 * BAR, BEAT, 65, 90, 99)]))
    assert (str(longer.sheet.form), longer.sheet.harmony.keys[-1].end) == ("A2 B2 A'4", 8 * BAR)
    assert pitches(longer) == (*TUNE, 65)


def test_a_note_in_another_part_is_not_melody():
    assert pitches(notes.added(PIECE, 1, Notes([Note(0, BEAT, 50, 90, 99)]))) == TUNE


def test_a_clipping_keeps_its_beats_in_a_song_of_another_resolution():
    finer = replace(PIECE.song, timeline=replace(PIECE.song.timeline, ticks_per_quarter=960))
    pasted = notes.placed(notes.copied(PIECE, {2, 3}, None, 120), finer, 0)
    assert [note[:2] for note in pasted] == [(0, 960), (1920, 960)]


def test_an_edit_passes_on_to_a_repeat_which_keeps_its_own_ending():
    edited = notes.reshaped(PIECE, {1}, lambda held: notes.moved(held, 0, 3))
    assert pitches(notes.passed_on(edited, range(1))) == (60, 65, *TUNE[2:8], 60, 65, 64, 60)


def test_nothing_passes_on_into_locked_bars():
    with pytest.raises(InvalidInput, match="nothing to pass on to"):
        notes.passed_on(replace(PIECE, locks=Locks(bars=frozenset({4}))), range(1))


def test_some_bars_of_the_melody_move_to_another_part():
    corrected = corrections.with_melody(PIECE, 1, frozenset(range(12, 18)), range(2, 4))
    assert pitches(corrected) == (*TUNE[:4], 48, 43, *TUNE[8:])
    assert corrected.sheet.melody.part == 0 and Detection.PHRASES in corrected.pending


def test_a_key_for_some_bars_is_a_key_change_and_moves_no_note():
    corrected = corrections.with_key(PIECE, Key(7), range(2, 4))
    assert [span.key for span in corrected.sheet.harmony.keys] == [Key(), Key(7), Key()]
    assert corrected.song.parts == PIECE.song.parts
    assert corrections.with_key(corrected, Key()).sheet.harmony.keys == PIECE.sheet.harmony.keys


def test_typed_chords_share_their_span_and_join_like_neighbours():
    chords = corrections.with_chords(PIECE, BAR, 2 * BAR, (C, Chord(5))).sheet.harmony.chords
    assert chords[:2] == ((0, BAR + 2 * BEAT, C), (BAR + 2 * BEAT, 2 * BAR, Chord(5)))


def test_a_chord_change_moves_either_way():
    earlier, later = (corrections.with_chord_change_moved(PIECE, BAR, BAR + by).sheet.harmony for by in (-BEAT, BEAT))
    assert (earlier.chord_at(BAR - 1), later.chord_at(BAR + 1)) == (G, C)


def test_a_boundary_leaves_each_phrase_a_bar():
    assert str(corrections.with_boundary(PIECE, 1, 6).sheet.form) == "A3 B1 A'2"


def test_a_role_goes_to_the_whole_letter_and_outlasts_relettering():
    def roles(piece):
        return [phrase.role for phrase in piece.sheet.form.phrases]

    named = corrections.with_role(corrections.with_role(PIECE, range(5, 6), Role.VERSE), range(2, 4), Role.CHORUS)
    assert roles(named) == ["verse", "chorus", "verse"]
    assert roles(corrections.with_phrase(named, range(4, 6), "C")) == ["verse", "chorus", "verse"]
    assert roles(corrections.with_phrase(named, range(4, 6), "B'")) == ["verse", "chorus", "chorus"]
    assert roles(corrections.with_phrase(named, range(4, 6), "x")) == ["verse", "chorus", None]


def test_making_a_phrase_splits_and_joins_others():
    assert str(corrections.with_phrase(PIECE, range(1, 5), "C").sheet.form) == "A1 C4 A'1"


@pytest.mark.parametrize("text", ["", "AB", "1", "<b>", "É"])
def test_a_label_that_is_no_letter_is_refused(text):
    with pytest.raises(InvalidInput):
        corrections.phrase_label(text)


def test_corrections_outlive_a_new_reading():
    piece = corrections.with_key(corrections.with_boundary(PIECE, 1, 3), Key(9, True))
    piece = corrections.with_echoes(piece, range(4, 5), None, Relation.NEW).outdated(
        *set(Detection) - {Detection.MELODY}
    )
    echoes = (Echo(4, 0, Relation.REPEAT), Echo(5, 1, Relation.VARIATION))
    found = replace(PIECE.sheet, form=Form((Phrase(0, 6, "A"),), echoes))
    read = reading.with_detected(piece, piece, found)
    assert (str(read.sheet.form), read.sheet.harmony.keys) == ("A3 B1 A'2", (KeySpan(0, 6 * BAR, Key(9, True)),))
    assert read.sheet.form.echoes == (Echo(4, 4, Relation.NEW, True), echoes[1]) and not read.pending


def test_a_reading_of_notes_that_have_since_changed_is_dropped():
    asked = Piece.unread(1, PIECE.song)
    edited = notes.erased(asked, {0})
    assert reading.with_detected(edited, asked, PIECE.sheet) is edited


def test_a_pickup_ends_on_the_bar_line_of_bar_one():
    piece = timing.with_pickup(PIECE, {0})
    assert piece.sheet.tune.onset[:2].tolist() == [BAR - 2 * BEAT, BAR]
    assert piece.bar_number(1) == 1 and piece.sheet.harmony.chord_at(BAR - 1) == C


def test_a_lock_toggles_and_reads_as_runs_of_bars():
    selection = Selection(bars=range(3))
    locked = locks.toggled(locks.toggled(PIECE, selection, "bars"), Selection(), "rhythm")
    assert locks.summary(locked) == "bars 1–3; the rhythm of every bar"
    assert not locks.toggled(locked, selection, "bars").locks.bars


def test_regenerating_one_note_locks_all_else():
    assert locks.around(PIECE, Selection(frozenset({2}))) == Locks(frozenset({3}))


def _bars(piece, n, m):
    first, last = sorted((n % piece.song.bar_count, m % piece.song.bar_count))
    return range(first, last + 1)


EDITS = [
    lambda piece, n, m: notes.reshaped(piece, {n % 18}, lambda held: notes.moved(held, 2 * m - 9999, n % 200 - 100)),
    lambda piece, n, m: notes.reshaped(piece, {n % 18}, lambda held: notes.trimmed(held, m - 9999, 120)),
    lambda piece, n, m: notes.erased(piece, range(n % 18, m % 19)),
    lambda piece, n, m: notes.added(piece, n % 2, Notes([Note(m, 1 + n, 60, 90, piece.song.next_id)])),
    lambda piece, n, m: notes.passed_on(piece, _bars(piece, n, m)),
    lambda piece, n, m: corrections.with_phrase(piece, _bars(piece, n, m), "ABx"[n % 3]),
    lambda piece, n, m: corrections.with_key(piece, Key(n % 12), _bars(piece, n, m)),
    lambda piece, n, m: corrections.with_progression(piece, _bars(piece, n, m), ((C, None), (G,))),
    lambda piece, n, m: corrections.with_echoes(piece, _bars(piece, n, m), n % 3, Relation.REPEAT),
    lambda piece, n, m: corrections.with_notes_sung(piece, range(n % 18, m % 19)),
    lambda piece, n, m: timing.with_bar_one_at(piece, n),
    lambda piece, n, m: timing.with_metre(piece, Metre(2 + n % 6, 4 << m % 2)),
]


@given(st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 19999), st.integers(0, 19999)), max_size=12))
def test_any_run_of_edits_leaves_a_piece_that_can_be_saved_and_opened(steps):
    piece = PIECE
    for edit, n, m in steps:
        try:
            piece = edit(piece, n, m)
        except InvalidInput:
            continue
        check_project(Project((piece,)))
        keys, ids = piece.sheet.harmony.keys, piece.song.pitched_notes.id.tolist()
        assert [0, *(span.end for span in keys)] == [*(span.start for span in keys), piece.song.bar_lines[-1]]
        assert len(set(ids)) == len(ids) and piece.sheet.melody.note_ids <= set(ids)
