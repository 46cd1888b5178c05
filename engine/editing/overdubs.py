"""A part that was played over a piece. It is one more part: the melody, key, chords and phrases stay as they were."""

from dataclasses import replace
from statistics import mode

import numpy as np

from melograft.engine.editing.document import ids_of
from melograft.engine.editing.notes import covering, moved
from melograft.engine.music.mix import Strip
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.song import Song


def overdubbed(piece: Piece, piece_id: int, song: Song, played: Song) -> Piece:
    """A copy of `piece` that holds `song`, whose last part is the new one. Where there was no tune, it may be that."""
    mix = piece.mix
    if any(strip.solo for strip in mix.strips):  # or it would be silent
        mix = mix.with_strip(len(song.parts) - 1, Strip(solo=True))
    sheet = covering(piece.sheet, song)
    copy = replace(piece, id=piece_id, sheet=sheet, mix=mix, starred=False, lineage=None, played=played)
    return copy if sheet.melody.note_ids else copy.outdated(Detection.MELODY, Detection.PHRASES, Detection.ECHOES)


def with_overdub_rewritten(piece: Piece, song: Song) -> Piece:
    """The last part takes its notes from that of `song`, and follows the piece if it has been transposed or slid."""
    *backing, old = piece.song.parts
    others, notes = Notes.joined(part.notes for part in backing), song.parts[-1].notes
    ticks, _ = _shift(Notes.joined(part.notes for part in song.parts[:-1]), others)
    notes = moved(notes, ticks, _shift(notes, old.notes)[1])
    if ids_of(others) & ids_of(notes):  # ids that quantising freed have been used again
        notes = notes.numbered(piece.song.next_id)
    sung = piece.sheet.melody.note_ids
    now_sung = ids_of(notes) if len(old.notes) and ids_of(old.notes) <= sung else sung & ids_of(notes)
    melody = replace(piece.sheet.melody, note_ids=sung - ids_of(old.notes) | now_sung)
    rewritten = replace(piece.song, parts=(*backing, replace(old, notes=notes)))
    piece = replace(piece, sheet=covering(replace(piece.sheet, melody=melody), rewritten))
    return piece.outdated(Detection.ECHOES) if now_sung else piece


def _shift(before: Notes, after: Notes) -> tuple[int, int]:
    """The ticks and semitones by which most of the notes have moved."""
    _, then, now = np.intersect1d(before.id, after.id, return_indices=True)
    ticks, semitones = after.onset[now] - before.onset[then], after.pitch[now] - before.pitch[then]
    return mode(ticks.tolist() or [0]), mode(semitones.tolist() or [0])
