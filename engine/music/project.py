"""A project as one immutable value. An edit is a function from one project, or one piece, to the next."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.mix import Mix
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Brief, Locks, Origin


class Detection(StrEnum):
    """What the models detect and a composer may correct."""

    MELODY = "melody"
    KEY = "key"
    CHORDS = "chords"
    PHRASES = "phrases"
    ECHOES = "echoes"


FIRST_READING = frozenset({Detection.KEY, Detection.CHORDS, Detection.PHRASES})


class Method(StrEnum):
    GRAFT = "graft"
    VARY = "vary"
    REHARMONISE = "reharmonise"


@dataclass(frozen=True)
class Lineage:
    """Where a take came from."""

    content: int  # a piece's id; that piece may be gone
    song_title: str  # of the song that it all started from
    recipe: str  # in words, which outlive the sources
    batch: int  # shared by takes that were asked for together
    seed: int
    origins: tuple[Origin, ...]
    form_match: float
    bars: range | None = None  # in a take for some bars of its content: those that are new
    replaces: range | None = None  # and the content's bars that they stand in for


@dataclass(frozen=True)
class Piece:
    """A song or a take, with all that the composer has done to it."""

    id: int
    sheet: Sheet
    pending: frozenset[Detection] = frozenset()  # still to be detected
    corrected: frozenset[Detection] = frozenset()  # never to be detected again
    locks: Locks = Locks()
    mix: Mix = Mix()
    lead_in: int = 0  # how many bars come before bar 1
    starred: bool = False
    lineage: Lineage | None = None  # only takes have one
    played: Song | None = None  # a recording as it was played, before quantising

    @classmethod
    def unread(cls, piece_id: int, song: Song) -> Piece:
        """A song that can be shown and played at once, while the models read it."""
        harmony = Harmony((KeySpan(0, int(song.bar_lines[-1]), song.key_signature or Key()),))
        sheet = Sheet(song, Melody(), harmony, Form((Phrase(0, song.bar_count, "x"),)))
        return cls(piece_id, sheet, frozenset(Detection), lead_in=song.lead_in)

    @property
    def song(self) -> Song:
        return self.sheet.song

    @property
    def title(self) -> str:
        return self.song.title

    @property
    def full_title(self) -> str:
        return f"{self.lineage.song_title} - {self.title}" if self.lineage else self.title

    @property
    def mixed(self) -> Sheet:
        """What plays, which is also what is exported."""
        return replace(self.sheet, song=replace(self.mix.applied(self.song), title=self.full_title))

    @property
    def read(self) -> bool:
        """Whether the models have been through it once, so that its form is worth showing."""
        return not self.pending >= FIRST_READING

    @property
    def first_sung_tick(self) -> int:
        tune = self.sheet.tune
        return int(self.song.bar_lines[self.song.bar_at(tune.onset[0])]) if len(tune) else 0

    def bar_number(self, bar: int) -> int:
        return bar + 1 - self.lead_in

    def bars_name(self, bars: range) -> str:
        first, last = self.bar_number(bars[0]), self.bar_number(bars[-1])
        return f"bar {first}" if first == last else f"bars {first}–{last}"

    def ticks_of(self, bars: range) -> tuple[int, int]:
        return int(self.song.bar_lines[bars.start]), int(self.song.bar_lines[bars.stop])

    def with_song(self, song: Song) -> Piece:
        return replace(self, sheet=replace(self.sheet, song=song))

    def renamed(self, title: str) -> Piece:
        return self.with_song(replace(self.song, title=title))

    def outdated(self, *detections: Detection) -> Piece:
        return replace(self, pending=self.pending | (frozenset(detections) - self.corrected))


@dataclass(frozen=True)
class Excerpt:
    """Some bars of a piece, or all of it. It names the piece, so that later corrections count."""

    piece: int
    bars: range | None = None


@dataclass(frozen=True)
class KeptForm:
    """A form that stands alone. One taken from a song keeps the lead sheet, whose attention the generator reads."""

    name: str
    form: Form
    sheet: Sheet | None = None


Reference = Excerpt | KeptForm


@dataclass(frozen=True)
class Project:
    pieces: tuple[Piece, ...] = ()
    shown: int | None = None
    content: Excerpt | None = None
    reference: Reference | None = None
    method: Method = Method.GRAFT
    brief: Brief = Brief()

    @property
    def songs(self) -> list[Piece]:
        return [piece for piece in self.pieces if not piece.lineage]

    @property
    def takes(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.lineage]

    def piece(self, piece_id: int | None) -> Piece | None:
        return next((piece for piece in self.pieces if piece.id == piece_id), None)

    def song_of(self, piece: Piece) -> Piece | None:
        """The song that a take started from, through any takes between; None if one of them has been removed."""
        found: Piece | None = piece
        for _ in self.pieces:  # and no further, in a damaged project whose takes came from each other
            if not (found and found.lineage):
                return found
            found = self.piece(found.lineage.content)
        return None

    def added(self, piece: Piece) -> Project:
        return replace(self, pieces=(*self.pieces, piece))

    def changed(self, piece_id: int, edit: Callable[[Piece], Piece]) -> Project:
        return replace(self, pieces=tuple(edit(piece) if piece.id == piece_id else piece for piece in self.pieces))

    def showing(self, piece_id: int) -> Project:
        """A song that is shown becomes the content. A take does not, so that generating again gives its siblings.

        The content never stays with another song than the take's own.
        """
        piece, content = self.piece(piece_id), self.content and self.piece(self.content.piece)
        if not piece or piece is content:
            return replace(self, shown=piece_id)
        song = self.song_of(piece)
        stays = piece.lineage and (not song or content and self.song_of(content) is song)
        return replace(self, shown=piece_id, content=self.content if stays or not song else Excerpt(song.id))

    def without(self, piece_id: int) -> Project:
        place = [piece.id for piece in self.pieces].index(piece_id)
        pieces = self.pieces[:place] + self.pieces[place + 1 :]
        project = replace(
            self,
            pieces=pieces,
            shown=None if self.shown == piece_id else self.shown,
            content=None if self.content and self.content.piece == piece_id else self.content,
            reference=None if getattr(self.reference, "piece", None) == piece_id else self.reference,
        )
        return project.showing(pieces[min(place, len(pieces) - 1)].id) if pieces and project.shown is None else project

    def name_of(self, source: Reference) -> str:
        if isinstance(source, KeptForm):
            return source.name
        piece = self.piece(source.piece)
        assert piece
        return f"{piece.title}, {piece.bars_name(source.bars)}" if source.bars else piece.title

    def form_of(self, source: Reference) -> Form:
        if isinstance(source, KeptForm):
            return source.form
        piece = self.piece(source.piece)
        assert piece
        return piece.sheet.form.of_bars(source.bars) if source.bars else piece.sheet.form
