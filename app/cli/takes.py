"""`graft`, `vary` and `blend`: new takes from the generator."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import melograft
from melograft.cli.brief import (
    Bars,
    Chords,
    Count,
    Explain,
    Freedom,
    Humanise,
    Lender,
    NewKey,
    Options,
    PitchRange,
    Playing,
    Seed,
    Shapes,
    Target,
    text_option,
)
from melograft.cli.output import checked_outputs
from melograft.cli.source import Source
from melograft.cli.terminal import DrumsOption, PartOption, PitchedOption, opened, say, say_written, warn
from melograft.engine.errors import InvalidInput
from melograft.engine.files.formats import Format
from melograft.engine.music.form import Form
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Numerals, Progression
from melograft.engine.music.typed import parse_bars, parse_form
from melograft.outputs import Output
lazy from melograft.engine.jobs.batches import Batch, piece_for
lazy from melograft.engine.jobs.work import Job
lazy from melograft.engine.music.project import Piece, Project


def graft(
    content: Annotated[Path, typer.Argument(help="The song whose material is used.")],
    form: Annotated[str, text_option("--form", "REFERENCE", 'A song, or a typed form: AABA, "A8 A8 B4 A8", sentence.')],
    output: Target,
    bars: Bars = None,
    form_bars: Annotated[str | None, text_option("--form-bars", "1-8", "Use only these bars of the reference.")] = None,
    seed: Seed = 0,
    count: Count = 1,
    freedom: Freedom = Brief.freedom,
    chords: Chords = ChordSource.FOLLOW.value,
    key: NewKey = None,
    pitch_range: PitchRange = None,
    pattern: Playing = Brief.pattern,
    band: Lender = None,
    shapes: Shapes = None,
    humanise: Humanise = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
    hook_in: Annotated[
        str | None,
        text_option("--hook-in", "SECTION", "The section, by name or letter, that the song's opening becomes."),
    ] = None,
    form_part: Annotated[int | None, text_option("--form-part", "N", "The same for the reference.")] = None,
    explain: Explain = False,
) -> None:
    """Put one song's material into another song's form."""
    outputs = _outputs("graft", [content, Path(form), *filter(None, [band])], output, count)
    asked = Brief(freedom, pattern=pattern, humanise=humanise, hook_in=hook_in)
    options = Options.typed(asked, chords, key, pitch_range, shapes, band)
    reference: Sheet | Form
    if os.path.isfile(form) or re.search(r"\.\w{2,}$|^[~.]*[/\\]", form):
        source = Source.of(opened(content, part, drums, pitched), bars)
        reference = Source.of(opened(Path(form), form_part), form_bars).sheet
    else:
        if form_part is not None:
            raise InvalidInput("A typed form has no parts. Give --form a song, or leave out --form-part.")
        reference = _typed_form(form, form_bars, options.brief.chords)
        source = Source.of(opened(content, part, drums, pitched), bars)
    brief = options.brief_for(source.sheet.harmony.key)
    job = partial(melograft.graft, source.sheet, reference, brief, seed, count)
    recipe = f"{source.song.title} in the form of {reference if isinstance(reference, Form) else reference.song.title}"
    batch = Batch(job, source.piece, recipe, id=0, lead_in=0, first_bar=source.chosen.start, same_bars=False)
    _write(batch, outputs, count, explain)


def vary(
    file: Annotated[Path, typer.Argument(help="The song to vary.")],
    output: Target,
    bars: Bars = None,
    seed: Seed = 0,
    count: Count = 1,
    freedom: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="X", help="0 to 1. By default 0.3, or 0 with new chords, key or band."),
    ] = None,
    chords: Annotated[
        str, text_option("--chords", "CHORDS", 'Other chords for the tune: new, or typed: "C G Am F".')
    ] = "",
    key: NewKey = None,
    pitch_range: PitchRange = None,
    only: Annotated[str | None, text_option("--only", "7-8", "Write only these bars anew, to fit both sides.")] = None,
    lock: Annotated[str, text_option("--lock", "1-6,9", "Keep these bars exactly.")] = "",
    lock_notes: Annotated[str, text_option("--lock-notes", "7:1,8:3", "Keep these notes; 8:3 is bar 8's third.")] = "",
    keep_rhythm: Annotated[str, text_option("--keep-rhythm", "BARS|all", "Keep the rhythm of these bars.")] = "",
    keep_pitches: Annotated[str, text_option("--keep-pitches", "BARS|all", "Keep the pitches of these bars.")] = "",
    pattern: Playing = Brief.pattern,
    band: Lender = None,
    shapes: Shapes = None,
    humanise: Humanise = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
    explain: Explain = False,
) -> None:
    """New material in the same form, or the same tune over other chords."""
    outputs = _outputs("vary", [file, *filter(None, [band])], output, count)
    if freedom is None:
        freedom = 0 if (chords or key or band) and not only else Brief.freedom
    asked = Brief(freedom, pattern=pattern, humanise=humanise)
    options = Options.typed(asked, chords or ChordSource.FOLLOW, key, pitch_range, shapes, band)
    if options.brief.chords == ChordSource.REFERENCE:
        raise InvalidInput("vary has no reference to take chords from. Type the chords, or use graft.")
    if only and band:
        raise InvalidInput("--only leaves the band as it is, so it cannot be given with --band.")
    source = Source.of(opened(file, part, drums, pitched), bars)
    locks = Locks(source.notes(lock_notes), source.bars(lock), source.bars(keep_rhythm), source.bars(keep_pitches))
    chosen = source.bars(only) if only else None
    harmony, lines = source.sheet.harmony, source.sheet.song.bar_lines
    brief = options.brief_for(harmony.key_at(int(lines[min(chosen)])) if chosen else harmony.key)
    job = partial(melograft.vary, source.sheet, brief, locks, seed, count, chosen)
    _write(_in_place(job, source, f"{source.song.title}, varied"), outputs, count, explain)


def blend(
    first: Annotated[Path, typer.Argument(help="The song whose bars, key and band the takes have.")],
    second: Annotated[Path, typer.Argument(help="The song whose tune is blended in.")],
    output: Target,
    amount: Annotated[float, typer.Option(min=0, max=1, metavar="X", help="0 is the first tune, 1 the second.")] = 0.5,
    bars: Bars = None,
    second_bars: Annotated[str | None, text_option("--second-bars", "1-8", "The same for the second song.")] = None,
    seed: Seed = 0,
    count: Count = 1,
    pitch_range: PitchRange = None,
) -> None:
    """A tune between two others."""
    outputs = _outputs("blend", [first, second], output, count)
    brief = Options.typed(Brief(), ChordSource.FOLLOW, None, pitch_range, None, None).brief
    source, other = Source.of(opened(first), bars), Source.of(opened(second), second_bars)
    job = partial(melograft.blend, source.sheet, other.sheet, amount, brief, seed, count)
    _write(
        _in_place(job, source, f"{source.song.title} blended with {other.song.title}"), outputs, count, explain=False
    )


def _in_place(job: Job, source: Source, recipe: str) -> Batch:
    """For takes that have the source's own bars."""
    whole = source.sheet is source.whole
    return Batch(job, source.piece, recipe, 0, source.piece.lead_in * whole, source.chosen.start, same_bars=whole)


