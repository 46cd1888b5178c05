"""`graft` and `vary`: new takes from the generator."""

import os
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import melograft
from melograft.cli.bars import sheet_bars
from melograft.cli.output import checked_outputs
from melograft.cli.terminal import DrumsOption, PartOption, PitchedOption, opened, say, say_written, warn
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.files.formats import Format
from melograft.engine.generation.plan.request import chords_or_source
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Brief, ChordSource, Locks, Numerals, Pattern, Progression
from melograft.engine.music.typed import parse_bars, parse_form, parse_key, parse_pitch_range
from melograft.outputs import Output
from melograft.song_file import SongFile
lazy from melograft.engine.editing.takes import as_song
lazy from melograft.engine.jobs.batches import Batch, piece_for
lazy from melograft.engine.music.project import Piece, Project


def _text(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help)


Target = Annotated[
    str,
    typer.Option(
        "-o", "--output", metavar="FILE", help="A .mid or .wav file, then -2, -3 and so on; or one .melograft project."
    ),
]
Bars = Annotated[str | None, _text("--bars", "9-16", "Use only these bars of the song.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same takes.")]
Count = Annotated[int, typer.Option("--takes", min=1, max=100, metavar="N", help="How many different takes to write.")]
Freedom = Annotated[float, typer.Option(min=0, max=1, metavar="X", help="0 stays close to the song; 1 is wholly new.")]
Chords = Annotated[str, _text("--chords", "CHORDS", 'follow, content, reference, or typed: "C G Am F".')]
NewKey = Annotated[
    str | None, _text("--key", "KEY", 'Move the take to a key ("Bb", "F# minor"), or just major or minor.')
]
PitchRange = Annotated[str | None, _text("--range", "A3-D5", "Keep the melody between these pitches.")]
Playing = Annotated[Pattern, typer.Option(help="A built-in band, in place of the song's own.")]
Lender = Annotated[Path | None, _text("--band", "FILE", "Borrow this song's band.")]
Humanise = Annotated[bool, typer.Option("--humanise", "--humanize", help="Loosen the timing.")]
Explain = Annotated[bool, typer.Option("--explain", help="Print where each bar came from.")]


def graft(
    content: Annotated[Path, typer.Argument(help="The song whose material is used.")],
    form: Annotated[str, _text("--form", "REFERENCE", 'A song, or a typed form: AABA, "A8 A8 B4 A8", sentence.')],
    output: Target,
    bars: Bars = None,
    form_bars: Annotated[str | None, _text("--form-bars", "1-8", "Use only these bars of the reference.")] = None,
    seed: Seed = 0,
    count: Count = 1,
    freedom: Freedom = Brief.freedom,
    chords: Chords = ChordSource.FOLLOW.value,
    key: NewKey = None,
    pitch_range: PitchRange = None,
    pattern: Playing = Brief.pattern,
    band: Lender = None,
    humanise: Humanise = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
    form_part: Annotated[int | None, _text("--form-part", "N", "The same for the reference.")] = None,
    explain: Explain = False,
) -> None:
    """Put one song's material into another song's form."""
    outputs = _outputs("graft", [content, Path(form), *filter(None, [band])], output, count)
    wishes = _Wishes.typed(chords, key, pitch_range)
    reference: Sheet | Form
    if os.path.isfile(form) or re.search(r"\.\w{2,}$|^[~.]*[/\\]", form):
        source = _Source.of(opened(content, part, drums, pitched), bars)
        reference = _Source.of(opened(Path(form), form_part), form_bars).sheet
    else:
        if form_part is not None:
            raise InvalidInput("A typed form has no parts. Give --form a song, or leave out --form-part.")
        reference = _typed_form(form, form_bars, wishes.chords)
        source = _Source.of(opened(content, part, drums, pitched), bars)
    brief = wishes.brief(source.sheet, freedom, pattern, band, humanise)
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
    chords: Annotated[str, _text("--chords", "CHORDS", 'Other chords for the tune: "C G Am F".')] = "",
    key: NewKey = None,
    pitch_range: PitchRange = None,
    only: Annotated[str | None, _text("--only", "7-8", "Write only these bars anew, to fit both sides.")] = None,
    lock: Annotated[str, _text("--lock", "1-6,9", "Keep these bars exactly.")] = "",
    lock_notes: Annotated[str, _text("--lock-notes", "7:1,8:3", "Keep these notes; 8:3 is bar 8's third.")] = "",
    keep_rhythm: Annotated[str, _text("--keep-rhythm", "BARS|all", "Keep the rhythm of these bars.")] = "",
    keep_pitches: Annotated[str, _text("--keep-pitches", "BARS|all", "Keep the pitches of these bars.")] = "",
    pattern: Playing = Brief.pattern,
    band: Lender = None,
    humanise: Humanise = False,
    part: PartOption = None,
    drums: DrumsOption = None,
    pitched: PitchedOption = None,
    explain: Explain = False,
) -> None:
    """New material in the same form, or the same tune over other chords."""
    outputs = _outputs("vary", [file, *filter(None, [band])], output, count)
    wishes = _Wishes.typed(chords or ChordSource.FOLLOW, key, pitch_range)
    if wishes.chords == ChordSource.REFERENCE:
        raise InvalidInput("vary has no reference to take chords from. Type the chords, or use graft.")
    if only and band:
        raise InvalidInput("--only leaves the band as it is, so it cannot be given with --band.")
    source = _Source.of(opened(file, part, drums, pitched), bars)
    locks = Locks(source.notes(lock_notes), source.bars(lock), source.bars(keep_rhythm), source.bars(keep_pitches))
    if freedom is None:
        freedom = 0 if (chords or key or band) and not only else Brief.freedom
    brief = wishes.brief(source.sheet, freedom, pattern, band, humanise)
    job = partial(melograft.vary, source.sheet, brief, locks, seed, count, source.bars(only) if only else None)
    whole = bars is None
    lead_in = source.piece.lead_in if whole else 0
    batch = Batch(job, source.piece, f"{source.song.title}, varied", 0, lead_in, source.chosen.start, same_bars=whole)
    _write(batch, outputs, count, explain)


