"""`melograft [FILE...]`: the window."""

import os
import shlex
import sys
from pathlib import Path

from melograft.resources.examples import example_paths
lazy from melograft.desktop import own_command, run


def open_window(files: list[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        print("There is no display to open the window on. The commands work without one; try:", file=sys.stderr)
        print(f"\n  {_example()}", file=sys.stderr)
        return 1
    return run(files)


def _example() -> str:
    examples = {path.stem: str(path) for path in example_paths()}
    graft = ["graft", examples["Greensleeves"], "--form", examples["Ode to Joy"], "-o", "take.mid"]
    return shlex.join([*own_command(), *graft])
