"""Work is never lost to another window, another program, a crash or a slow disk."""

import os
import shutil
import threading

import pytest
from PySide6.QtCore import QTimer

from melograft.engine.files.project import read_project, write_project
from melograft.ui import storage
from melograft.ui.user import data_folder


def rename(composer, title):
    composer.refocus()
    composer.press("F2")
    composer.type(title)


def save(composer, *answers):
    composer.refocus()
    if answers:
        composer.answering(*answers)
    composer.press("Ctrl+S")


def title_in(path):
    return read_project(path).songs[0].title


def crash(composer):
    """Leave behind what a window that was killed now would leave."""
    own = composer.window.files.storage.autosave.own
    composer.wait_until(lambda: own.file)
    for path in (own.path, own.path.with_suffix(".home")):
        shutil.copy(path, path.with_stem("dead"))
    assert composer.quit("Discard")


@pytest.fixture
def path(composer, tmp_path):
    composer.save_as(tmp_path / "song.melograft")
    return tmp_path / "song.melograft"


@pytest.fixture
def two_versions(composer, launch, path):
    """The first window has saved its work, and the second has not."""
    second = launch(path, beside=True)
    rename(composer, "First")
    save(composer)
    rename(second, "Second")
    return composer, second


def test_two_windows_on_one_project_keep_both_versions(two_versions, path):
    _, second = two_versions
    save(second, "Cancel")
    assert title_in(path) == "First" and second.document.modified
    second.refocus()
    second.answering(path, "Yes", "Cancel")  # agreeing to replace the file is not knowing that it has changed
    second.press("Ctrl+Shift+S")
    assert title_in(path) == "First"
    save(second, "Save a Copy…", copy := path.with_stem("song 2"))
    assert (title_in(path), title_in(copy), second.document.path) == ("First", "Second", copy)
    assert second.quit()


def test_a_window_whose_saved_work_was_replaced_asks_before_it_closes(two_versions, path):
    first, second = two_versions
    save(second, "Replace")
    assert title_in(path) == "Second"
    assert first.quit("Save", "Save a Copy…", copy := path.with_stem("first"))
    assert (title_in(path), title_in(copy)) == ("Second", "First")


def test_a_change_is_told_by_the_bytes_and_not_by_the_time(composer, path):
    rename(composer, "Mine")
    os.utime(path, (0, 0))
    save(composer)
    assert title_in(path) == "Mine"
    write_project(composer.document.project.changed(composer.piece.id, lambda piece: piece.renamed("Ours")), path)
    os.utime(path, (0, 0))
    save(composer, "Cancel")
    assert title_in(path) == "Ours"


def test_a_deleted_project_is_noticed_and_can_be_saved_again(composer, launch, path, examples):
    launch(examples["Greensleeves"], beside=True)
    path.unlink()
    composer.refocus()
    composer.wait_until(lambda: "song.melograft has been moved or deleted" in composer.message)
    assert composer.document.modified
    save(composer)
    assert title_in(path) == "Ode to Joy" and "deleted" not in composer.message


def test_a_recovery_copy_is_offered_whenever_its_project_is_opened(composer, launch, path):
    other = launch(path, beside=True)
    rename(other, "Lost")
    crash(other)
    for answer, title in (("Not Now", "Ode to Joy"), ("Restore", "Lost")):
        composer.answering(answer)
        composer.drop_files(path)
        assert composer.piece.title == title and title_in(path) == "Ode to Joy"
    save(composer)
    assert title_in(path) == "Lost" and composer.quit()
    assert not list(data_folder().glob("Recovery/*"))


def test_a_recovery_copy_does_not_replace_what_was_saved_after_the_crash(composer, launch, path):
    rename(composer, "Lost")
    crash(composer)
    composer = launch(path, answers=["Not Now"])
    rename(composer, "Later")
    save(composer)
    composer = launch(path, answers=["Restore"])
    save(composer, "Cancel")
    assert (composer.piece.title, title_in(path)) == ("Lost", "Later")


def test_a_recovery_copy_follows_its_project_and_can_be_discarded(composer, launch, path):
    rename(composer, "Lost")
    crash(composer)
    composer = launch(path.rename(path.with_stem("moved")), answers=["Discard"])
    assert composer.piece.title == "Ode to Joy" and not list(data_folder().glob("Recovery/dead*"))


def test_the_last_project_reopens_at_launch(launch, path, examples):
    assert launch().document.path == path
    assert launch(examples["Greensleeves"]).document.path is None
    path.unlink()
    composer = launch()
    assert "Cannot open song.melograft" in composer.message and composer.piece.title == "Greensleeves"
    assert "Cannot open" not in launch().message


def test_each_further_project_gets_a_window_of_its_own(composer, path):
    wanted = []
    composer.window.files.window_wanted.connect(wanted.append)
    other = path.copy(path.with_stem("other"))
    composer.window.start([other, path, other])
    assert (composer.document.path, wanted) == (other, [path])


@pytest.fixture
def while_the_disk_is_slow(monkeypatch):
    """Holds up the next reading or writing of a project until the composer has done something."""

    def hold(name, act):
        real, reached, released = getattr(storage, name), threading.Event(), threading.Event()

        def slow(*arguments):
            reached.set()
            assert released.wait(60)
            return real(*arguments)

        def look():
            if not reached.is_set():
                return QTimer.singleShot(5, look)
            act()
            released.set()

        monkeypatch.setattr(storage, name, slow)
        look()

    return hold


def test_work_that_is_done_during_a_save_stays_unsaved(composer, path, while_the_disk_is_slow):
    rename(composer, "Before")
    while_the_disk_is_slow("write_project", lambda: rename(composer, "During"))
    save(composer)
    assert title_in(path) == "Before" and composer.document.modified
    composer.press("Ctrl+Z")
    assert not composer.document.modified


def test_work_that_is_done_while_a_project_opens_is_asked_about(composer, path, while_the_disk_is_slow):
    def work():
        rename(composer, "During")
        composer.answering("Save")

    while_the_disk_is_slow("read_project", work)
    composer.drop_files(path)
    assert composer.piece.title == title_in(path) == "During"


def test_closing_waits_for_a_save(composer, path, while_the_disk_is_slow):
    rename(composer, "Last")
    granted = []
    while_the_disk_is_slow("write_project", lambda: granted.extend(composer.window.close() for _ in range(2)))
    assert composer.quit("Save")
    assert granted == [False, False] and title_in(path) == "Last"
