"""Project files and the shelf of forms: gzipped JSON, laid out by `project_schema`."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from melograft.engine.errors import UnreadableProject, UnwritableFile
from melograft.engine.files.atomic import replacing
from melograft.engine.files.formats import Format
from melograft.engine.files.project_checks import check_kept_form, check_project
from melograft.engine.files.project_codecs import Record
from melograft.engine.files.project_migrations import VERSION
from melograft.engine.files.project_schema import KEPT_FORM, PROJECT
from melograft.engine.files.text import printable
from melograft.engine.music.project import KeptForm, Project

PROJECT_SUFFIX = Format.PROJECT.suffix
MOST_BYTES = 256 * 2**20  # unpacked; about ten million notes


class _Envelope(msgspec.Struct):
    format: str
    version: int
    body: msgspec.Raw = msgspec.Raw(b"null")


def write_project(project: Project, path: str | Path) -> None:
    _write("project", PROJECT.save(project), Path(path))


def read_project(path: str | Path) -> Project:
    return _read("project", PROJECT, check_project, Path(path))


def write_form(form: KeptForm, path: Path) -> None:
    _write("form", KEPT_FORM.save(form), path)


def read_form(path: Path) -> KeptForm:
    return _read("form", KEPT_FORM, check_kept_form, path)


def _write(kind: str, body: object, path: Path) -> None:
    text = msgspec.json.encode({"format": f"melograft {kind}", "version": VERSION, "body": body}, enc_hook=_number)
    if len(text) > MOST_BYTES:
        raise UnwritableFile(f"The {kind} is past {MOST_BYTES >> 20} MB. Remove some songs or takes, and save again.")
    with replacing(path) as file:
        file.write(gzip.compress(text, compresslevel=1, mtime=0))


def _read[Body](kind: str, record: Record, check: Callable[[Body], None], path: Path) -> Body:
    def refusal(cause: str) -> UnreadableProject:
        return UnreadableProject(f"Cannot open {printable(path.name)}: {cause}.")

    try:
        with gzip.open(path) as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise refusal(f"it unpacks to more than {MOST_BYTES >> 20} MB")
        envelope = msgspec.json.decode(text, type=_Envelope)
        if envelope.format != f"melograft {kind}":
            raise refusal(f"it is not a Melograft {kind}")
        if envelope.version > VERSION:
            raise refusal("a newer version of Melograft saved it. Update Melograft to open it")
        body: Body = record.load(msgspec.json.decode(envelope.body), envelope.version)
        check(body)
        return body
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, OverflowError, RecursionError) as error:
        raise refusal(f"it is damaged, or is not a Melograft {kind} ({printable(str(error))[:120]})") from error
    except OSError as error:
        raise refusal(str(error.strerror)) from error


def _number(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be saved")
