"""`extract`, `export` and `render`: a song in another shape."""

import os
from pathlib import Path
from typing import Annotated

import typer

import melograft
from melograft import collection
from melograft.cli.terminal import PartOption, follow, opened, say
from melograft.engine.errors import InvalidInput
from melograft.engine.files.atomic import protect

Sources = Annotated[list[Path], typer.Argument(help="A MIDI or project file; or several, or folders of them.")]
Output = Annotated[Path, typer.Option("-o", "--output", help="The file to write; for many songs, the folder.")]


def extract(paths: Sources, output: Output, part: PartOption = None) -> None:
    """Write the melody alone, as one track named Melody."""
    if _is_many(paths, output, part):
        follow(melograft.extract_all(*paths, into=output), "Extracting melodies", _say_written)
    else:
        protect(paths, [output])
        say(*map(str, collection.extract(opened(paths[0]), paths[0], (output,), part)))


def export(
    file: Annotated[Path, typer.Argument(help="A MIDI file, or a project for its current take or song.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The MIDI file to write.")],
    notes_only: Annotated[
        bool, typer.Option("--notes-only", help="Leave out tempo, programs and controllers.")
    ] = False,
) -> None:
    """Write a MIDI or project file as clean type 1 MIDI."""
    protect([file], [output])
    melograft.write_midi(opened(file), output, notes_only=notes_only)
    say(str(output))


def render(
    paths: Sources,
    output: Output,
    pair: Annotated[bool, typer.Option("--pair", help="Also write the melody alone, as NAME-melody.wav.")] = False,
    part: PartOption = None,
) -> None:
    """Write a song as WAV audio. No sound device is needed."""
    if _is_many(paths, output, part):
        follow(melograft.render_all(*paths, into=output, pair=pair), "Rendering", _say_written)
    else:
        outputs = (output, output.with_name(output.stem + collection.MELODY_WAV)) if pair else (output,)
        protect(paths, outputs)
        say(*map(str, collection.render(opened(paths[0]), paths[0], outputs, part)))


def _is_many(paths: list[Path], output: Path, part: int | None) -> bool:
    """Whether the output is a folder to fill."""
    many = len(paths) > 1 or os.path.isdir(paths[0]) or os.path.isdir(output)
    if many and part is not None:
        raise InvalidInput("--part needs one song and one output file, since each song has its own parts.")
    if many and output.suffix.lower() in (".mid", ".wav") and not os.path.isdir(output):
        raise InvalidInput(f"Several songs cannot go into the one file {output}. Give -o a folder.")
    return many


def _say_written(outcome: collection.Outcome[collection.Files]) -> None:
    say(*map(str, outcome.result or ()))
