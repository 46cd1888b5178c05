"""The composer's own forms, kept between runs. Each is a file, so that two windows never overwrite each other's."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from melograft.engine.errors import UnreadableProject, UnwritableFile
from melograft.engine.files.project import read_form, write_form
from melograft.engine.music.project import KeptForm


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.forms: dict[Path, KeptForm] = {}  # newest first
        for path in sorted(folder.glob("*.form"), reverse=True):
            with suppress(UnreadableProject):  # it stays on disk, for the version that can read it
                self.forms[path] = read_form(path)

    def add(self, form: KeptForm) -> None:
        path = self._folder / f"{time.time_ns()}.form"
        with suppress(OSError):  # then the writing fails, and names the cause
            self._folder.mkdir(parents=True, exist_ok=True)
        write_form(form, path)
        self.forms = {path: form, **self.forms}

    def rename(self, path: Path, name: str) -> None:
        form = replace(self.forms[path], name=name)
        write_form(form, path)
        self.forms[path] = form

    def remove(self, path: Path) -> None:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise UnwritableFile(f"Cannot remove {path}: {error.strerror}.") from error
        del self.forms[path]
