"""Unsaved work is copied aside within a second or two, so that it outlives a window that never closed properly.

Each window has one copy in the Recovery folder, and holds a lock file beside it for as long as its process lives.
"""

import os
import secrets
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from melograft.engine.editing.project_file import ProjectFile
from melograft.engine.errors import EngineError
from melograft.engine.files.project import PROJECT_SUFFIX, write_project
from melograft.engine.music.project import Project
from melograft.ui.session import Session
from melograft.ui.user import data_folder

_DELAY_MS = 1000


class RecoveryCopy:
    """A project, a note of the file that it belongs in, and a lock."""

    def __init__(self, path: Path) -> None:
        self.path, self._note = path, path.with_suffix(".home")
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # stale only once its process has gone, however old it is

    @property
    def time(self) -> float:
        with suppress(OSError):
            return self.path.stat().st_mtime
        return 0

    @property
    def file(self) -> ProjectFile | None:
        """The project's own file, as it was when the work set out from it."""
        with suppress(OSError):
            path, _, digest = os.fsdecode(self._note.read_bytes()).partition("\0")
            return ProjectFile(Path(path), digest) if path else None
        return None

    def belongs_in(self, opened: ProjectFile) -> bool:
        if not (file := self.file):
            return False
        moved = bool(file.digest) and file.digest == opened.digest and not os.path.exists(file.path)
        return moved or file.is_at(opened.path)

    def write(self, project: Project, file: ProjectFile | None) -> None:
        write_project(project, self.path)
        self._note.write_bytes(os.fsencode(f"{os.path.realpath(file.path)}\0{file.digest}") if file else b"")

    def remove(self) -> None:
        for path in (self.path, self._note):
            with suppress(OSError):
                path.unlink()

    def set_aside(self) -> None:
        """It is kept, but not offered again."""
        with suppress(OSError):
            self.path.rename(self.path.with_suffix(".unreadable"))


class Autosave(QObject):
    _failed = Signal(str)  # empty once the work is safe again

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._folder = session, data_folder() / "Recovery"
        with suppress(OSError):  # then the first copy fails, and names the cause
            self._folder.mkdir(parents=True, exist_ok=True)
        self.own = RecoveryCopy(self._folder / f"{secrets.token_hex(6)}{PROJECT_SUFFIX}")
        self.own.lock.tryLock(0)
        self._copied: tuple[Project | None, ProjectFile | None] | None = None, None
        self._failing = False
        self._writer = ThreadPoolExecutor(1)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._copy)
        self._failed.connect(session.messages.endangered)
        session.changed.connect(self._schedule)

    def abandoned(self) -> Generator[RecoveryCopy]:
        """What dead windows left, latest first. Each is locked while it is looked at."""
        for copy in sorted(map(RecoveryCopy, self._folder.glob(f"*{PROJECT_SUFFIX}")), key=lambda copy: -copy.time):
            if copy.lock.tryLock(0):
                try:
                    if copy.path.exists():
                        yield copy
                finally:
                    if copy is not self.own:
                        copy.lock.unlock()

    def take_over(self, copy: RecoveryCopy) -> None:
        """It becomes this window's copy, so that the work is on disk at every moment."""
        self._let_go()
        self.own, self._copied = copy, None

    def close(self) -> None:
        """The composer has saved, or chosen not to."""
        self._session.changed.disconnect(self._schedule)
        self._timer.stop()
        self._let_go()
        self._writer.shutdown()

    def _let_go(self) -> None:
        self._writer.submit(self.own.remove)
        self._writer.submit(self.own.lock.unlock)

    def _schedule(self) -> None:
        if not self._session.document.modified:
            self._copy()
        elif not self._timer.isActive():  # not restarted, or steady work would never be copied
            self._timer.start()

    def _copy(self) -> None:
        document = self._session.document
        project, file = (document.project, document.file) if document.modified else (None, None)
        unchanged = self._copied and project is self._copied[0] and file == self._copied[1]
        if not unchanged or (project and self._failing):
            self._copied = project, file
            self._writer.submit(self._write, self.own, project, file)

    def _write(self, copy: RecoveryCopy, project: Project | None, file: ProjectFile | None) -> None:
        trouble = ""
        try:
            copy.write(project, file) if project else copy.remove()
        except (EngineError, OSError) as error:
            trouble = f"Autosave failed, so save your work soon. {error}"
        if self._failing != bool(trouble):
            self._failing = bool(trouble)
            self._failed.emit(trouble)
