"""The one way out for a command: the suffix chooses the format, and no file is replaced that nobody named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.formats import Format
from melograft.engine.music.harmony import Key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.notation.paper import Paper
from melograft.receipts import is_as_written, keep_receipt
lazy from melograft.engine.analysis.sheet import analyse
lazy from melograft.engine.files.export import exported_song, transposed_to
lazy from melograft.engine.files.midi_out import export_notices, write_midi
lazy from melograft.engine.files.project import write_project
lazy from melograft.engine.live.sound.render import render_wav
lazy from melograft.engine.music.project import Piece, Project
lazy from melograft.engine.music.typed import parse_key
lazy from melograft.engine.notation.writing import write_notation


def write(music: Song | Sheet, path: str | Path, *, key: Key | str | None = None, paper: str | None = None) -> None:
    """In the format that the suffix says. A sheet brings its key and phrases; a song is analysed where they matter."""
    output = Output(Path(path), "write", named=True, paper=Paper.named(paper) if paper else None)
    output.check()
    if key is not None:
        music = transposed_to(_sheet_of(music), parse_key(key) if isinstance(key, str) else key)
    output.write(music)


def _sheet_of(music: Song | Sheet) -> Sheet:
    return music if isinstance(music, Sheet) else analyse(music)


@dataclass(frozen=True)
class Output:
    """The same command on the same song counts as the same run, so that another seed or option can be tried."""

    path: Path
    command: str
    song: str = ""  # its real path
    named: bool = False  # by the user, letter for letter
    paper: Paper | None = None  # of a PDF; by default the usual one

    @classmethod
    def of(cls, command: str, song: Path, path: Path, *, named: bool = False) -> Output:
        return cls(path, command, os.path.realpath(song), named)

    @property
    def format(self) -> Format:
        return Format.of(self.path)

    def beside(self, ending: str) -> Output:
        """A further file, such as `take-2.mid`."""
        return replace(self, path=self.path.with_stem(self.path.stem + ending), named=False)

    def check(self) -> None:
        """Refuse what can be known to fail or to lose work. Cheap, so that it can go before the models."""
        path = self.path
        if os.path.lexists(path) and not os.path.isfile(os.path.realpath(path)):
            raise UnwritableFile(f"Cannot write {path}: it is not an ordinary file.")
        if self.named and not os.path.isdir(path.parent):
            raise UnwritableFile(f"Cannot write {path}: there is no folder {path.parent}.")
        if self._needs_receipt and os.path.lexists(path) and not is_as_written(path, self.command, self.song):
            cause = "is a project" if self.named else "already exists"
            raise UnwritableFile(
                f"{path} {cause} and is kept: this command did not write it, or it has changed since. "
                "Move it, or write elsewhere."
            )

    def write(self, music: Song | Sheet, *, notes_only: bool = False) -> list[str]:
        """Returns what the user should know of the file."""
        if self.format is Format.PROJECT:
            piece = Piece.unread(1, music.song if isinstance(music, Sheet) else music)
            if isinstance(music, Sheet):
                piece = replace(piece, sheet=music, pending=frozenset())
            self.write_project(Project((piece,)).showing(piece.id))
            return []
        if self.format.notated:
            sheet = _sheet_of(music)
            with self._writing():
                write_notation(sheet, self.path, self.paper)
            return []
        song = exported_song(music) if isinstance(music, Sheet) else music
        with self._writing():
            if self.format is Format.WAV:
                render_wav(song, self.path)
            else:
                write_midi(song, self.path, notes_only=notes_only)
        return export_notices(song, notes_only=notes_only) if self.format is Format.MIDI else []

    def write_project(self, project: Project) -> None:
        with self._writing():
            write_project(project, self.path)

    @property
    def _needs_receipt(self) -> bool:
        """A project holds far more than a command would put back, so naming it is not enough."""
        return self.format is Format.PROJECT or not self.named

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self.check()  # a file may have come during the wait for the models
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UnwritableFile(f"Cannot make the folder {self.path.parent}: {error.strerror}.") from error
        yield
        if self._needs_receipt:
            keep_receipt(self.path, self.command, self.song)
