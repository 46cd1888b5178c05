"""Opening, saving and recovering the project. No work, in the window or on disk, is given up without a question."""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from melograft.engine.editing.project_file import ProjectFile
from melograft.engine.errors import EngineError
from melograft.engine.files.project import PROJECT_SUFFIX, read_project, write_project
from melograft.engine.files.text import printable
from melograft.engine.music.project import Project
from melograft.ui.autosave import Autosave, RecoveryCopy
from melograft.ui.prompts import choose, choose_files
from melograft.ui.session import Session
from melograft.ui.threads import wait_for
from melograft.ui.user import data_folder

_LOCK_PATIENCE_MS = 30_000


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


class Storage(QObject):
    """Its methods wait for dialogs and for the disk with the window running, so call them one at a time."""

    leaving = Signal()  # the project is about to give way to another
    used = Signal(object)  # the path of a project that was opened or saved

    def __init__(self, window: QWidget, session: Session, usual_folder: Callable[[], Path]) -> None:
        super().__init__(window)
        self._window, self._messages, self._document = window, session.messages, session.document
        self._usual_folder = usual_folder
        self.autosave = Autosave(session)
        self._noticed: ProjectFile | None = None

    @property
    def name(self) -> str:
        return printable(self._document.path.stem) if self._document.path else "Untitled"

    def new(self) -> None:
        if self.may_discard():
            self._become(Project(), None)

    def open(self, path: Path) -> bool:
        """False if the composer would rather keep the project that is open."""
        while self.may_discard():
            revision = self._document.revision
            file = wait_for(partial(ProjectFile.at, path))  # first, so that a change during the reading is seen later
            with closing(self.autosave.abandoned()) as copies:
                copy = next((copy for copy in copies if copy.belongs_in(file) and self._is_wanted(copy, path)), None)
                project = self._read_copy(copy) if copy else self._read(path)
                if self._document.revision != revision:  # more work was done meanwhile
                    continue
                if project and copy and (known := copy.file):
                    self._restore(copy, project, known._replace(path=path))
                elif project:
                    self._become(project, file)
                return True
        return False

    def recover_latest(self) -> bool:
        """Whether a dead window had left any work, which is now open."""
        with closing(self.autosave.abandoned()) as copies:
            for copy in copies:
                if (project := self._read_copy(copy)) and self.may_discard():
                    self._restore(copy, project, copy.file)
                    return True
        return False

    def save(self) -> bool:
        return self._save_to(self._document.path) if self._document.path else self.save_as()

    def save_as(self, suggested: Path | None = None) -> bool:
        suggested = suggested or self._document.path or self._usual_folder() / f"Untitled{PROJECT_SUFFIX}"
        dialog = QFileDialog(
            self._window, "Save project", str(suggested.parent), f"Melograft projects (*{PROJECT_SUFFIX})"
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(PROJECT_SUFFIX[1:])
        dialog.selectFile(suggested.name)
        if not (chosen := choose_files(dialog)):
            return False
        path = chosen[0]
        if not is_project(path):  # a project never takes the place of a MIDI file, or any other
            path = path.with_name(path.name + PROJECT_SUFFIX)
            if path.exists():
                self._messages.warned.emit(
                    f"{printable(path.name)} already exists. Choose it by that name to replace it."
                )
                return False
        return self._save_to(path)

    def may_discard(self) -> bool:
        """Whether the open project may go. A save that fails keeps it."""
        document = self._document
        if document.file:
            self.compare(wait_for(partial(ProjectFile.at, document.file.path)))
        while document.modified:
            question = f"Save your work on {self.name} first?"
            if document.file and self._noticed:
                question = f"{_news_of(self._noticed)} Save this window's version first?"
            answer = choose(self._window, "Unsaved work", question, "Save", "Discard", "Cancel")
            if answer != "Save" or not self.save():
                return answer == "Discard"
        return True

    def compare(self, now: ProjectFile) -> None:
        """Once the file has changed or gone, the window may hold the only copy of its work."""
        if now == self._document.file:
            self._noticed = None
        elif now != self._noticed:
            self._noticed = now
            self._document.mark_unsaved()
            self._messages.warned.emit(f"{_news_of(now)} This window still has its own version.")

    def _save_to(self, path: Path, seen: ProjectFile | None = None) -> bool:
        """`seen` is another's version of the file, which the composer has agreed to replace."""
        file = self._document.file
        expected = seen or (file if file and file.is_at(path) else None)
        lock = data_folder() / "saving.lock"
        try:
            written, now = wait_for(partial(_write, self._document.start_saving(), path, expected, lock))
        except EngineError as error:
            self._messages.warned.emit(f"{error} Your work is still open: use Save Project As to put it elsewhere.")
            return False
        if not written:
            question = f"{_news_of(now)} Replacing it loses those changes; a copy keeps both versions."
            answer = choose(self._window, "Changed elsewhere", question, "Save a Copy…", "Replace", "Cancel")
            if answer == "Replace":
                return self._save_to(path, now)
            return answer != "Cancel" and self.save_as(_free_name(path))
        self._noticed = None
        self._document.mark_saved(now)
        self.used.emit(path)
        self._messages.told.emit(f"Saved {printable(path.name)}.")
        return True

    def _read(self, path: Path) -> Project | None:
        with self._messages.reporting():
            return wait_for(partial(read_project, path))
        return None

    def _read_copy(self, copy: RecoveryCopy) -> Project | None:
        try:
            return wait_for(partial(read_project, copy.path))
        except EngineError as error:
            self._messages.warned.emit(f"Unsaved work in {copy.path.parent} could not be recovered. {error}")
            copy.set_aside()
            return None

    def _is_wanted(self, copy: RecoveryCopy, path: Path) -> bool:
        question = (
            f"Melograft did not close properly, and left unsaved work on {printable(path.stem)} "
            f"from {datetime.fromtimestamp(copy.time):%d %B at %H:%M}. Restoring it changes no file until you save."
        )
        answer = choose(self._window, "Unsaved work", question, "Restore", "Discard", "Not Now")
        if answer == "Discard":
            copy.remove()
        return answer == "Restore"

    def _restore(self, copy: RecoveryCopy, project: Project, file: ProjectFile | None) -> None:
        self.autosave.take_over(copy)
        self._become(project, file, saved=False)
        self._messages.warned.emit("Melograft did not close properly last time. Your unsaved work is back: save it.")

    def _become(self, project: Project, file: ProjectFile | None, *, saved: bool = True) -> None:
        self.leaving.emit()
        self._noticed = None
        self._document.reset(project, file, saved=saved)
        if file:
            self.used.emit(file.path)


def _write(project: Project, path: Path, expected: ProjectFile | None, lock_path: Path) -> tuple[bool, ProjectFile]:
    """Whether it was written, which it is not over an unexpected version; and the file as it then is."""
    lock = QLockFile(str(lock_path))  # so that no other window saves between the look and the writing
    lock.tryLock(_LOCK_PATIENCE_MS)  # a lock that cannot be had is no reason to leave work unsaved
    try:
        if expected and (now := ProjectFile.at(path)).digest not in ("", expected.digest):
            return False, now
        write_project(project, path)
        return True, ProjectFile.at(path)
    finally:
        lock.unlock()


def _news_of(file: ProjectFile) -> str:
    what = "has been changed by another window or program" if file.digest else "has been moved or deleted"
    return f"{printable(file.path.name)} {what}."


def _free_name(path: Path) -> Path:
    return next(free for number in count(2) if not (free := path.with_stem(f"{path.stem} {number}")).exists())
