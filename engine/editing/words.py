"""Edits of a song's words."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.words import Syllable
from melograft.engine.words.following import followed, owners, with_syllables
from melograft.engine.words.lines import Words
from melograft.engine.words.verse import Verse


def with_words(piece: Piece, bars: range, text: str, *, english: bool = True) -> Piece:
    return replace(piece, sheet=Verse(piece.sheet, bars).retyped(text, english=english).sheet)


def with_words_following(before: Piece, after: Piece) -> Piece:
    return replace(after, sheet=followed(before.sheet, after.sheet)) if before.song.lyrics else after


def sung_to(sheet: Sheet, notes: Notes) -> tuple[Syllable | None, ...]:
    """One for each of the notes."""
    words = Words(sheet)
    return tuple(map(dict(zip(owners(words, sheet.tune), words.syllables, strict=True)).get, notes.id.tolist()))


def without_words(piece: Piece, ids: Collection[int]) -> Piece:
    words = Words(piece.sheet)
    pairs = zip(words.syllables, owners(words, piece.sheet.tune), strict=True)
    return replace(piece, sheet=with_syllables(piece.sheet, [syllable for syllable, note in pairs if note not in ids]))


def with_words_pasted(piece: Piece, notes: Notes, sung: Sequence[Syllable | None]) -> Piece:
    """On notes that were pasted into the tune, unless there are words there: each verse keeps its own."""
    words, tune = Words(piece.sheet), piece.sheet.melody.note_ids
    new = [each._replace(tick=note.onset) for note, each in zip(notes, sung, strict=True) if each and note.id in tune]
    if not new or ((words.ticks >= notes.onset[0]) & (words.ticks < notes.end.max())).any():
        return piece
    return replace(piece, sheet=with_syllables(piece.sheet, [*words.syllables, *new]))
