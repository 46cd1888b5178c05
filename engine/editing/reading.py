"""Joining what the models detect to what the composer has corrected."""

from dataclasses import replace

from melograft.engine.editing.notes import covering
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.retiming import retimed
from melograft.engine.music.sheet import Sheet


def next_detections(piece: Piece) -> frozenset[Detection]:
    """The melody goes first and alone: all else depends on it, and it can be lit sooner."""
    return frozenset({Detection.MELODY}) if Detection.MELODY in piece.pending else piece.pending


def with_detected(piece: Piece, asked: Piece, found: Sheet) -> Piece:
    """`found` is the models' reading of `asked`. It is dropped if the notes or the melody have changed since."""
    sheet, song, detections = piece.sheet, piece.song, next_detections(asked) & piece.pending
    same_notes = song.parts is asked.song.parts and song.timeline is asked.song.timeline
    if not (detections and same_notes and sheet.melody is asked.sheet.melody):
        return piece
    done = replace(piece, pending=piece.pending - detections)
    if Detection.MELODY in detections:
        return replace(done, sheet=replace(sheet, melody=found.melody))

    if not piece.read:  # the first reading may mend a file's useless beats or bars
        song = retimed(song, found.song.timeline)
    harmony, form = sheet.harmony, sheet.form
    if Detection.KEY in detections:
        harmony = replace(harmony, keys=found.harmony.keys)
    if Detection.CHORDS in detections:
        harmony = replace(found.harmony, keys=harmony.keys)
    if Detection.PHRASES in detections:
        form = replace(form, phrases=found.form.phrases)
    if Detection.ECHOES in detections:
        echoes = {echo.bar: echo for echo in found.form.echoes if echo.bar < song.bar_count}
        echoes |= {echo.bar: echo for echo in form.echoes if echo.corrected}
        form = replace(form, echoes=tuple(echoes[bar] for bar in sorted(echoes)))
    return replace(done, sheet=covering(Sheet(song, sheet.melody, harmony, form, found.remarks), song))
