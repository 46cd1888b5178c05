"""Results go to standard output, and all else to standard error. Text from a file never acts on the terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, TextIO

import typer
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

from melograft.collection import Outcome, Run
from melograft.engine.files.text import printable
from melograft.song_file import SongFile, open_file

PartOption = Annotated[
    int | None, typer.Option("--part", metavar="N", help="Take the melody from this part, as `analyse` numbers them.")
]
DrumsOption = Annotated[
    list[int] | None, typer.Option("--drums", metavar="N", help="This part is drums. May be given again.")
]
PitchedOption = Annotated[
    list[int] | None, typer.Option("--pitched", metavar="N", help="This part is not drums. May be given again.")
]


def say(*lines: str) -> None:
    _write(sys.stdout, lines)


def warn(*lines: str) -> None:
    _write(sys.stderr, lines)


def opened(
    path: Path, part: int | None = None, drums: list[int] | None = None, pitched: list[int] | None = None
) -> SongFile:
    """The file, after saying what had to be repaired."""
    file = open_file(path, part, drums or (), pitched or ())
    _warn_about(path, file.song.notices)
    return file


def say_written(path: Path, notices: Sequence[str]) -> None:
    say(str(path))
    _warn_about(path, notices)


def follow[Result](run: Run[Result], doing: str, report: Callable[[Outcome[Result]], None]) -> None:
    """Report each outcome as it comes, and exit with 1 at the end if any file failed."""
    failed = False
    for outcome in _with_progress(run, doing):
        _warn_about(outcome.path, outcome.notices)
        if outcome.error:
            warn(outcome.error)
            failed = True
        report(outcome)
    raise typer.Exit(int(failed))


def _with_progress[Result](run: Run[Result], doing: str) -> Iterator[Outcome[Result]]:
    if len(run) == 1 or not sys.stderr.isatty():
        yield from run
        return
    console = Console(stderr=True, soft_wrap=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results pass above the bar when they share its terminal, and must not be drawn away from a pipe.
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(run, len(run), description=doing)


def _warn_about(path: Path, notices: Sequence[str]) -> None:
    warn(*(f"{path}: {notice}" for notice in notices))


def _write(stream: TextIO, lines: tuple[str, ...]) -> None:
    encoding = stream.encoding or "utf-8"
    for line in lines:
        indent = " " * (len(line) - len(line.lstrip(" ")))
        stream.write((indent + printable(line)).encode(encoding, "replace").decode(encoding) + "\n")
    stream.flush()
