"""The table of commands, and what they all share."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Annotated
lazy from importlib import metadata

import typer

from melograft.cli import arranging, reading, takes, writing
from melograft.cli.terminal import say, warn
from melograft.engine.errors import EngineError

_COMMANDS: dict[str, Callable[..., None]] = {
    "find": reading.find,
    "extract": writing.extract,
    "analyse": reading.analyse,
    "graft": takes.graft,
    "vary": takes.vary,
    "blend": takes.blend,
    "arrange": arranging.arrange,
    "export": writing.export,
    "render": writing.render,
}
_SPELLINGS = {"analyze": "analyse"}


def run_command(arguments: list[str]) -> None:
    # Searching torch's modules for garbage, as they load and again at exit, is a third of a short command's time.
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        _app()([_SPELLINGS.get(arguments[0], arguments[0]), *arguments[1:]], prog_name="melograft")
    except EngineError as error:
        warn(str(error))
        sys.exit(1)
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

    With no command, or with only MIDI, MusicXML and project files, it opens the window.
    """
    if version:
        say(f"Melograft {metadata.version('melograft')}")
        raise typer.Exit
