"""A big song is edited in another thread. Here every song counts as big."""

import threading

import pytest
from PySide6.QtCore import QTimer

from melograft.ui import session
from tests.engine.editing.pieces import little_take


@pytest.fixture(autouse=True)
def every_song_is_big(monkeypatch):
    monkeypatch.setattr(session, "MANY_NOTES", 0)


def test_big_edits_follow_one_another_and_are_undone_one_by_one(composer):
    before = composer.piece
    composer.press("Ctrl+A", "Up", "Up", "Ctrl+Down")
    assert (composer.piece.sheet.tune.pitch == before.sheet.tune.pitch + 1).all()
    composer.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert composer.piece == before


def test_a_big_edit_that_fails_says_why(composer):
    composer.press("Ctrl+A")
    composer.menu("Song", "Mark as the Pickup")
    assert "A pickup needs a note after it" in composer.message and not composer.document.undo_steps


def test_a_take_that_arrives_during_an_edit_is_kept_and_so_is_the_edit(composer):
    document, song, arrived = composer.document, composer.piece, threading.Event()
    take = little_take(document.new_id(), song.id)

    def arrive():
        document.amend(lambda project: project.added(take), is_work=True)
        document.show(take.id)
        arrived.set()

    def slow_edit(piece):
        assert arrived.wait(60)
        return piece.renamed("Edited")

    QTimer.singleShot(0, arrive)
    composer.window.session.edit("Rename", slow_edit)
    assert [piece.title for piece in document.project.pieces] == ["Edited", "Take 1"] and composer.piece is take


def test_a_big_songs_sections_are_rearranged_one_after_another(composer):
    first, second, *rest = (phrase.label for phrase in composer.piece.sheet.form.phrases)
    composer.press("Alt+Right", "Ctrl+D", "Right")
    assert [phrase.label for phrase in composer.piece.sheet.form.phrases] == [first, second, first, *rest]
