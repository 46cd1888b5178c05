"""`extract`, `export` and `render`: a song in another shape."""

import os
from pathlib import Path
from typing import Annotated

import typer

import melograft
from melograft import collection
from melograft.cli.output import checked_outputs, is_folder
from melograft.cli.terminal import PartOption, follow, opened, say
from melograft.engine.errors import InvalidInput
from melograft.engine.files.formats import Format

Sources = Annotated[list[Path], typer.Argument(help="A MIDI or project file; or several, or folders of them.")]
Target = Annotated[
    str,
    typer.Option("-o", "--output", metavar="PATH", help="The .mid, .wav or .melograft file to write, or a folder/."),
]


def extract(paths: Sources, output: Target, part: PartOption = None) -> None:
    """Write the melody alone, as one track named Melody."""
    if _is_many(paths, output, part):
        follow(melograft.extract_all(*paths, into=output), "Extracting melodies", _say_written)
    else:
        outputs = checked_outputs("extract", paths, output, suffix=Format.MIDI.suffix)
        say(*map(str, collection.extract(opened(paths[0], part), outputs)))


def export(
    file: Annotated[Path, typer.Argument(help="A MIDI file, or a project for its current take or song.")],
    output: Target,
    notes_only: Annotated[
        bool, typer.Option("--notes-only", help="Leave out tempo, programs and controllers.")
    ] = False,
) -> None:
    """Write a MIDI or project file as clean type 1 MIDI."""
    (target,) = checked_outputs("export", [file], output, suffix=Format.MIDI.suffix)
    if notes_only and target.format is not Format.MIDI:
        raise InvalidInput(f"--notes-only is for MIDI, which {output} is not.")
    collection.copy(opened(file), target, notes_only=notes_only)
    say(str(target.path))


def render(
    paths: Sources,
    output: Target,
    pair: Annotated[bool, typer.Option("--pair", help="Also write the melody alone, as NAME-melody.wav.")] = False,
    part: PartOption = None,
) -> None:
    """Write a song as WAV audio. No sound device is needed."""
    if _is_many(paths, output, part):
        follow(melograft.render_all(*paths, into=output, pair=pair), "Rendering", _say_written)
    else:
        endings = [collection.MELODY_ENDING] if pair else []
        outputs = checked_outputs("render", paths, output, endings, suffix=Format.WAV.suffix)
        say(*map(str, collection.render(opened(paths[0], part), outputs)))


def _is_many(paths: list[Path], output: str, part: int | None) -> bool:
    many = len(paths) > 1 or os.path.isdir(paths[0])
    if many and part is not None:
        raise InvalidInput("--part needs one song, since each song has its own parts.")
    if many and not is_folder(output) and Path(output).suffix[1:2].isalpha():
        raise InvalidInput(f"Several songs cannot go into the one file {output}. Give -o a folder, ending with /.")
    return many


def _say_written(outcome: collection.Outcome[collection.Files]) -> None:
    say(*map(str, outcome.result or ()))
