"""Telling a command's own earlier output from a file of the user's.

A receipt is kept in the user's state folder for each file that a command wrote unasked. A mark inside the file would
follow it when it is renamed, and would make equal takes differ. With no receipt, a file is the user's.
"""

import os
from contextlib import suppress
from pathlib import Path
lazy import hashlib

lazy from platformdirs import user_state_path


def keep_receipt(path: Path, command: str, song: str) -> None:
    """If it cannot be kept, the file is still written, and is never replaced."""
    with suppress(OSError):
        receipt = _receipt(path, command)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_digest(path, song))


def has_receipt(path: Path, command: str) -> bool:
    """Whether the command once wrote a file there."""
    return os.path.exists(_receipt(path, command))


def is_as_written(path: Path, command: str, song: str) -> bool:
    """Whether the file holds just what the command last made of this song."""
    try:
        return _receipt(path, command).read_bytes() == _digest(path, song)
    except OSError:
        return False


def _receipt(path: Path, command: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return user_state_path("melograft", appauthor=False) / "Written" / command / name


def _digest(path: Path, song: str) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(song))).digest()