def _typed_form(typed: str, bars: str | None, chords: ChordSource | Progression | Numerals) -> Form:
    form = parse_form(typed)
    if chords == ChordSource.REFERENCE:
        raise InvalidInput("A typed form has no chords. Give --form a song, or type the chords.")
    if bars is None:
        return form
    if (chosen := parse_bars(bars)).stop > form.bar_count:
        raise InvalidInput(f"The form {form} has {form.bar_count} bars, so it has no bar {chosen.stop}.")
    return form.of_bars(chosen)


def _outputs(command: str, inputs: list[Path], typed: str, count: int) -> list[Output]:
    """A file for each take, or one project for them all."""
    numbers = () if Format.PROJECT.matches(typed) else range(2, count + 1)
    return checked_outputs(command, inputs, typed, [f"-{number}" for number in numbers])


def _write(batch: Batch, outputs: list[Output], count: int, explain: bool) -> None:
    """Each take becomes a piece as it would in the window, so that its file holds what the window would export."""
    project, made = Project((batch.content,)).showing(batch.content.id), 0
    as_project = outputs[0].format is Format.PROJECT
    for take in batch.job():
        if not (piece := piece_for(take, batch, project, len(project.pieces) + 1)):
            continue
        if as_project:
            project = project.added(piece)
        else:
            say_written(outputs[made].path, outputs[made].write(piece.mixed))
        made += 1
        if explain:
            _explain(piece)
    if project.takes:
        outputs[0].write_project(project.showing(project.takes[0].id))
        say(str(outputs[0].path))
    if made < count:
        warn(f"These limits left room for only {made} of the {count} takes.")


def _explain(take: Piece) -> None:
    assert take.lineage
    form = take.sheet.form
    labels = {phrase.first_bar: phrase.label for phrase in form.phrases}
    say(f"  Form {form}, followed to {take.lineage.form_match:.0%}")
    for bar, origin in enumerate(take.lineage.origins):
        say(f"  {labels.get(bar, ''):3} {take.bar_number(bar):3}  {origin}")
