"""Asking for takes, and bringing them into the project."""

from dataclasses import dataclass, replace
from functools import partial

from melograft.engine.editing import excerpts, jobs, locks
from melograft.engine.editing.document import Selection
from melograft.engine.errors import InvalidInput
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
    lead_in: int  # of the takes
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
    brief = project.brief
    if project.method is Method.GRAFT:
        if not (reference := project.reference):
            raise InvalidInput("Choose a form first: drag a song, some phrases or a form from the shelf onto the roll.")
        return _graft_order(project, content, project.content, reference, batch, seed)

    if isinstance(brief.chords, ChordSource):
        brief = replace(brief, chords=ChordSource.FOLLOW)
    recipe = f"{content.title}, varied"
    if project.method is Method.REHARMONISE:
        if isinstance(brief.chords, ChordSource) and brief.key is None:
            raise InvalidInput("Type the new chords, or choose another key or mode.")
        brief = replace(brief, freedom=0)
        recipe = f"{content.title} in {brief.key}" if brief.key else f"{content.title} over new chords"
    return Order(
        partial(jobs.variations, content.sheet, brief, content.locks, seed), content, recipe, batch, content.lead_in
    )


def _graft_order(project: Project, content: Piece, used: Excerpt, reference: Reference, batch: int, seed: int) -> Order:
    material, pickup_bars = excerpts.excerpt_of(content.sheet, used.bars)
    model, lead_in = (
        (reference.sheet or reference.form, 0) if isinstance(reference, KeptForm) else _cut(project, reference)
    )
    if excerpts.opens_with_pickup(material) and not excerpts.has_room_for_pickup(model):
        model, lead_in = excerpts.with_lead_in(model), 1
    job = partial(jobs.grafts, material, model, project.brief, seed)
    recipe = f"{project.name_of(used)} in the form of {project.name_of(reference)}"
    first_bar = used.bars.start - pickup_bars if used.bars else 0
    return Order(job, content, recipe, batch, lead_in, first_bar, same_bars=False)


def _cut(project: Project, excerpt: Excerpt) -> tuple[Sheet, int]:
    piece = project.piece(excerpt.piece)
    assert piece
    return excerpts.excerpt_of(piece.sheet, excerpt.bars) if excerpt.bars else (piece.sheet, piece.lead_in)


def order_again(project: Project, selection: Selection, batch: int, seed: int) -> Order:
    """New notes for the selection in the content, to fit both sides. Its key and chords stay."""
    content = project.content and project.piece(project.content.piece)
    if not (content and (bars := locks.selected_bars(content, selection))):
        raise InvalidInput("Select the bars or notes to write again.")
    brief = Brief(project.brief.freedom, pitch_range=project.brief.pitch_range, pattern=project.brief.pattern)
    job = partial(jobs.variations, content.sheet, brief, locks.around(content, selection), seed)
    return Order(job, content, f"{content.title} with {content.bars_name(bars)} written again", batch, content.lead_in)


def piece_for(take: Take, order: Order, project: Project, piece_id: int) -> Piece | None:
    """None if the batch already has the very same take."""
    siblings = (piece for piece in project.takes if piece.lineage and piece.lineage.batch == order.batch)
    if any(piece.song.parts == take.sheet.song.parts for piece in siblings):
        return None
    content, lead_in = order.content, order.lead_in

    def as_numbered(origin: Origin) -> Origin:
        own = origin.making in (Making.REPEATED, Making.VARIED)
        shift = -lead_in if own else order.first_bar - content.lead_in
        return origin if origin.bar is None else replace(origin, bar=origin.bar + shift)

    song_title = content.lineage.song_title if content.lineage else content.title
    origins = tuple(map(as_numbered, take.origins))
    lineage = Lineage(content.id, song_title, order.recipe, order.batch, take.seed, origins, take.form_match)
    piece = Piece(piece_id, take.sheet, lead_in=lead_in, lineage=lineage)
    if order.same_bars:
        piece = replace(piece, locks=locks.carried_over(content, take.sheet))
    titles = {piece.title for piece in project.takes}
    number = next(n for n in range(len(project.takes) + 1, 2**31) if f"Take {n}" not in titles)
    return piece.renamed(f"Take {number}")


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
