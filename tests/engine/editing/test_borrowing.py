"""Sections from another song, a section's own key, and linked repeats."""

from dataclasses import replace
from functools import partial

import pytest

from melograft.engine.editing import borrowing, chords, corrections, links, sections
from melograft.engine.editing import notes as edits
from melograft.engine.errors import InvalidInput
from melograft.engine.music.controls import BEND
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.take import Locks
from tests.engine.editing.pieces import BAR, BEAT, CHORUS, TUNE, little_piece, pitches, song_piece

LAST_CHORUS = range(6, 8)


def test_another_songs_section_arrives_in_key_and_tempo_with_its_band():
    other = song_piece(2)
    other = replace(other, sheet=other.sheet.transposed(3))
    piece = borrowing.with_bars_of(little_piece(), range(2, 2), other, CHORUS)
    assert pitches(piece) == (*TUNE[:4], 71, 72, 74, *TUNE[4:]) and str(piece.sheet.form) == "A2 C2 B2 A'2"
    assert piece.song.parts[0].notes == piece.sheet.tune and len(piece.song.timeline.tempos) == 1
    assert [span.key for span in piece.sheet.harmony.keys] == [Key()]
    assert [span.chord.root for span in piece.sheet.harmony.chords][1:5] == [7, 5, 2, 0]
    assert [(part.name, part.notes.pitch.tolist()) for part in piece.song.parts[2:]] == [
        ("Pad", [53]),
        ("Drums", [36, 36]),
    ]


def test_a_section_from_a_file_of_another_resolution_keeps_its_rhythm():
    host = little_piece()
    coarse = host.with_song(replace(host.song, timeline=replace(host.song.timeline, ticks_per_quarter=240)))
    coarse = replace(coarse, sheet=edits.covering(coarse.sheet, coarse.song))
    piece = borrowing.with_bars_of(coarse, range(12, 12), song_piece(2), CHORUS)
    assert (piece.sheet.tune.onset[-3:] / 240).tolist() == [47, 48, 52] and piece.song.bar_count == 14


def test_a_notes_own_bend_goes_with_each_copy_of_it():
    song = song_piece()
    flute, *others = song.song.parts
    bent = replace(flute, note_controls=NoteControls([(3, 30, BEND, 0, 70)]), mpe_range=48)
    piece = song.with_song(replace(song.song, parts=(bent, *others)))
    flute = borrowing.transposed(sections.duplicated(piece, CHORUS, 6), LAST_CHORUS, 2).song.parts[0]
    assert flute.notes.with_ids(flute.note_controls.table[:, 0]).pitch.tolist() == [72, 74]
    assert flute.note_controls.table[:, 1:].tolist() == [[30, BEND, 0, 70]] * 2


def test_a_section_goes_up_a_tone_with_its_pickup_and_band():
    song = song_piece()
    piece = borrowing.transposed(song, CHORUS, 2)
    assert pitches(piece) == (60, 62, 73, 74, 76, 64, 65) and piece.sheet.form == song.sheet.form
    assert [part.notes.pitch.tolist() for part in piece.song.parts[1:]] == [[48, 55, 48], [36] * 6]
    assert [span.key.tonic for span in piece.sheet.harmony.keys] == [0, 2, 0]
    assert piece.sheet.harmony.chord_at(2 * BAR) == Chord(7) and piece.song.lyrics == song.song.lyrics
    assert piece.sheet.tune.with_ids(piece.locks.notes).pitch.tolist() == [76] and piece.locks.bars == {2}
    assert borrowing.moved_to_key(piece, CHORUS, Key()).sheet.harmony == song.sheet.harmony


@pytest.fixture
def twice():
    """With a last chorus that is linked to the first, a tone up."""
    return borrowing.transposed(sections.duplicated(replace(song_piece(), locks=Locks()), CHORUS, 6), LAST_CHORUS, 2)


def raised(piece, index):
    note = {int(piece.sheet.tune.id[index])}
    return links.mirrored(piece, edits.reshaped(piece, note, lambda notes: notes.transposed(5)))


def test_an_edit_of_one_chorus_is_made_in_its_copy_in_that_ones_key(twice):
    assert pitches(raised(twice, 2))[2:] == (76, 72, 74, 64, 65, 78, 74, 76)
    assert pitches(raised(twice, 9))[2:] == (71, 72, 79, 64, 65, 73, 74, 81)
    bass = Notes([Note(3 * BAR, BEAT, 40, id=twice.song.next_id)])
    drawn = links.mirrored(twice, edits.added(twice, 1, bass))
    assert drawn.song.parts[1].notes.starting_in(7 * BAR, 8 * BAR).pitch.tolist() == [42]
    rechorded = links.mirrored(twice, corrections.with_chords(twice, 3 * BAR, 4 * BAR, (Chord(9, "min"), None)))
    assert [rechorded.sheet.harmony.chord_at(7 * BAR + tick) for tick in (0, 2 * BEAT)] == [Chord(11, "min"), None]


def test_a_repeats_own_band_plays_a_new_chord_and_gains_no_notes(twice):
    thirds = Notes([Note(2 * BAR, BAR, 69), Note(6 * BAR, BAR, 59)]).numbered(twice.song.next_id)  # an octave apart
    own = edits.added(twice, 1, thirds)
    minor = partial(corrections.with_chords, start=2 * BAR, end=3 * BAR, chords=(Chord(5, "min"),))
    pad = links.mirrored(own, chords.played(own, minor)).song.parts[1].notes
    assert pad.starting_in(6 * BAR, 7 * BAR).pitch.tolist() == [55, 58]
    lowered = edits.reshaped(own, {twice.song.next_id}, lambda notes: notes.transposed(-12))
    assert links.mirrored(own, lowered).song == lowered.song


def test_an_unlinked_chorus_or_a_locked_bar_keeps_its_notes(twice):
    apart = links.unlinked(twice, LAST_CHORUS)
    for piece in (apart, replace(twice, locks=Locks(bars=frozenset({7})))):
        assert pitches(raised(piece, 4))[4:] == (79, 64, 65, 73, 74, 76)
    assert pitches(raised(links.linked(apart, CHORUS), 4))[-1] == 81
    with pytest.raises(InvalidInput):
        links.linked(song_piece(), CHORUS)


def test_an_edit_of_both_choruses_is_not_made_twice(twice):
    after = edits.reshaped(twice, twice.sheet.melody.note_ids, lambda notes: notes.transposed(1))
    assert links.mirrored(twice, after) == after
