from dataclasses import replace

import pytest

from melograft.engine.editing import choices, notes
from melograft.engine.editing.document import Document, Selection
from melograft.engine.editing.strips import with_strip
from melograft.engine.music.project import Excerpt, Project
from tests.engine.editing.pieces import TUNE, little_piece, little_take, pitches


@pytest.fixture
def document():
    document = Document()
    document.reset(Project((little_piece(),)).showing(1))
    return document


def erase_first(document):
    document.apply("Erase", lambda project: project.changed(1, lambda piece: notes.erased(piece, {0})))


def test_undo_and_redo_restore_equal_projects(document):
    before = document.project
    erase_first(document)
    after = document.project
    assert pitches(document.piece) == TUNE[1:] and document.modified
    document.undo()
    assert document.project == before and not document.modified
    document.redo()
    assert document.project == after


def test_an_edit_that_changes_nothing_makes_no_step(document):
    def moved(piece):
        return notes.reshaped(piece, {0}, lambda held: notes.moved(held, -480, 0))

    document.apply("Move", lambda project: project.changed(1, moved))
    assert not document.undo_steps


def test_undo_never_destroys_a_take(document):
    erase_first(document)
    document.amend(lambda project: project.added(little_take()), is_work=True)
    document.undo()
    assert pitches(document.project.piece(1)) == TUNE
    assert document.project.takes == [little_take()] and document.modified


def test_a_removed_take_comes_back_with_undo(document):
    document.amend(lambda project: project.added(little_take()), is_work=True)
    document.apply("Remove", lambda project: project.without(2))
    document.undo()
    assert document.project.takes == [little_take()]


def test_a_detection_is_not_unsaved_work(document):
    document.amend(lambda project: project.changed(1, lambda piece: replace(piece, lead_in=1)), is_work=False)
    assert document.piece.lead_in == 1 and not document.modified


def test_selected_bars_are_the_content_without_changing_the_project(document):
    before = document.project
    document.select(Selection(bars=range(2, 4)))
    assert document.content == Excerpt(1, range(2, 4)) and document.project is before
    document.select(Selection())
    assert document.content == Excerpt(1)


def test_a_take_leaves_the_content_as_it_is_and_flips_back_to_it(document):
    document.amend(lambda project: project.added(little_take()), is_work=True)
    document.apply("Choose", lambda project: choices.with_content(project, Excerpt(1, range(2, 4))))
    document.show(2)
    assert document.content == Excerpt(1, range(2, 4)) and document.selection == Selection()
    document.flip()
    assert (document.piece.id, document.other.id, document.selection.bars) == (1, 2, range(2, 4))


def test_undoing_back_to_a_piece_brings_back_its_selection(document):
    document.select(Selection(bars=range(2, 4)))
    document.apply("Add", lambda project: project.added(little_piece(5)).showing(5))
    document.undo()
    assert document.content == Excerpt(1, range(2, 4))


def test_a_strip_changes_in_all_takes_of_the_batch_and_nowhere_else():
    later = replace(little_take(4), lineage=replace(little_take().lineage, batch=10))
    project = Project((little_piece(), little_take(2), little_take(3), later), shown=2)
    muted = with_strip(project, 1, muted=True)
    assert [piece.mix.audible(1) for piece in muted.pieces] == [True, False, False, True]


def test_removing_a_song_lets_go_of_it_as_content_and_form(document):
    project = replace(document.project.added(little_piece(5)), reference=Excerpt(1)).without(1)
    assert (project.shown, project.content, project.reference) == (5, Excerpt(5), None)
