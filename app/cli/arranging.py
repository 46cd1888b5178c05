"""`arrange`: a song's own sections in another order."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from melograft.cli.output import checked_outputs
from melograft.cli.terminal import DrumsOption, PartOption, PitchedOption, opened, say, say_written
from melograft.cli.writing import Target
from melograft.engine.errors import InvalidInput
from melograft.engine.files.formats import Format
lazy from melograft.engine.editing.sections import in_order
lazy from melograft.engine.music.project import Project


def arrange(
    file: Annotated[Path, typer.Argument(help="A song, or a project for its current take or song.")],
    order: Annotated[
        str, typer.Option(metavar="SECTIONS", help='Letters or names: "A B A B B", "intro, verse 1, chorus x2".')
    ],
    output: Target,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
) -> None:
    """Lay a song's own sections in another order, and write nothing new."""
    (target,) = checked_outputs("arrange", [file], output, suffix=Format.MIDI.suffix)
    piece = opened(file, part, drums, pitched).piece
    try:
        piece = in_order(piece, order)
    except InvalidInput as error:
        raise InvalidInput(f"{file.name}: {error}") from error
    if target.format is Format.PROJECT:
        target.write_project(Project((replace(piece, lineage=None),)).showing(piece.id))
        say(str(target.path))
    else:
        say_written(target.path, target.write(piece.mixed))
