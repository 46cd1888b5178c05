"""Moving, copying and cutting a song's sections, on a song whose every note is written down."""

from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.editing import sections
from melograft.engine.errors import InvalidInput
from melograft.engine.files.export import exported_song
from melograft.engine.music.controls import CONTROLLER, SUSTAIN, VOLUME
from melograft.engine.music.form import Echo, Relation, Role
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.sections import section_names
from melograft.engine.music.song import Text
from melograft.engine.music.time import Metre, MetreChange
from melograft.engine.music.typed import parse_form
from melograft.engine.music.typed.orders import parse_order
from tests.engine.editing.pieces import BAR, BEAT, CHORUS, ENDING, VERSE, little_take, pitches, song_piece


def names(piece):
    return section_names(piece.sheet.form)


def words(piece):
    sung = set(piece.sheet.tune.onset.tolist())
    assert all(tick in sung for tick, _ in piece.song.lyrics)
    return " ".join(text for _, text in piece.song.lyrics)


def roots(piece):
    chords = (piece.sheet.harmony.chord_at(tick) for tick in piece.song.bar_lines[:-1])
    return [chord and chord.root for chord in chords]


def test_a_moved_section_takes_everything_in_its_bars_along():
    piece = sections.moved(song_piece(), CHORUS, 6)
    assert names(piece) == ["Verse", "Verse", "Chorus"]
    assert words(piece) == "one two three four and hold on"
    assert pitches(piece) == (60, 62, 64, 65, 71, 72, 74) and piece.sheet.tune.onset[4] == 4 * BAR - BEAT
    assert roots(piece) == [0, 7, 9, 0, 5, 2]
    assert piece.song.parts[1].notes.pitch.tolist() == [48, 48, 53] and len(piece.song.parts[2].notes) == 6
    assert [tuple(change) for change in piece.song.timeline.tempos] == [(0, 100), (4 * BAR, 140)]
    assert piece.locks.bars == {4} and piece.sheet.tune.with_ids(piece.locks.notes).pitch.tolist() == [74]
    assert Echo(2, 0, Relation.VARIATION, True) in piece.sheet.form.echoes
    assert Text(5 * BAR, "Lights") in piece.song.markers


def test_a_pickup_at_the_start_gets_a_lead_in_bar_for_as_long_as_it_is_there():
    song = song_piece()
    piece = sections.moved(song, CHORUS, 0)
    assert (piece.lead_in, piece.song.bar_count, piece.song.markers[0]) == (1, 7, (0, "Lead-in"))
    assert piece.sheet.tune.onset[0] == BAR - BEAT and words(piece).startswith("and hold on one")
    back = sections.moved(piece, range(1, 3), 5)
    assert (back.lead_in, back.sheet.tune, back.sheet.harmony) == (0, song.sheet.tune, song.sheet.harmony)


def test_a_duplicate_brings_its_own_pickup_words_and_locks():
    piece = sections.duplicated(song_piece(), CHORUS, 4)
    assert words(piece) == "one two and hold on and hold on three four"
    assert names(piece)[1:3] == ["Chorus", "Chorus"] and piece.locks.bars == {2, 4} and len(piece.locks.notes) == 2
    assert piece.sheet.form.phrases[2].pickup_ticks == BEAT


def test_a_deleted_section_leaves_no_backing_and_no_pickup():
    piece = sections.deleted(song_piece(), CHORUS)
    assert (words(piece), roots(piece)) == ("one two three four", [0, 7, 9, 0])
    assert piece.song.parts[1].notes.pitch.tolist() == [48, 48] and not piece.locks.bars | piece.locks.notes


def test_a_pickup_gives_way_to_a_tune_that_is_still_going():
    song = song_piece()
    flute = song.song.parts[0]
    late = Notes.joined([flute.notes, Notes([Note(6 * BAR - BEAT, BEAT, 67, id=99)])])
    song = song.with_song(replace(song.song, parts=(replace(flute, notes=late), *song.song.parts[1:])))
    melody = replace(song.sheet.melody, note_ids=song.sheet.melody.note_ids | {99})
    piece = sections.moved(replace(song, sheet=replace(song.sheet, melody=melody)), CHORUS, 6)
    assert pitches(piece)[-3:] == (67, 72, 74) and words(piece).endswith("four hold on")


