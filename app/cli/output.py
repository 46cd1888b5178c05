"""What `-o` names. It arrives as text, since a path would drop the slash that asks for a new folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from melograft.engine.errors import InvalidInput
from melograft.engine.files.atomic import protect
from melograft.outputs import Output


def is_folder(typed: str) -> bool:
    return not os.path.basename(typed) or os.path.isdir(typed)


def checked_outputs(
    command: str, inputs: Sequence[Path], typed: str, endings: Sequence[str] = (), *, suffix: str | None = None
) -> list[Output]:
    """The file that -o names, and one beside it for each ending. Given a `suffix`, -o may name their folder."""
    if not typed:
        raise InvalidInput("Give -o a name, such as take.mid.")
    song = inputs[0]
    if not is_folder(typed):
        first = Output.of(command, song, Path(typed), named=True)
    elif suffix:
        first = Output.of(command, song, Path(typed, song.stem + suffix))
    else:
        raise InvalidInput(f"{typed} is a folder. Give -o a file name, such as take.mid.")
    outputs = [first, *map(first.beside, endings)]
    protect(inputs, (output.path for output in outputs))
    for output in outputs:
        output.check()
    return outputs
