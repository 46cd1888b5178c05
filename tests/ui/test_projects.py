import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.files.project import read_project
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.ui.user import data_folder

WORKS_UNTIL_KILLED = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from melograft.engine.jobs.model_process import ModelProcess
from melograft.ui.threads import MainThread
from melograft.ui.window import Window

app = QApplication([])
window = Window(ModelProcess(MainThread().call_soon))
window.start([Path(sys.argv[1])])
window.generating.locks["rhythm"].trigger()
window.session.edit("Rename", lambda piece: piece.renamed("Work of the night"))
app.exec()
"""


def lock_something(composer):
    composer.select_bars(1, 2)
    composer.press("L")


@pytest.mark.journey
def test_work_comes_back_after_the_process_is_killed(composer, launch, tmp_path):
    home = tmp_path / "song.melograft"
    composer.save_as(home)
    saved, recovery = home.read_bytes(), data_folder() / "Recovery"
    with subprocess.Popen([sys.executable, "-c", WORKS_UNTIL_KILLED, home]) as doomed:
        try:
            composer.wait_until(lambda: any(note.stat().st_size for note in recovery.glob("*.home")))
            assert "work is back" not in launch().message  # while its window lives, the copy is left alone
        finally:
            doomed.kill()

    composer = launch()
    assert "work is back" in composer.message and composer.document.modified
    assert composer.piece.title == "Work of the night" and composer.piece.locks.rhythm
    assert home.read_bytes() == saved
    composer.press("Ctrl+S")
    assert read_project(home).songs[0].title == "Work of the night"
    assert "work is back" not in launch().message


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size to stand for a full disk")
def test_a_full_disk_loses_neither_the_old_file_nor_the_work(composer, tmp_path):
    import resource

    path = tmp_path / "song.melograft"
    composer.save_as(path)
    saved, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    lock_something(composer)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) // 2, limits[1]))
    try:
        closed = composer.quit("Save")
        composer.wait_until(lambda: "Autosave failed" in composer.message)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not closed and "Your work is still open" in composer.message
    assert path.read_bytes() == saved and composer.document.modified and not list(tmp_path.glob(".*"))
    composer.refocus()
    composer.press("Ctrl+S")
    assert read_project(path).songs[0].locks.bars == {0, 1}
    composer.wait_until(lambda: "Autosave failed" not in composer.message)


def test_a_folder_that_cannot_be_written_keeps_the_work_open(composer, tmp_path):
    folder = tmp_path / "stick"
    folder.mkdir()
    composer.save_as(folder / "song.melograft")
    folder.rename(tmp_path / "unplugged")
    folder.touch()  # unlike a read-only folder, this stops root too
    lock_something(composer)
    composer.press("Ctrl+S")
    assert "Cannot write" in composer.message and composer.document.modified
    composer.save_as(tmp_path / "elsewhere")
    assert read_project(tmp_path / "elsewhere.melograft").songs[0].locks.bars == {0, 1}


def test_unsaved_work_is_asked_about_but_merely_opened_songs_are_not(composer, launch):
    lock_something(composer)
    composer.answering("Cancel")
    composer.press("Ctrl+Alt+N")
    assert composer.piece.locks.bars
    composer.refocus()
    composer.answering("Discard")
    composer.press("Ctrl+Alt+N")
    assert not composer.document.project.pieces
    first_launch = launch()
    assert len(first_launch.document.project.songs) >= 6 and first_launch.window.close()


def test_a_project_is_never_saved_over_a_midi_file(launch, examples, tmp_path):
    mine = tmp_path / "mine.mid"
    mine.write_bytes(examples["Ode to Joy"].read_bytes())
    composer = launch(mine)
    composer.answering(mine, "Yes")
    composer.press("Ctrl+Shift+S")
    assert mine.read_bytes() == examples["Ode to Joy"].read_bytes()
    assert composer.document.path == tmp_path / "mine.mid.melograft"


def test_recent_files_last_between_runs(launch, examples, tmp_path):
    launch(Path(shutil.copy(examples["Ode to Joy"], tmp_path)))
    composer = launch(examples["Greensleeves"])
    composer.menu("File", "Open Recent", "Ode to Joy.mid")
    composer.wait_for_models()
    assert [song.title for song in composer.document.project.songs] == ["Greensleeves", "Ode to Joy"]


def test_warnings_that_do_not_fit_are_counted_and_can_be_read(composer, tmp_path):
    bad = [tmp_path / f"words{number}.mid" for number in range(6)]
    for path in bad:
        path.write_text("not MIDI")
    composer.drop_files(*bad)
    hidden = composer.window.status.words.toolTip()
    assert composer.message.count("\n") == 3 and "earlier warnings" in composer.message
    assert all((path.name in composer.message) != (path.name in hidden) for path in bad)


def test_each_bad_file_gets_a_message_and_the_good_one_opens(composer, examples, tmp_path):
    (tmp_path / "words.mid").write_text("not MIDI")
    (tmp_path / "torn.melograft").write_bytes(b"\x1f\x8b")
    write_midi(Song("", (Part("Kit", Notes([Note(0, 120, 36)]), drums=True),)), tmp_path / "beat.mid")
    bad = [tmp_path / name for name in ("words.mid", "torn.melograft", "beat.mid")]
    composer.drop_files(*bad, examples["Greensleeves"])
    assert all(composer.message.count(path.name) == 1 for path in bad) and "only drums" in composer.message
    assert [song.title for song in composer.document.project.songs] == ["Ode to Joy", "Greensleeves"]


def test_markup_in_a_file_stays_text(launch, examples, tmp_path):
    song = read_midi(examples["Ode to Joy"])
    write_midi(replace(song, parts=(replace(song.parts[0], name="<h1>R&B</h1>"), *song.parts[1:])), tmp_path / "a.mid")
    parts = launch(tmp_path / "a.mid").window.parts
    item = parts.item(parts.order.index(0))
    assert item.text() == "<h1>R&B</h1>" and "&lt;h1&gt;R&amp;B" in item.toolTip()