@dataclass(frozen=True)
class _Wishes:
    """The typed options, which are checked before the wait for the models."""

    chords: ChordSource | Progression | Numerals
    key: Key | bool | None  # a bool asks only for minor or major, on the song's own tonic
    pitch_range: tuple[int, int] | None

    @classmethod
    def typed(cls, chords: str, key: str | None, pitch_range: str | None) -> _Wishes:
        modes = {"major": False, "minor": True}
        return cls(
            chords_or_source(chords),
            None if key is None else modes[key.lower()] if key.lower() in modes else parse_key(key),
            None if pitch_range is None else parse_pitch_range(pitch_range),
        )

    def brief(self, sheet: Sheet, freedom: float, pattern: Pattern, band: Path | None, humanise: bool) -> Brief:
        key = Key(sheet.harmony.key.tonic, self.key) if isinstance(self.key, bool) else self.key
        return Brief(
            freedom, self.chords, self.pitch_range, key, pattern, humanise, band=opened(band).sheet if band else None
        )


@dataclass(frozen=True)
class _Source:
    """A song cut to the chosen bars. Typed bar numbers still count from the start of its file."""

    song: Song
    piece: Piece
    whole: Sheet
    chosen: range
    sheet: Sheet

    @classmethod
    def of(cls, file: SongFile, bars: str | None) -> _Source:
        file.require_melody()
        song, whole = file.song, file.sheet
        chosen = range(whole.song.bar_count) if bars is None else sheet_bars(bars, song, whole)
        sheet = whole if bars is None else whole.excerpt(chosen)
        chosen = range(chosen.stop - sheet.song.bar_count, chosen.stop)  # with the bar of its pickup
        if not len(sheet.tune):
            raise NoMelody(f"{file.path.name} has no melody in bars {bars}.")
        return cls(song, replace(as_song(file.piece, 1), locks=Locks()), whole, chosen, sheet)

    def bars(self, typed: str) -> frozenset[int]:
        """`1-6,9` or `all`, as bars of `sheet`."""
        if typed.lower() == "all":
            return frozenset(range(len(self.chosen)))
        bars = {bar for item in _items(typed) for bar in sheet_bars(item, self.song, self.whole)}
        if not bars <= set(self.chosen):
            raise InvalidInput(f"Bars {typed} lie outside --bars. Both count from the start of {self.song.title}.")
        return frozenset(bar - self.chosen.start for bar in bars)

    def notes(self, typed: str) -> frozenset[int]:
        """The ids of `7:1,8:3`: bar 7's first note of the tune, and bar 8's third."""
        ids = set()
        for item in _items(typed):
            if not (place := re.fullmatch(r"([0-9]{1,5}) ?: ?([0-9]{1,3})", item)):
                raise InvalidInput(f"{item!r} is not a note. Type its bar and its place in that bar, such as 8:3.")
            bar = min(self.bars(place[1]))
            notes = self.sheet.tune[self.sheet.song.bar_at(self.sheet.tune.onset) == bar]
            if not 1 <= int(place[2]) <= len(notes):
                raise InvalidInput(
                    f"Bar {place[1]} of {self.song.title} has {len(notes)} notes, so no note {place[2]}."
                )
            ids.add(int(notes.id[int(place[2]) - 1]))
        return frozenset(ids)


def _items(typed: str) -> list[str]:
    return [item.strip() for item in re.split("[,;]", typed) if item.strip()]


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
