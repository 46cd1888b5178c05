"""The open project, its history and the selection. Listeners hear of every change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from melograft.engine.editing.project_file import ProjectFile
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Excerpt, Piece, Project
from melograft.engine.music.song import Song

# Each step of an edited song holds its notes again, so a huge song gets a shorter history.
_MOST_STEPS, _LEAST_STEPS, _NOTES_IN_HISTORY = 500, 20, 3_000_000
Edit = Callable[[Project], Project]


@dataclass(frozen=True)
class Selection:
    """Either notes or bars. Selected bars stand for the tune's notes in them."""

    notes: frozenset[int] = frozenset()
    bars: range | None = None


class Step(NamedTuple):
    label: str
    project: Project
    selection: Selection


class Document:
    def __init__(self) -> None:
        self.listeners: list[Callable[[], None]] = []
        self._last_id = 0
        self.revision = 0  # goes up with each piece of work, undoing included
        self.reset(Project())

    def reset(self, project: Project, file: ProjectFile | None = None, *, saved: bool = True) -> None:
        self.project, self.file = Project(), file
        self._saved = project if saved else None
        self._saving: Project | None = None
        self.undo_steps: list[Step] = []
        self.redo_steps: list[Step] = []
        self.selection = Selection()
        self.chosen_part: int | None = None
        self._previous: int | None = None
        self.comparing = False
        used = [number for piece in project.pieces for number in (piece.id, getattr(piece.lineage, "batch", 0))]
        self._last_id = max([self._last_id, *used])
        self._become(project)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def piece(self) -> Piece | None:
        return self.project.piece(self.project.shown)

    @property
    def content(self) -> Excerpt | None:
        """What takes would be made from now: in the piece that is shown, the selected bars.

        The project records those bars only when takes are asked for.
        """
        content = self.project.content
        if not (content and (piece := self.project.piece(content.piece))):
            return None
        bars = self.selection.bars if piece is self.piece else content.bars
        return Excerpt(piece.id, bars if bars and bars.stop <= piece.song.bar_count else None)

    @property
    def other(self) -> Piece | None:
        """The B of A/B: what was shown before, or else a take's content."""
        piece = self.piece
        content = self.project.piece(piece.lineage.content) if piece and piece.lineage else None
        previous = self.project.piece(self._previous)
        return previous if previous and previous is not piece else content

    @property
    def part(self) -> int:
        """The part that takes new notes: the one chosen, or else the melody's."""
        piece = self.piece
        if piece and self.chosen_part is not None and self.chosen_part < len(piece.song.parts):
            return self.chosen_part
        return (piece and piece.sheet.melody.part) or 0

    @property
    def selected_notes(self) -> frozenset[int]:
        piece, bars = self.piece, self.selection.bars
        if piece and bars:
            return ids_of(piece.sheet.tune.starting_in(*piece.ticks_of(bars)))
        return self.selection.notes

    @property
    def modified(self) -> bool:
        """Looking at another piece is no change."""
        saved = self._saved
        return saved is None or replace(saved, shown=self.project.shown, content=self.project.content) != self.project

    def start_saving(self) -> Project:
        """What to write. Work that is done while it is written stays unsaved."""
        self._saving = self.project
        return self.project

    def mark_saved(self, file: ProjectFile) -> None:
        self._saved, self._saving, self.file = self._saving, None, file
        self._announce()

    def mark_unsaved(self) -> None:
        self._saved = None
        self._announce()

    def new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def apply(self, label: str, edit: Edit, selection: Selection | None = None, *, always: bool = False) -> None:
        """One undo step, or none if nothing changed. `always` makes one for work that will arrive later."""
        after = edit(self.project)
        if always or after != self.project:
            notes = sum(len(part.notes) for part in self.piece.song.parts) if self.piece else 0
            most = max(min(_NOTES_IN_HISTORY // (notes + 1), _MOST_STEPS), _LEAST_STEPS)
            self.undo_steps = [*self.undo_steps[1 - most :], Step(label, self.project, self.selection)]
            self.redo_steps = []
            self.revision += 1
        self._become(after, selection)

    def add_songs(self, label: str, songs: list[Song], played: Song | None = None) -> None:
        self.add_pieces(label, [replace(Piece.unread(0, song), played=played) for song in songs])

    def add_pieces(self, label: str, pieces: list[Piece]) -> None:
        """Each gets a new id, and the first is shown."""
        if new := tuple(replace(piece, id=self.new_id()) for piece in pieces):
            self.apply(label, lambda project: replace(project, pieces=project.pieces + new).showing(new[0].id))

    def amend(self, edit: Edit, *, is_work: bool) -> None:
        """Change the present and all of history alike, so that undo cannot take it away: for takes and detections."""
        for steps in (self.undo_steps, self.redo_steps):
            steps[:] = [step._replace(project=edit(step.project)) for step in steps]
        if is_work:
            self.revision += 1
        else:
            self._saved, self._saving = (project and edit(project) for project in (self._saved, self._saving))
        self._become(edit(self.project))

    def undo(self) -> None:
        self._travel(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._travel(self.redo_steps, self.undo_steps)

    def show(self, piece_id: int) -> None:
        self._become(self.project.showing(piece_id))

    def flip(self) -> None:
        """A/B. The content stays what it was."""
        if other := self.other:
            self._become(replace(self.project, shown=other.id), flipped=True)

    def stop_comparing(self) -> None:
        self.comparing = False
        self._announce()

    def select(self, selection: Selection) -> None:
        self._become(self.project, selection)

    def choose_part(self, index: int | None) -> None:
        self.chosen_part = index
        self._become(self.project, Selection(bars=self.selection.bars))

    def _travel(self, source: list[Step], destination: list[Step]) -> None:
        if source:
            label, project, selection = source.pop()
            destination.append(Step(label, self.project, self.selection))
            self.revision += 1
            self._become(project, selection if project.shown != self.project.shown else None)

    def _become(self, project: Project, selection: Selection | None = None, *, flipped: bool = False) -> None:
        """The content's bars are selected when it comes into sight, and so are the new bars of a take."""
        before, self.project = self.project, project
        if project.shown != before.shown:
            self._previous, self.chosen_part, self.comparing = before.shown, None, flipped
            content, made = project.content, self.piece and self.piece.lineage
            is_content = content and content.piece == project.shown
            self.selection = Selection(bars=content.bars if content and is_content else made.bars if made else None)
        self.selection = selection or self.selection
        piece, bars = self.piece, self.selection.bars
        if not piece or (bars and bars.stop > piece.song.bar_count):
            self.selection = Selection()
        self._announce()

    def _announce(self) -> None:
        for listener in self.listeners:
            listener()


def ids_of(notes: Notes) -> frozenset[int]:
    return frozenset(notes.id.tolist())
