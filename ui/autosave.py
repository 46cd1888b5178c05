"""Unsaved work is copied aside within a second or two, and comes back if the window never closed properly.

Each window has one copy in the Recovery folder, and holds a lock file beside it for as long as its process lives.
"""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from melograft.engine.editing.project import Project
from melograft.engine.errors import EngineError
from melograft.engine.files.project import PROJECT_SUFFIX, read_project, write_project
from melograft.ui.session import Session

_DELAY_MS = 1000


class Autosave(QObject):
    _failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._folder = session, session.folder / "Recovery"
        with suppress(OSError):  # then the first copy fails, and names the cause
            self._folder.mkdir(parents=True, exist_ok=True)
        self.path = self._folder / f"{secrets.token_hex(6)}{PROJECT_SUFFIX}"
        self._lock = _lock_of(self.path)
        self._lock.tryLock(0)
        self._copied: Project | None = None
        self._failing = False
        self._writer = ThreadPoolExecutor(1)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._copy)
        self._failed.connect(session.warned)
        session.changed.connect(self._schedule)

    def recover(self, wanted: Path | None) -> bool:
        """Take over the latest copy that a dead window left; if a project is `wanted`, only a copy of that one."""
        for path in sorted(self._folder.glob(f"*{PROJECT_SUFFIX}"), key=lambda path: -path.stat().st_mtime):
            lock, home = _lock_of(path), _home_of(path)
            if (wanted is None or home == wanted.resolve()) and lock.tryLock(0):
                try:
                    project = read_project(path)
                except EngineError as error:
                    self._session.warned.emit(f"Unsaved work in {self._folder} could not be recovered. {error}")
                    with suppress(OSError):
                        path.rename(path.with_suffix(".unreadable"))
                    continue
                self.path, self._lock, self._copied = path, lock, project
                self._session.document.reset(project, home, saved=False)
                return True
        return False

    def close(self) -> None:
        """The composer has saved, or chosen not to."""
        self._session.changed.disconnect(self._schedule)
        self._timer.stop()
        self._writer.submit(self._write, None, None)
        self._writer.shutdown()
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._session.document.modified:
            self._copy()
        elif not self._timer.isActive():  # not restarted, or steady work would never be copied
            self._timer.start()

    def _copy(self) -> None:
        document = self._session.document
        project = document.project if document.modified else None
        if project is not self._copied or (project and self._failing):
            self._copied = project
            self._writer.submit(self._write, project, document.path)

    def _write(self, project: Project | None, home: Path | None) -> None:
        note = self.path.with_suffix(".home")
        try:
            if project:
                write_project(project, self.path)
                note.write_bytes(bytes(home.resolve()) if home else b"")
            else:
                self.path.unlink(missing_ok=True)
                note.unlink(missing_ok=True)
            self._failing = False
        except (EngineError, OSError) as error:
            if project and not self._failing:
                self._failed.emit(f"Autosave failed, so save your work soon. {error}")
            self._failing = True


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however old it is
    return lock


def _home_of(path: Path) -> Path | None:
    """The project file that the copy's work belongs in, unless that has been saved since and may hold newer work."""
    with suppress(OSError):
        home = Path(os.fsdecode(path.with_suffix(".home").read_bytes()))
        if home.is_file() and home.stat().st_mtime <= path.stat().st_mtime:
            return home
    return None
