"""A song that starts from nothing."""

from dataclasses import replace
from itertools import count

from melograft.engine.editing.notes import added
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece, Project
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import MELODY_NAME, Part, Song
from melograft.engine.music.time import TempoChange, Timeline

_BARS, _BPM = 8, 100.0


def with_sketch(project: Project, piece_id: int) -> Project:
    """Eight empty bars, which are shown. Their key and phrases are the composer's, so no model reads them."""
    titles = {piece.title for piece in project.pieces}
    title = next(name for number in count(1) if (name := f"Song {number}") not in titles)
    timeline = Timeline(tempos=(TempoChange(0, _BPM),))
    end = _BARS * timeline.metre_at(0).bar_ticks(timeline.ticks_per_quarter)
    song = Song(title, (Part(MELODY_NAME, Notes(), track=1),), timeline, key_signature=Key(), least_ticks=end)
    sheet = Sheet(
        song, Melody(part=0), Harmony((KeySpan(0, end, Key()),), proposed=True), Form((Phrase(0, _BARS, "A"),))
    )
    own = frozenset({Detection.MELODY, Detection.KEY, Detection.PHRASES})
    return project.added(Piece(piece_id, sheet, corrected=own)).showing(piece_id)


def awaits_tune(song: Song) -> bool:
    return any(part.name == MELODY_NAME and not len(part.notes) for part in song.parts[:1])


def with_tune_played(piece: Piece, played: Part) -> Piece:
    """What was recorded over a song that awaits its tune is that tune."""
    first, *others = piece.song.parts
    song = replace(piece.song, parts=(replace(first, controls=played.controls), *others))
    piece = replace(piece, sheet=replace(piece.sheet, song=song, melody=replace(piece.sheet.melody, part=0)))
    return added(piece, 0, played.notes.numbered(song.next_id))
