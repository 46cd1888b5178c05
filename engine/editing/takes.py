"""Edits of takes, and forms that are kept apart from their songs."""

from dataclasses import replace

from melograft.engine.music.project import Excerpt, KeptForm, Piece, Project, Reference
from melograft.engine.music.sheet import Sheet


def star_toggled(project: Project, take: int) -> Project:
    return project.changed(take, lambda piece: replace(piece, starred=not piece.starred))


def without_run(project: Project, batch: int) -> Project:
    """Its starred takes stay. If the take that is shown goes, its content is shown."""
    for take in project.takes:
        if take.lineage and take.lineage.batch == batch and not take.starred:
            if take.id == project.shown and project.piece(take.lineage.content):
                project = project.showing(take.lineage.content)
            project = project.without(take.id)
    return project


def takes_in_view(project: Project) -> list[Piece]:
    """Those of the song that is shown, and those whose song is gone."""
    shown = project.piece(project.shown)
    song = shown and project.song_of(shown)
    return [take for take in project.takes if (own := project.song_of(take)) is None or own is song]


def with_take_as_content(project: Project, take: Piece, song_id: int) -> Project:
    return project.added(as_song(take, song_id)).showing(song_id)


def as_song(take: Piece, piece_id: int) -> Piece:
    """A copy that is a song in its own right."""
    return replace(take.renamed(take.full_title), id=piece_id, lineage=None, starred=False)


def kept(project: Project, reference: Reference) -> KeptForm:
    """The form with all that a graft needs of it, and none of its song's backing."""
    if isinstance(reference, KeptForm):
        return reference
    sheet, _ = cut_out(project, reference)
    part = replace(sheet.song.parts[sheet.melody.part or 0], notes=sheet.tune)
    song = replace(sheet.song, parts=(part,), lyrics=(), least_ticks=sheet.song.end)
    lead_sheet = Sheet(song, replace(sheet.melody, part=0, confidences=()), sheet.harmony, sheet.form)
    return KeptForm(project.name_of(reference), sheet.form, lead_sheet)


def cut_out(project: Project, excerpt: Excerpt) -> tuple[Sheet, int]:
    """Its sheet, and the lead-in that the composer has set for it."""
    piece = project.piece(excerpt.piece)
    assert piece
    return (piece.sheet.excerpt(excerpt.bars), 0) if excerpt.bars else (piece.sheet, piece.lead_in)
