"""A score as a piece. What it writes down is taken as given, and the models are left only the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from melograft.engine.errors import UnreadableScore
from melograft.engine.files.midi_in import MOST_BARS
from melograft.engine.files.musicxml.bars import QUARTER, bars_of
from melograft.engine.files.musicxml.marks import harmony_of, markers_of, timeline_of
from melograft.engine.files.musicxml.parts import ScorePart, played_part
from melograft.engine.files.musicxml.route import Played, route_through
from melograft.engine.files.musicxml.tidying import MOST_TEXT, parts_of
from melograft.engine.files.musicxml.unpacking import MOST_BYTES, tree_of
from melograft.engine.files.text import printable
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import MELODY_NAME, Song
from melograft.engine.music.time import Metre
from melograft.engine.music.voicing import chords_part
from melograft.engine.music.words import lyrics_of

MOST_NOTES = 300_000  # once played out
MOST_WRITTEN, MOST_IN_A_BAR = 40_000, 600  # Verovio takes seconds over these
_PLACEHOLDERS = ("", "Untitled score", "Title")  # what notation programs put where nobody typed a title


def read_score(path: Path) -> Piece:
    name = printable(path.name)
    try:
        with path.open("rb") as file:
            return _piece(tree_of(file.read(MOST_BYTES + 1)), printable(path.stem))
    except OSError as error:
        raise UnreadableScore(f"Cannot open {name}: {error.strerror}.") from error
    except UnreadableScore as error:
        raise UnreadableScore(f"Cannot open {name}: {error}.") from error


def _piece(score: Element, file_title: str) -> Piece:
    elements = parts_of(score)
    if not any(part.find("measure/note") is not None for part in elements):
        raise UnreadableScore("it has no notes")
    measures = max((part.findall("measure") for part in elements), key=len)
    route = route_through(measures)
    sizes = [[len(measure) for measure in part.iterfind("measure")] for part in elements]
    if sum(map(sum, sizes)) > MOST_WRITTEN or max(map(max, sizes)) > MOST_IN_A_BAR:
        raise UnreadableScore(f"it has more than {MOST_WRITTEN:,} notes and marks, or {MOST_IN_A_BAR} in one bar")
    if sum(size[bar] for size in sizes for bar, _ in route if bar < len(size)) > MOST_NOTES:
        raise UnreadableScore(f"it has more than {MOST_NOTES:,} notes")
    listed = {entry.get("id"): entry for entry in score.iterfind("part-list/score-part")}
    written = [ScorePart(part, listed.get(part.get("id")), bars_of(part)) for part in elements]

    lengths = [0] * len(measures)
    for part in written:
        for index, bar in enumerate(part.bars):
            lengths[index] = max(lengths[index], bar.ticks or (bar.metre or Metre()).bar_ticks(QUARTER))
    lines = list(accumulate((lengths[bar] for bar, _ in route), initial=0))
    played = [Played(bar, time, start, end) for (bar, time), start, end in zip(route, lines, lines[1:], strict=False)]
    timeline = timeline_of(written, played)
    if timeline.bar_count(lines[-1]) > MOST_BARS:
        raise UnreadableScore(f"it is longer than {MOST_BARS:,} bars")

    sounding, first_id = [], 0
    for track, part in enumerate(written):
        if heard := played_part(part, played, track, first_id):
            sounding.append(heard)
            first_id += len(heard.part.notes)
    if not sounding:
        raise UnreadableScore("it has no notes")
    singers = [heard for heard in sounding if heard.syllables]
    singer = max(singers, key=lambda heard: len(heard.syllables), default=None)
    song = Song(
        next(_titles(score), file_title),
        tuple(heard.part for heard in sounding),
        timeline,
        lyrics_of(singer.syllables) if singer else (),
        markers_of(written, played),
        notices=tuple(_notices(singer.unsung_verses if singer else [])),
        least_ticks=lines[-1],
    )
    harmony, given = harmony_of(written, played, song)
    song = replace(song, key_signature=harmony.keys[0].key if Detection.KEY in given else None)

    pitched = [heard for heard in sounding if not heard.part.drums]
    alone = len(pitched) == 1 and pitched[0].staves == 1
    lead = pitched[0] if alone else singer if len(singers) == 1 else None
    melody = Melody()
    if lead and lead.line and not lead.part.drums:
        index = sounding.index(lead)
        if alone:  # a lead sheet, whose chords have no player yet
            parts = [replace(part, name=MELODY_NAME) if part is lead.part else part for part in song.parts]
            chords = [replace(chords_part(harmony, first_id), track=len(written))] if harmony.chords else []
            song = replace(song, parts=(*parts, *chords))
        melody = Melody(lead.line, index, tuple(float(i == index) for i in range(len(song.parts))))
        given |= {Detection.MELODY}
    piece = Piece.unread(1, song)
    lines = song.bar_lines[:3].tolist()
    return replace(
        piece,
        sheet=replace(piece.sheet, melody=melody, harmony=harmony),
        pending=piece.pending - given,
        corrected=given,
        lead_in=int(len(lines) > 2 and lines[1] < lines[2] - lines[1]),
    )


def _titles(score: Element) -> Iterator[str]:
    for place in ("work/work-title", "movement-title"):
        if (title := printable(score.findtext(place, "")[:MOST_TEXT])) not in _PLACEHOLDERS:
            yield title


def _notices(unsung_verses: list[int]) -> Iterator[str]:
    if unsung_verses:
        numbers = ", ".join(map(str, unsung_verses))
        yield f"The score has more verses than repeats, so the words of verse {numbers} were left out."