def test_empty_bars_are_silent_with_the_pedal_up_and_a_held_note_is_struck_again():
    piece = sections.with_empty_bars(song_piece(), 3, 2)
    pad = piece.song.parts[1]
    assert [(n.onset, n.duration) for n in pad.notes if n.pitch == 53] == [(2 * BAR, BAR), (5 * BAR, BAR)]
    assert str(piece.sheet.form) == "A2 B4 A'2" and roots(piece)[2:6] == [5, None, None, 2]

    def setting(number, tick):
        return [c.second for c in pad.controls if c[1:3] == (CONTROLLER, number) and c.tick <= tick][-1]

    assert [setting(SUSTAIN, bar * BAR) for bar in (2, 3, 5)] == [127, 0, 127] and setting(VOLUME, 5 * BAR) == 110


def test_a_lengthened_section_has_more_of_its_band_and_no_more_tune():
    song = song_piece()
    piece = sections.resized(song, song.sheet.form.phrases[0], 4)
    assert str(piece.sheet.form) == "A4 B2 A'2" and roots(piece)[:5] == [0, 7, 7, 7, 5]
    assert pitches(piece) == pitches(song) and piece.sheet.tune.onset[2] == 4 * BAR - BEAT
    assert sections.resized(piece, piece.sheet.form.phrases[0], 2).sheet.tune == song.sheet.tune


def test_each_bar_keeps_its_metre_and_a_short_bar_stays_short():
    song = song_piece()
    metres = (MetreChange(0, Metre()), MetreChange(2 * BAR, Metre(3, 4)), MetreChange(4 * BAR, Metre()))
    song = song.with_song(replace(song.song, timeline=replace(song.song.timeline, metres=metres)))
    song = replace(song, sheet=replace(song.sheet, form=parse_form("A2 B3 C2")))
    assert (np.diff(sections.moved(song, range(2, 5), 7).song.bar_lines) // BEAT).tolist() == [4, 4, 4, 4, 3, 3, 2]


def test_splitting_and_joining_move_no_note():
    song = song_piece()
    halves = sections.split(song, 3)
    assert str(halves.sheet.form) == "A2 B1 C1 A'2" and names(halves)[1:3] == ["Chorus", "Chorus"]
    assert sections.joined(halves, range(2, 3)).sheet == song.sheet
    for refused in (lambda: sections.split(song, 2), lambda: sections.joined(song, ENDING)):
        with pytest.raises(InvalidInput):
            refused()


def test_a_new_section_has_a_letter_of_its_own():
    assert str(sections.with_new_section(song_piece(), 4, 8).sheet.form) == "A2 B2 C8 A'2"
    assert str(sections.with_new_section(song_piece(), 0, 4).sheet.form) == "C4 A2 B2 A'2"


def test_the_last_bar_cannot_be_deleted():
    with pytest.raises(InvalidInput, match="at least one bar"):
        sections.deleted(song_piece(), range(6))


def test_a_takes_bars_still_say_where_they_came_from():
    take = little_take()
    assert sections.moved(take, ENDING, 0).lineage.origins == take.lineage.origins[4:] + take.lineage.origins[:4]


@pytest.mark.parametrize(
    ("typed", "wanted", "role"),
    [("bridge", "Bridge", Role.BRIDGE), ("Refrain", "Refrain", Role.CHORUS), ("Loud bit", "Loud bit", Role.VERSE)],
)
def test_exported_markers_are_the_names_in_the_lane(typed, wanted, role):
    piece = sections.named(sections.named(song_piece(), VERSE, "Old name"), VERSE, typed)
    assert names(piece)[0] == wanted and piece.sheet.form.phrases[0].role == role
    markers = [(tick // BAR, text) for tick, text in exported_song(piece.sheet).markers]
    assert markers == [(0, wanted), (2, "Chorus"), (3, "Lights"), (4, names(piece)[2])]


def test_a_typed_form_keeps_its_names_and_counts_its_verses():
    form = parse_form("intro verse verse refrain verse coda")
    assert section_names(form) == ["Intro", "Verse 1", "Verse 2", "Refrain", "Verse 3", "Coda"]


@pytest.mark.parametrize(
    ("typed", "firsts"),
    [
        ("A B A B B", [4, 12, 20, 28, 28]),
        ("ABAB", [4, 12, 20, 28]),
        ("i a bx2", None),
        ("Intro, Verse 2, chorus x2 | verse", [0, 20, 12, 28, 4]),
        ("chorus 2, i", [28, 0]),
        ("", None),
        ("A bridge", None),
        ("verse 3", None),
        ("A x999", None),
    ],
)
def test_an_order_names_sections_in_turn(typed, firsts):
    form = parse_form("intro verse chorus verse chorus")
    if firsts:
        assert [bars.start for bars in parse_order(typed, form)] == firsts
    else:
        with pytest.raises(InvalidInput):
            parse_order(typed, form)
