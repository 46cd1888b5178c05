"""A take for some bars goes into its song, and takes stay with their song."""

from dataclasses import replace

import pytest

from melograft.engine.editing import keeping, links, sections, takes
from melograft.engine.editing import notes as edits
from melograft.engine.editing.corrections import with_chords
from melograft.engine.editing.sketches import with_sketch
from melograft.engine.files.project import read_project, write_project
from melograft.engine.music.harmony import Chord
from melograft.engine.music.project import Excerpt, Lineage, Project
from melograft.engine.music.take import Locks
from tests.engine.editing.pieces import BAR, CHORUS, VERSE, little_piece, little_take, pitches, song_piece


def raised(piece, note):
    return edits.reshaped(piece, {note}, lambda notes: notes.transposed(5))


@pytest.fixture
def project():
    """A song with two linked choruses, and a take for the first with another last note and chord."""
    song = sections.duplicated(replace(song_piece(), locks=Locks()), CHORUS, 6)
    take = with_chords(raised(song, 4), 3 * BAR, 4 * BAR, (Chord(7),))
    lineage = Lineage(1, "Whole", "Written again", 9, 0, (), 1.0, CHORUS, CHORUS)
    return Project((song, replace(take, id=2, lineage=lineage))).showing(2)


def test_a_kept_take_reaches_linked_repeats_and_spares_later_edits(project):
    project = project.changed(1, lambda song: raised(song, 0))
    (song,) = keeping.with_take_kept(project, project.piece(2)).pieces
    assert pitches(song) == (65, 62, 71, 72, 79, 64, 65, 71, 72, 79)
    assert [song.sheet.harmony.chord_at(bar * BAR) for bar in (3, 7)] == [Chord(7)] * 2


def test_nothing_names_bars_by_number_once_they_are_rearranged(project):
    project = replace(project, content=Excerpt(1, CHORUS), reference=Excerpt(1, CHORUS))
    after = keeping.with_rearranged(project, sections.deleted(project.piece(1), VERSE))
    assert keeping.can_keep(project, project.piece(2)) and not keeping.can_keep(after, after.piece(2))
    assert after.content == Excerpt(1) and after.form_of(after.reference).phrases[-1].label == "B"


def test_a_takes_bars_and_a_blank_song_are_saved(project, tmp_path):
    project = with_sketch(project, 3)
    write_project(project, path := tmp_path / "song.melograft")
    assert read_project(path) == project


def test_only_choruses_with_the_same_tune_are_linked_in_a_new_take(project):
    same, other = (links.unlinked(piece, range(8)) for piece in project.pieces)
    assert [[x.first_bar for x in group] for group in links.groups(links.with_choruses_linked(same).sheet.form)] == [
        [2, 6]
    ]
    assert not links.groups(links.with_choruses_linked(other).sheet.form)


def test_a_chorus_with_another_ending_is_still_linked():
    song = sections.joined(replace(song_piece(), locks=Locks()), CHORUS)
    song = raised(links.unlinked(sections.duplicated(song, range(2, 6), 6), range(10)), 6)
    assert links.is_linked(links.with_choruses_linked(song).sheet.form, range(6, 10))


def test_the_content_and_the_strip_follow_a_take_to_its_song():
    project = Project((little_piece(), song_piece(2), little_take(3), little_take(4, content=3))).showing(2)
    assert takes.takes_in_view(project) == []
    assert project.showing(4).content == Excerpt(1) and takes.takes_in_view(project.showing(4)) == project.takes
    assert takes.takes_in_view(project.without(1)) == project.takes
