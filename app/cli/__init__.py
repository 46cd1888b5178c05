"""The `melograft` command. Its modules import neither torch nor Qt until a command needs one."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from melograft.cli import reading, takes, window, writing
from melograft.cli.terminal import say, warn
from melograft.engine.errors import EngineError

_COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "find": reading.find,
    "extract": writing.extract,
    "analyse": reading.analyse,
    "graft": takes.graft,
    "vary": takes.vary,
    "export": writing.export,
    "render": writing.render,
}
_SPELLINGS = {"analyze": "analyse"}


def main(arguments: list[str] | None = None) -> None:
    """Ends by raising SystemExit with the command's status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or _names_a_file(arguments[0]):
        arguments = ["open", *arguments]
    try:
        with nullcontext() if arguments[0] == "open" else _seldom_collecting():
            _app()([_SPELLINGS.get(arguments[0], arguments[0]), *arguments[1:]], prog_name="melograft")
    except EngineError as error:
        warn(str(error))
        sys.exit(1)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Searching torch's modules for garbage, as they load and again at exit, is a third of a short command's time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_melograft)
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    return app


def _melograft(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Find the melody and form of a song, and graft one song's form onto another's content.

    With no command, or with only MIDI and project files, it opens the window.
    """
    if version:
        from importlib import metadata

        say(f"Melograft {metadata.version('melograft')}")
        raise typer.Exit


def _names_a_file(argument: str) -> bool:
    """Otherwise it is an option or a command, perhaps a mistyped one."""
    path = Path(argument)
    return argument not in _COMMANDS and not argument.startswith("-") and (bool(path.suffix) or os.path.isfile(path))
