"""Telling whether a project's file still holds what a window read from it or wrote to it."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple, Self


class ProjectFile(NamedTuple):
    path: Path
    digest: str  # of the bytes, since file times are coarse on a memory stick and are touched by sync tools

    @classmethod
    def at(cls, path: Path) -> Self:
        """As it is on disk now. The digest is empty if there is no file."""
        if not os.path.isfile(path):
            return cls(path, "")
        try:
            with path.open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest())
        except OSError:
            return cls(path, "unreadable")

    def is_at(self, path: Path) -> bool:
        return os.path.realpath(self.path) == os.path.realpath(path)
