"""Playing other chords, as against correcting what the analysis heard: here the band's notes move."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from melograft.engine.arranging.band import has_band, is_block_chords
from melograft.engine.arranging.rechording import played_over
from melograft.engine.music.chart import triad
from melograft.engine.music.harmony import Chord
from melograft.engine.music.project import Piece
from melograft.engine.music.qualities import quality_of
from melograft.engine.music.sheet import Sheet

_OFFERED = 8
_SEVENTH, _BORROWED, _GRINDS = 0.12, 0.2, 0.7  # what each costs, as a share of the tune on the chord


def played(piece: Piece, rechord: Callable[[Piece], Piece]) -> Piece:
    """The band plays the chords that `rechord` gives the piece. Under a bare melody, all of its chords now sound."""
    after, sheet = rechord(piece), piece.sheet
    if len(sheet.song.pitched_notes) == len(sheet.tune):
        sheet = replace(sheet, harmony=replace(sheet.harmony, chords=()))
    return replace(after, sheet=played_over(sheet, after.sheet.harmony))


def are_played(piece: Piece) -> bool:
    """Whether the notes follow the chords, as in a take. In a song that was opened, the chords follow the notes."""
    sheet = piece.sheet
    written = any(is_block_chords(part, sheet) for part in sheet.song.parts)
    return bool(piece.lineage) or written or not has_band(sheet)


def suiting(sheet: Sheet, start: int, end: int) -> list[Chord]:
    """Other chords for those ticks, with the one that holds most of the tune first."""
    key, now = sheet.harmony.key_at(start), sheet.harmony.chord_at(start)
    tune = sheet.tune[(sheet.tune.onset < end) & (sheet.tune.end > start)]
    lasts = np.minimum(tune.end, end) - np.maximum(tune.onset, start)
    shares = np.bincount(tune.pitch % 12, lasts * (1 + (tune.onset <= start) / 2), 12)
    shares = shares / max(shares.sum(), 1)

    costs: dict[Chord, float] = {}
    for degree in range(7):
        chord = triad(key, degree)
        seventh = quality_of([*chord.intervals, (key.scale[degree - 1] - chord.root) % 12])
        costs |= {chord: _BORROWED * (chord.quality == "dim"), Chord(chord.root, seventh): _SEVENTH}
    for chord in list(costs):
        if chord.quality == "min":  # made major, it leads to the chord a fifth below
            costs |= {Chord(chord.root): _BORROWED, Chord(chord.root, "7"): _BORROWED + _SEVENTH}
    costs |= {triad(replace(key, minor=not key.minor), degree): _BORROWED for degree in (3, 5, 6) if not key.minor}

    def misfit(chord: Chord) -> float:
        above = {(tone + 1) % 12 for tone in chord.tones} | {(chord.root + 3) % 12} & set(key.scale)
        return float(costs[chord] - shares[list(chord.tones)].sum() + _GRINDS * shares[list(above - chord.tones)].sum())

    return sorted((chord for chord in costs if chord != now), key=misfit)[:_OFFERED]
