"""Asking for takes, and bringing them into the project."""

from dataclasses import dataclass, replace
from functools import partial

from melograft.engine.editing import jobs, locks
from melograft.engine.editing.document import Selection
from melograft.engine.errors import InvalidInput
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Excerpt, KeptForm, Lineage, Method, Piece, Project, Reference
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Making, Origin, Take


@dataclass(frozen=True)
class Order:
    """One batch of takes."""

    job: jobs.Job
    content: Piece
    recipe: str
    batch: int
    lead_in: int  # as the composer set it in the piece whose bars the takes have
    first_bar: int = 0  # of the content, where only some of its bars are used
    same_bars: bool = True  # the takes have the content's bars, so its locks still apply


def needed(project: Project) -> list[Piece]:
    """The pieces that must have been read before takes can be ordered."""
    sources = (project.content, project.reference if project.method is Method.GRAFT else None)
    return [piece for source in sources if isinstance(source, Excerpt) and (piece := project.piece(source.piece))]


def order(project: Project, batch: int, seed: int) -> Order:
    """What the project's content, form, method and brief ask for."""
    content = project.content and project.piece(project.content.piece)
    if not (content and project.content):
        raise InvalidInput("Choose a song first: its melody is the content of the takes.")
    if project.method is Method.GRAFT:
        if not (reference := project.reference):
            raise InvalidInput("Choose a form first: drag a song, some phrases or a form from the shelf onto the roll.")
        return _graft_order(project, content, project.content, reference, batch, seed)

    brief, recipe = _for_varying(project.brief), f"{content.title}, varied"
    if project.method is Method.REHARMONISE:
        if isinstance(brief.chords, ChordSource) and brief.key is None:
            raise InvalidInput("Type the new chords, or choose another key or mode.")
        brief = replace(brief, freedom=0)
        recipe = f"{content.title} in {brief.key}" if brief.key else f"{content.title} over new chords"
    # Bars that were selected only to lock them are not the ones to vary.
    bars = project.content.bars
    only = bars if bars and not content.locks.bars.issuperset(bars) else None
    job = partial(jobs.variations, content.sheet, brief, content.locks, seed, only)
    return Order(job, content, recipe, batch, content.lead_in)


def _for_varying(brief: Brief) -> Brief:
    """A source of chords is chosen for grafts, and stays in the panel."""
    return replace(brief, chords=ChordSource.FOLLOW) if isinstance(brief.chords, ChordSource) else brief


def _graft_order(project: Project, content: Piece, used: Excerpt, reference: Reference, batch: int, seed: int) -> Order:
    material, _ = _cut(project, used)
    model, lead_in = (
        (reference.sheet or reference.form, 0) if isinstance(reference, KeptForm) else _cut(project, reference)
    )
    job = partial(jobs.grafts, material, model, project.brief, seed)
    recipe = f"{project.name_of(used)} in the form of {project.name_of(reference)}"
    first_bar = used.bars.stop - material.song.bar_count if used.bars else 0
    return Order(job, content, recipe, batch, lead_in, first_bar, same_bars=False)


def _cut(project: Project, excerpt: Excerpt) -> tuple[Sheet, int]:
    piece = project.piece(excerpt.piece)
    assert piece
    return (piece.sheet.excerpt(excerpt.bars), 0) if excerpt.bars else (piece.sheet, piece.lead_in)


def order_again(project: Project, selection: Selection, batch: int, seed: int) -> Order:
    """New notes for the selection in the content, to fit both sides. The brief applies to it alone."""
    content = project.content and project.piece(project.content.piece)
    if not (content and (bars := locks.selected_bars(content, selection))):
        raise InvalidInput("Select the bars or notes to write again.")
    job = partial(
        jobs.variations, content.sheet, _for_varying(project.brief), locks.around(content, selection), seed, bars
    )
    return Order(job, content, f"{content.title} with {content.bars_name(bars)} written again", batch, content.lead_in)


def piece_for(take: Take, order: Order, project: Project, piece_id: int) -> Piece | None:
    """None if the batch already has the very same take."""
    siblings = (piece for piece in project.takes if piece.lineage and piece.lineage.batch == order.batch)
    if any(piece.song.parts == take.sheet.song.parts for piece in siblings):
        return None
    content, lead_in = order.content, max(order.lead_in, take.sheet.song.lead_in)

    def as_numbered(origin: Origin) -> Origin:
        own = origin.making in (Making.REPEATED, Making.VARIED)
        shift = -lead_in if own else order.first_bar - content.lead_in
        return origin if origin.bar is None else replace(origin, bar=origin.bar + shift)

    song_title = content.lineage.song_title if content.lineage else content.title
    origins = tuple(map(as_numbered, take.origins))
    lineage = Lineage(content.id, song_title, order.recipe, order.batch, take.seed, origins, take.form_match)
    piece = Piece(piece_id, take.sheet, lead_in=lead_in, lineage=lineage)
    if order.same_bars:
        piece = replace(piece, corrected=content.corrected, locks=content.locks, mix=_mix_for(take.sheet, content))
    titles = {piece.title for piece in project.takes}
    number = next(n for n in range(len(project.takes) + 1, 2**31) if f"Take {n}" not in titles)
    return piece.renamed(f"Take {number}")


def _mix_for(varied: Sheet, content: Piece) -> Mix:
    """Each part keeps its strip, wherever it now stands."""
    places = [(part.name, part.channel) for part in content.song.parts]
    strips = [content.mix.strip(index) for index in range(len(places))]
    if places != [(part.name, part.channel) for part in varied.song.parts][: len(places)]:
        by_place = dict(zip(places, strips, strict=True))
        strips = [by_place.get((part.name, part.channel), Strip()) for part in varied.song.parts]
        strips[varied.melody.part or 0] = content.mix.strip(content.sheet.melody.part or 0)
    return Mix(tuple(strips)) if content.mix.strips else content.mix


def as_song(take: Piece, piece_id: int) -> Piece:
    """A copy that is a song in its own right."""
    return replace(take.renamed(take.full_title), id=piece_id, lineage=None, starred=False)


def kept(project: Project, reference: Reference) -> KeptForm:
    """The form with all that a graft needs of it, and none of its song's backing."""
    if isinstance(reference, KeptForm):
        return reference
    sheet, _ = _cut(project, reference)
    part = replace(sheet.song.parts[sheet.melody.part or 0], notes=sheet.tune)
    song = replace(sheet.song, parts=(part,), lyrics=(), least_ticks=sheet.song.end)
    lead_sheet = Sheet(song, replace(sheet.melody, part=0, confidences=()), sheet.harmony, sheet.form)
    return KeptForm(project.name_of(reference), sheet.form, lead_sheet)
