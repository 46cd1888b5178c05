"""`melograft [FILE...]`: the window."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from melograft.cli.terminal import warn
from melograft.resources.examples import example_paths


def open_window(files: Annotated[list[Path] | None, typer.Argument(help="MIDI or project files.")] = None) -> None:
    """Open the window. This is what happens when no command is given."""
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        warn("There is no display to open the window on. The commands work without one; try:", "", f"  {_example()}")
        raise typer.Exit(1)
    from melograft.desktop import run

    raise typer.Exit(run(files or []))


def _example() -> str:
    examples = {path.stem: str(path) for path in example_paths()}
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "melograft"]
    return shlex.join([*program, "graft", examples["Greensleeves"], "--form", examples["Ode to Joy"], "-o", "take.mid"])
