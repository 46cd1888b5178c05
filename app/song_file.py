"""The one way in for a file that a command is given. What a project or a score says outranks the models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import melograft
from melograft.engine.errors import InvalidInput, NoMelody, UnreadableProject
from melograft.engine.files.formats import Format
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.text import printable
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song
lazy from melograft.engine.editing.corrections import with_melody
lazy from melograft.engine.editing.parts import switched
lazy from melograft.engine.editing.reading import next_detections, with_detected
lazy from melograft.engine.files.opening import read_piece
lazy from melograft.engine.files.project import read_project
lazy from melograft.engine.jobs.work import detect
lazy from melograft.engine.melody.find import rank_parts, tune_of_part
lazy from melograft.engine.music.project import Detection, Piece, Project


def read_song(path: str | Path) -> Song:
    """A MIDI or MusicXML file's song, or a project's current take or song as it is heard."""
    return open_file(Path(path)).mixed


def read_sheet(path: str | Path) -> Sheet:
    """A MIDI or MusicXML file analysed, or a project's current take or song with its corrections."""
    return open_file(Path(path)).sheet


def open_file(path: Path, part: int | None = None, drums: Sequence[int] = (), pitched: Sequence[int] = ()) -> SongFile:
    """`part` has the melody, `drums` and `pitched` overrule the reader, and all count from 1 as `analyse` does."""
    if not (Format.PROJECT.matches(path) or Format.MUSICXML.matches(path)):
        song = read_midi(path)
        kinds = _kinds(song, drums, pitched)
        parts = tuple(each.switched(kinds.get(index, each.drums)) for index, each in enumerate(song.parts))
        return SongFile(path, replace(song, parts=parts), part)
    is_score = Format.MUSICXML.matches(path)
    project = Project((score := read_piece(path),)).showing(score.id) if is_score else read_project(path)
    if not (piece := project.piece(project.shown)):
        raise UnreadableProject(f"{printable(path.name)} has no song in it.")
    for index, is_drums in _kinds(piece.song, drums, pitched).items():
        piece = switched(piece, index, is_drums)
        project = project.changed(piece.id, partial(switched, index=index, drums=is_drums))
    return (_Score if is_score else _Saved)(path, replace(piece.song, title=piece.full_title), part, piece, project)


def _kinds(song: Song, drums: Sequence[int], pitched: Sequence[int]) -> dict[int, bool]:
    """Whether it is drums, by the index of each part that was named."""
    for number in (*drums, *pitched):
        if not 1 <= number <= len(song.parts):
            raise InvalidInput(f"{song.title} has no part {number}; `melograft analyse` lists its parts.")
        if number in drums and number in pitched:
            raise InvalidInput(f"Part {number} cannot be both drums and pitched.")
    return {number - 1: number in drums for number in (*drums, *pitched)}


@dataclass(frozen=True)
class SongFile:
    """The models load only for what is asked of it."""

    path: Path
    song: Song
    part: int | None

    def __post_init__(self) -> None:
        parts = self.song.parts
        if self.part is not None and (not 1 <= self.part <= len(parts) or parts[self.part - 1].drums):
            raise InvalidInput(
                f"{self.song.title} has no pitched part {self.part}; `melograft analyse` lists its parts."
            )

    @property
    def mixed(self) -> Song:
        return self.song

    @property
    def ranking(self) -> Melody:
        """The melody's part and confidences, which are known sooner than its notes."""
        return rank_parts(self.song)

    @cached_property
    def melody(self) -> Melody:
        if self.part is None:
            return melograft.find_melody(self.song)
        return self._certain(Melody(tune_of_part(self.song, self.part - 1), self.part - 1))

    @cached_property
    def sheet(self) -> Sheet:
        return melograft.analyse(self.song, self.melody)

    @property
    def lead_sheet(self) -> Sheet:
        """All that is written on paper."""
        return self.sheet

    @property
    def piece(self) -> Piece:
        """As the window would hold it, with nothing left to detect."""
        return replace(Piece.unread(1, self.song), sheet=self.sheet, pending=frozenset())

    @property
    def project(self) -> Project:
        """For writing as one. It waits for no model: the window reads the rest."""
        return Project((Piece.unread(1, self.song),)).showing(1)

    @property
    def melody_alone(self) -> Song:
        self.require_melody()
        return melograft.melody_alone(self._unmuted, self.melody)

    def require_melody(self) -> None:
        if not len(self.song.pitched_notes):
            raise NoMelody(f"{self.path.name} has no melody: it holds only drums.")
        if not self.melody.note_ids:
            raise NoMelody(f"{self.path.name} has no melody: none of its parts plays a tune. Choose one with --part.")

    @property
    def _unmuted(self) -> Song:
        return self.song

    def _certain(self, melody: Melody) -> Melody:
        return replace(melody, confidences=tuple(float(i == melody.part) for i in range(len(self.song.parts))))


@dataclass(frozen=True)
class _Saved(SongFile):
    """A project's piece. The models read only what they had not reached when it was saved."""

    saved: Piece
    whole: Project

    @property
    def mixed(self) -> Song:
        return self.saved.mixed.song

    @property
    def ranking(self) -> Melody:
        return self.melody

    @cached_property
    def melody(self) -> Melody:
        piece = self._with_melody
        melody = piece.sheet.melody
        if Detection.MELODY in piece.corrected or not melody.confidences:
            return self._certain(melody)
        added_since = len(self.song.parts) - len(melody.confidences)
        return replace(melody, confidences=melody.confidences + (0.0,) * added_since)

    @cached_property
    def sheet(self) -> Sheet:
        sheet = self.piece.sheet
        return replace(sheet, song=replace(sheet.song, title=self.song.title), melody=self.melody)

    @cached_property
    def piece(self) -> Piece:
        piece = self._with_melody
        return _read_further(piece) if piece.pending else piece

    @property
    def project(self) -> Project:
        return self.whole

    @cached_property
    def _with_melody(self) -> Piece:
        if self.part is not None:
            return with_melody(self.saved, self.part - 1, tune_of_part(self.song, self.part - 1))
        return _read_further(self.saved) if Detection.MELODY in self.saved.pending else self.saved

    @property
    def _unmuted(self) -> Song:
        mix = self.saved.mix
        strips = tuple(replace(strip, muted=False, solo=False) for strip in mix.strips)
        return replace(mix, strips=strips).applied(self.song)


class _Score(_Saved):
    @property
    def lead_sheet(self) -> Sheet:
        """A score that has its tune, key and chords names its own sections, and needs no model."""
        piece = self._with_melody
        return self.sheet if piece.pending & {Detection.KEY, Detection.CHORDS} else piece.sheet


def _read_further(piece: Piece) -> Piece:
    return with_detected(piece, piece, next(detect(piece.sheet, next_detections(piece))))
