"""Edits of a part's strip in the mix: mute, solo, volume and instrument."""

from dataclasses import replace
from typing import Any

from melograft.engine.music.project import Piece, Project


def with_strip(project: Project, part: int, **changes: Any) -> Project:
    """In the piece that is shown. Takes of one batch share a mix, so that they are compared on equal terms."""
    if not (shown := project.piece(project.shown)):
        return project
    mix = shown.mix.with_strip(part, replace(shown.mix.strip(part), **changes))
    batch = shown.lineage and shown.lineage.batch

    def with_mix(piece: Piece) -> Piece:
        sibling = piece.lineage and piece.lineage.batch == batch and len(piece.song.parts) == len(shown.song.parts)
        return replace(piece, mix=mix) if piece is shown or sibling else piece

    return replace(project, pieces=tuple(map(with_mix, project.pieces)))
