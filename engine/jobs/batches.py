"""From a project's choices to the job that makes its takes, and from each take to a piece."""

from dataclasses import dataclass, replace
from functools import partial

from melograft.engine.editing import links, locks
from melograft.engine.editing.choices import section_names
from melograft.engine.editing.document import Selection
from melograft.engine.editing.takes import cut_out
from melograft.engine.errors import InvalidInput
from melograft.engine.jobs import work
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Excerpt, KeptForm, Lineage, Method, Piece, Project, Reference
from melograft.engine.music.sections import sections
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Making, Origin, Shape, Take


@dataclass(frozen=True)
class Batch:
    """Takes that are made together: their job, and what turns its results into pieces."""

    job: work.Job
    content: Piece
    recipe: str
    id: int
    lead_in: int  # as the composer set it in the piece whose bars the takes have
    first_bar: int = 0  # of the content, where only some of its bars are used
    same_bars: bool = True  # the takes have the content's bars, so its locks still apply
    replaces: range | None = None  # the takes are the content, with other music in these bars


def sources(project: Project) -> list[Piece]:
    """The pieces that must have been read before takes can be made."""
    chosen = (project.content, project.reference if project.method is Method.GRAFT else None)
    return [piece for source in chosen if isinstance(source, Excerpt) and (piece := project.piece(source.piece))]


def for_project(project: Project, batch_id: int, seed: int) -> Batch:
    """What the project's content, form, method and brief ask for."""
    content = project.content and project.piece(project.content.piece)
    if not (content and project.content):
        raise InvalidInput("Choose a song first: its melody is the content of the takes.")
    if project.method is Method.GRAFT:
        if not (reference := project.reference):
            raise InvalidInput("Choose a form first: drag a song, some phrases or a form from the shelf onto the roll.")
        return _for_graft(project, content, project.content, reference, batch_id, seed)

    brief, recipe = _brief(project), f"{content.title}, varied"
    if project.method is Method.REHARMONISE:
        untyped = isinstance(brief.chords, ChordSource) and brief.key is None
        brief = _chords_only(replace(brief, chords=ChordSource.NEW) if untyped else brief)
        recipe = f"{content.title} in {brief.key}" if brief.key else f"{content.title} over new chords"
    only = locks.bars_to_vary(content, project.content.bars)
    job = partial(work.variations, content.sheet, brief, content.locks, seed, only)
    return Batch(job, content, recipe, batch_id, content.lead_in, replaces=only)


def for_blend(project: Project, other_id: int, amount: float, batch_id: int, seed: int) -> Batch:
    content, other = project.content and project.piece(project.content.piece), project.piece(other_id)
    if not (content and other and other.read):
        raise InvalidInput("A blend needs two songs that have been read.")
    job = partial(work.blends, content.sheet, other.sheet, amount, _brief(project), seed)
    return Batch(job, content, f"{content.title} blended {amount:.0%} with {other.title}", batch_id, content.lead_in)


def _brief(project: Project) -> Brief:
    """The panel keeps what was chosen for another method or form, which does not apply now."""
    brief, names, grafting = project.brief, section_names(project), project.method is Method.GRAFT
    return replace(
        brief,
        chords=ChordSource.FOLLOW if isinstance(brief.chords, ChordSource) and not grafting else brief.chords,
        section_shapes=tuple((name, shape) for name, shape in brief.section_shapes if name in names),
        hook_in=brief.hook_in if grafting and brief.hook_in in names else None,
    )


def _chords_only(brief: Brief) -> Brief:
    shapes = tuple((name, Shape(richness=shape.richness)) for name, shape in brief.section_shapes)
    return replace(brief, freedom=0, shape=Shape(richness=brief.shape.richness), section_shapes=shapes)


def _for_graft(
    project: Project, content: Piece, used: Excerpt, reference: Reference, batch_id: int, seed: int
) -> Batch:
    material, _ = cut_out(project, used)
    reference_form, lead_in = (
        (reference.sheet or reference.form, 0) if isinstance(reference, KeptForm) else cut_out(project, reference)
    )
    job = partial(work.grafts, material, reference_form, _brief(project), seed)
    recipe = f"{project.name_of(used)} in the form of {project.name_of(reference)}"
    first_bar = used.bars.stop - material.song.bar_count if used.bars else 0
    return Batch(job, content, recipe, batch_id, lead_in, first_bar, same_bars=False)


def for_selection(project: Project, selection: Selection, batch_id: int, seed: int) -> Batch:
    """New notes for the selection in the content, to fit both sides. The brief applies to it alone."""
    content = project.content and project.piece(project.content.piece)
    if not (content and (bars := locks.selected_bars(content, selection))):
        raise InvalidInput("Select the bars or notes to write again.")
    job = partial(work.variations, content.sheet, _brief(project), locks.around(content, selection), seed, bars)
    name = next((x.name for x in sections(content.sheet.form) if x.bars == bars), content.bars_name(bars))
    recipe = f"{content.title} with {name} written again"
    return Batch(job, content, recipe, batch_id, content.lead_in, replaces=bars)


def for_reshaping(project: Project, batch_id: int, seed: int) -> Batch:
    """The content's bars are grafted, and each take is the whole song with those in their place."""
    batch = for_project(project, batch_id, seed)
    assert project.content and project.content.bars
    content, bars = batch.content, project.content.bars
    job = partial(work.in_place, batch.job, content, bars)
    return replace(batch, job=job, lead_in=content.lead_in, replaces=bars)


def piece_for(take: Take, batch: Batch, project: Project, piece_id: int) -> Piece | None:
    """None if the batch already has the very same take."""
    siblings = (piece for piece in project.takes if piece.lineage and piece.lineage.batch == batch.id)
    if any(piece.song.parts == take.sheet.song.parts for piece in siblings):
        return None
    content, lead_in = batch.content, max(batch.lead_in, take.sheet.song.lead_in)

    def as_numbered(origin: Origin) -> Origin:
        own = origin.making in (Making.REPEATED, Making.VARIED)
        shift = -lead_in if own else batch.first_bar - content.lead_in
        return origin if origin.bar is None else replace(origin, bar=origin.bar + shift)

    song_title = content.lineage.song_title if content.lineage else content.title
    origins = tuple(map(as_numbered, take.origins))
    lineage = Lineage(content.id, song_title, batch.recipe, batch.id, take.seed, origins, take.form_match)
    if old := batch.replaces:
        moved = lead_in - content.lead_in
        new = range(old.start + moved, old.stop + take.sheet.song.bar_count - content.song.bar_count)
        lineage = replace(lineage, bars=new, replaces=old)
    piece = Piece(piece_id, take.sheet, lead_in=lead_in, lineage=lineage)
    if batch.same_bars:
        piece = replace(piece, corrected=content.corrected, locks=content.locks, mix=_mix_for(take.sheet, content))
    elif batch.replaces:
        piece = replace(piece, corrected=content.corrected, mix=content.mix)
    else:
        piece = links.with_choruses_linked(piece)
    titles = {piece.title for piece in project.takes if piece.lineage and piece.lineage.song_title == song_title}
    number = next(n for n in range(len(titles) + 1, 2**31) if f"Take {n}" not in titles)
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
