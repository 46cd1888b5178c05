"""Corrections of the bar lines: the metre, the beat, and where bar 1 starts. Bar locks go with their bars."""

from collections.abc import Collection
from dataclasses import replace

from melograft.engine.analysis.barring import in_metre, recounted
from melograft.engine.editing.notes import covering, picked
from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import ChordSpan, Harmony, KeySpan
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.sliding import slid
from melograft.engine.music.song import Song
from melograft.engine.music.take import Locks
from melograft.engine.music.time import Metre


def with_metre(piece: Piece, metre: Metre) -> Piece:
    song = in_metre(piece.song, metre)
    if not any(len(part.notes) for part in song.parts):  # an empty song keeps its bars
        song = replace(song, least_ticks=piece.song.bar_count * metre.bar_ticks(song.ticks_per_quarter))
        return replace(piece, sheet=covering(piece.sheet, song))
    return piece if song == piece.song else _rebarred(replace(piece, lead_in=0), song, piece.sheet.harmony)


def with_beats_recounted(piece: Piece, factor: float) -> Piece:
    """For beats that were found at half or double their tempo. The piece sounds as it did."""
    if not 20 <= (bpm := piece.song.bpm * factor) <= 400:
        raise InvalidInput(f"That would be {bpm:.0f} bpm. A tempo lies between 20 and 400.")

    def scaled[Span: (KeySpan, ChordSpan)](spans: tuple[Span, ...]) -> tuple[Span, ...]:
        moved = (span._replace(start=round(span.start * factor), end=round(span.end * factor)) for span in spans)
        return tuple(span for span in moved if span.end > span.start)

    harmony = piece.sheet.harmony
    harmony = replace(harmony, keys=scaled(harmony.keys), chords=scaled(harmony.chords))
    return _rebarred(replace(piece, lead_in=0), recounted(piece.song, factor), harmony)


def with_bar_one_at(piece: Piece, tick: int) -> Piece:
    """Slide the music until `tick` lies on a bar line. What comes before it stays, in lead-in bars."""
    song = piece.song
    if tick >= song.end:
        raise InvalidInput("Bar 1 must start before the song ends.")
    bar = int(song.bar_at(tick))
    start, end = piece.ticks_of(range(bar, bar + 1))
    if tick == start:
        return replace(piece, lead_in=bar)
    first_onset = min((int(part.notes.onset[0]) for part in song.parts if len(part.notes)), default=0)
    shift = start - tick if first_onset >= tick - start else end - tick
    song, harmony = slid(piece.sheet, shift)
    if any(0 < change.tick <= tick for change in piece.song.timeline.metres):
        # Changes of metre that slid with the music would take its bar lines along.
        song = replace(song, timeline=replace(song.timeline, metres=piece.song.timeline.metres))
    return _rebarred(replace(piece, lead_in=int(song.bar_at(tick + shift))), song, harmony)


def with_pickup(piece: Piece, ids: Collection[int]) -> Piece:
    """Bar 1 starts with the tune's next note after these."""
    later = piece.sheet.tune.starting_in(int(picked(piece.song, ids).onset.max(initial=0)) + 1, piece.song.end)
    if not len(later):
        raise InvalidInput("A pickup needs a note after it to lead into.")
    return with_bar_one_at(piece, int(later.onset[0]))


def _rebarred(piece: Piece, song: Song, harmony: Harmony) -> Piece:
    song = replace(song, least_ticks=0)
    sheet = covering(replace(piece.sheet, harmony=harmony, form=replace(piece.sheet.form, echoes=())), song)
    lineage = piece.lineage and replace(piece.lineage, origins=(), bars=None, replaces=None)
    corrected = piece.corrected - {Detection.PHRASES}
    piece = replace(piece, sheet=sheet, corrected=corrected, locks=Locks(piece.locks.notes), lineage=lineage)
    return piece.outdated(Detection.CHORDS, Detection.PHRASES, Detection.ECHOES)
