"""Edits of what the next takes are made from: the content, the form, the method and the brief."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from melograft.engine.arranging.band import check_band
from melograft.engine.errors import InvalidInput
from melograft.engine.music.project import Excerpt, Method, Piece, Project, Reference
from melograft.engine.music.take import Pattern, Shape


def with_content(project: Project, content: Excerpt) -> Project:
    """It is shown too."""
    return replace(project, shown=content.piece, content=content)


def with_form(project: Project, reference: Reference) -> Project:
    return replace(project, reference=reference, method=Method.GRAFT)


def with_method(project: Project, method: Method) -> Project:
    return replace(project, method=method)


def with_brief(project: Project, **changes: Any) -> Project:
    return replace(project, brief=replace(project.brief, **changes))


def relocked(project: Project, content: Excerpt, relock: Callable[[Piece], Piece]) -> Project:
    """Locks are for varying, so the piece that has them becomes the content of a variation."""
    method = Method.VARY if project.method is Method.GRAFT else project.method
    return replace(project.changed(content.piece, relock), content=content, method=method)


def with_band(project: Project, source: Excerpt) -> Project:
    """The band as it sounds now, without its muted parts. Later edits of that song do not reach it."""
    piece = project.piece(source.piece)
    assert piece
    if not piece.read:
        raise InvalidInput(f"{piece.title} is still being read. Borrow its band in a moment.")
    sheet = piece.mixed.excerpt(source.bars) if source.bars else piece.mixed
    check_band(sheet)
    return with_brief(project, band=sheet, pattern=Pattern.AUTO)


def with_shape(project: Project, section: str | None, field: str, amount: float) -> Project:
    """Of every new bar, or of that section."""
    brief, amounts = project.brief, {field: amount}
    if section is None:
        return with_brief(project, shape=brief.shape._replace(**amounts))
    shapes = dict(brief.section_shapes)
    shapes[section] = shapes.get(section, Shape())._replace(**amounts)
    return with_brief(project, section_shapes=tuple(named for named in shapes.items() if any(named[1])))


def section_names(project: Project) -> list[str]:
    """The sung sections that the next takes will have, by role or else by letter."""
    source = project.reference if project.method is Method.GRAFT else project.content and Excerpt(project.content.piece)
    phrases = project.form_of(source).phrases if source else ()
    return list(dict.fromkeys(str(phrase.role or phrase.letter) for phrase in phrases if phrase.sung))
