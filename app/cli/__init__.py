"""The `melograft` program. The window and the commands each load only what they need."""

import os
import sys
from pathlib import Path

lazy from melograft.cli.commands import run_command
lazy from melograft.cli.window import open_window


def main(arguments: list[str] | None = None) -> None:
    """Ends by raising SystemExit with the status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or _names_a_file(arguments[0]):
        sys.exit(open_window([Path(argument) for argument in arguments]))
    run_command(arguments)


def _names_a_file(argument: str) -> bool:
    """Otherwise it is an option or a command, perhaps a mistyped one."""
    return not argument.startswith("-") and (bool(Path(argument).suffix) or os.path.basename(argument) != argument)
