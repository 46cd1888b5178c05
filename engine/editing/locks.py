"""Locking and unlocking what the generator must leave alone."""

from dataclasses import replace
from typing import Literal

from melograft.engine.editing.document import Selection, ids_of
from melograft.engine.editing.notes import picked
from melograft.engine.music.project import Piece
from melograft.engine.music.take import Locks

BarLock = Literal["bars", "rhythm", "pitches"]
BAR_LOCKS: tuple[BarLock, ...] = ("bars", "rhythm", "pitches")


def selected_bars(piece: Piece, selection: Selection) -> range | None:
    """The selected bars, or those that the selected notes start in."""
    if len(notes := picked(piece.song, selection.notes)):
        first, last = piece.song.bar_at(notes.onset[[0, -1]]).tolist()
        return range(first, last + 1)
    return selection.bars


def holds(piece: Piece, selection: Selection, kind: BarLock) -> bool:
    """Whether all of the selection is locked. With no selection, that is the whole piece."""
    if piece.locks == Locks():
        return False
    field, chosen = _target(piece, selection, kind)
    return bool(chosen) and chosen <= getattr(piece.locks, field)


def toggled(piece: Piece, selection: Selection, kind: BarLock) -> Piece:
    field, chosen = _target(piece, selection, kind)
    held: frozenset[int] = getattr(piece.locks, field)
    return replace(piece, locks=replace(piece.locks, **{field: held - chosen if chosen <= held else held | chosen}))


def _target(piece: Piece, selection: Selection, kind: BarLock) -> tuple[str, frozenset[int]]:
    if kind == "bars" and selection.notes:
        return "notes", selection.notes & piece.sheet.melody.note_ids
    return kind, frozenset(selected_bars(piece, selection) or range(piece.song.bar_count))


def around(piece: Piece, selection: Selection) -> Locks:
    """The piece's locks, and the notes that share a bar with the selected ones."""
    bars = selected_bars(piece, selection)
    if not (bars and selection.notes):
        return piece.locks
    spared = ids_of(piece.sheet.tune.starting_in(*piece.ticks_of(bars))) - selection.notes
    return replace(piece.locks, notes=piece.locks.notes | spared)


def bars_to_vary(piece: Piece, selected: range | None) -> range | None:
    """None is all of them. Bars that were selected only to lock them are not the ones to vary."""
    return selected if selected and not piece.locks.bars.issuperset(selected) else None


def runs(bars: frozenset[int]) -> list[range]:
    starts, lasts = (sorted(bar for bar in bars if bar + side not in bars) for side in (-1, 1))
    return [range(first, last + 1) for first, last in zip(starts, lasts, strict=True)]


def summary(piece: Piece) -> str:
    def named(bars: frozenset[int]) -> str:
        return "every bar" if len(bars) == piece.song.bar_count else ", ".join(map(piece.bars_name, runs(bars)))

    locks = piece.locks
    said = [named(locks.bars)] if locks.bars else []
    said += [f"the {kind} of {named(getattr(locks, kind))}" for kind in BAR_LOCKS[1:] if getattr(locks, kind)]
    said += [f"{len(locks.notes)} note{'s' * (len(locks.notes) > 1)}"] if locks.notes else []
    return "; ".join(said)
