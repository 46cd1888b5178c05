"""`extract`, `export` and `render`: a song in another shape."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import melograft
from melograft import collection
from melograft.cli.output import checked_outputs, is_folder
from melograft.cli.terminal import DrumsOption, PartOption, PitchedOption, follow, opened, say, say_written
from melograft.engine.errors import InvalidInput
from melograft.engine.files.formats import Format
from melograft.engine.notation.paper import Paper

Sources = Annotated[list[Path], typer.Argument(help="MIDI, MusicXML or project files, or folders of songs.")]
Target = Annotated[
    str,
    typer.Option(
        "-o", "--output", metavar="PATH", help="A .mid, .musicxml, .pdf, .txt, .wav or .melograft file, or a folder/."
    ),
]


def extract(
    paths: Sources, output: Target, part: PartOption = None, drums: DrumsOption = None, pitched: PitchedOption = None
) -> None:
    """Write the melody alone, as one track named Melody."""
    if _is_many(paths, output, part is not None or bool(drums or pitched)):
        follow(melograft.extract_all(*paths, into=output), "Extracting melodies", _say_written)
    else:
        outputs = checked_outputs("extract", paths, output, suffix=Format.MIDI.suffix)
        say(*map(str, collection.extract(opened(paths[0], part, drums, pitched), outputs)))


def export(
    file: Annotated[Path, typer.Argument(help="A MIDI or MusicXML file, or a project for its current take or song.")],
    output: Target,
    notes_only: Annotated[
        bool, typer.Option("--notes-only", help="Leave out tempo, programs and controllers.")
    ] = False,
    key: Annotated[str | None, typer.Option("--key", metavar="KEY", help="Transpose to this key, such as Bb.")] = None,
    paper: Annotated[
        Paper | None, typer.Option(case_sensitive=False, help="For a PDF. By default, your country's usual size.")
    ] = None,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
) -> None:
    """Write a song as clean type 1 MIDI, as a lead sheet (.pdf, .musicxml) or as a chord chart (.txt)."""
    (target,) = checked_outputs("export", [file], output, suffix=Format.MIDI.suffix)
    if notes_only and target.format is not Format.MIDI:
        raise InvalidInput(f"--notes-only is for MIDI, which {output} is not.")
    if paper and target.format is not Format.PDF:
        raise InvalidInput(f"--paper is for a PDF, which {output} is not.")
    target, wanted = replace(target, paper=paper), None if key is None else melograft.parse_key(key)
    notices = collection.copy(opened(file, part, drums, pitched), target, notes_only=notes_only, key=wanted)
    say_written(target.path, notices)


def render(
    paths: Sources,
    output: Target,
    pair: Annotated[bool, typer.Option("--pair", help="Also write the melody alone, as NAME-melody.wav.")] = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
) -> None:
    """Write a song as WAV audio. No sound device is needed."""
    if _is_many(paths, output, part is not None or bool(drums or pitched)):
        follow(melograft.render_all(*paths, into=output, pair=pair), "Rendering", _say_written)
    else:
        endings = [collection.MELODY_ENDING] if pair else []
        outputs = checked_outputs("render", paths, output, endings, suffix=Format.WAV.suffix)
        say(*map(str, collection.render(opened(paths[0], part, drums, pitched), outputs)))


def _is_many(paths: list[Path], output: str, names_parts: bool) -> bool:
    many = len(paths) > 1 or os.path.isdir(paths[0])
    if many and names_parts:
        raise InvalidInput("--part, --drums and --pitched need one song, since each song has its own parts.")
    if many and not is_folder(output) and Path(output).suffix[1:2].isalpha():
        raise InvalidInput(f"Several songs cannot go into the one file {output}. Give -o a folder, ending with /.")
    return many


def _say_written(outcome: collection.Outcome[collection.Files]) -> None:
    say(*map(str, outcome.result or ()))
