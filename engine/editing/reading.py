"""Joining what the models detect to what the composer has corrected."""

from dataclasses import replace

from melograft.engine.editing.notes import covering
from melograft.engine.music.project import Aspect, Piece
from melograft.engine.music.sheet import Sheet


def next_aspects(piece: Piece) -> frozenset[Aspect]:
    """The melody goes first and alone: all else depends on it, and it can be lit sooner."""
    return frozenset({Aspect.MELODY}) if Aspect.MELODY in piece.pending else piece.pending


def with_detected(piece: Piece, asked: Piece, found: Sheet) -> Piece:
    """`found` is the models' reading of `asked`. It is dropped if the notes or the melody have changed since."""
    sheet, song, aspects = piece.sheet, piece.song, next_aspects(asked) & piece.pending
    same_notes = song.parts is asked.song.parts and song.timeline is asked.song.timeline
    if not (aspects and same_notes and sheet.melody is asked.sheet.melody):
        return piece
    done = replace(piece, pending=piece.pending - aspects)
    if Aspect.MELODY in aspects:
        return replace(done, sheet=replace(sheet, melody=found.melody))

    if not piece.read:  # the first reading may mend a file's useless bars
        song = replace(song, timeline=found.song.timeline)
    harmony, form = sheet.harmony, sheet.form
    if Aspect.KEY in aspects:
        harmony = replace(harmony, keys=found.harmony.keys)
    if Aspect.CHORDS in aspects:
        harmony = replace(found.harmony, keys=harmony.keys)
    if Aspect.PHRASES in aspects:
        form = replace(form, phrases=found.form.phrases)
    if Aspect.ECHOES in aspects:
        echoes = {echo.bar: echo for echo in found.form.echoes if echo.bar < song.bar_count}
        echoes |= {echo.bar: echo for echo in form.echoes if echo.corrected}
        form = replace(form, echoes=tuple(echoes[bar] for bar in sorted(echoes)))
    return replace(done, sheet=covering(Sheet(song, sheet.melody, harmony, form, found.remarks), song))
