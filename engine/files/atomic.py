"""Saving that either succeeds or leaves the old file as it was, and that spares the files it came from."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from melograft.engine.errors import UnwritableFile


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes `path`'s place only once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    replaces = os.path.lexists(target)
    if replaces and not os.path.isfile(target):
        raise UnwritableFile(f"Cannot write {path}: it is not an ordinary file.")
    draft = target.parent / f".melograft-{secrets.token_hex(4)}.part"
    try:
        with draft.open("wb") as file:
            if replaces:
                with suppress(OSError):  # a memory stick knows no modes
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise UnwritableFile(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse to write over an input, under whatever name or link."""
    identities = set(filter(None, map(_identity, inputs)))
    for output in outputs:
        if _identity(output) in identities:
            raise UnwritableFile(f"{output} is a file that you opened, so it is kept. Choose another name.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(os.path.realpath(path))
    except OSError:
        return None
    return status.st_dev, status.st_ino
