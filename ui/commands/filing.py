"""The File menu: what is opened at launch and later, and the recent files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse
from pathlib import Path

from platformdirs import user_music_path
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from melograft.engine.editing.project_file import ProjectFile
from melograft.engine.editing.sketches import with_sketch
from melograft.engine.errors import EngineError
from melograft.engine.files.formats import Format
from melograft.engine.files.opening import SONG_SUFFIXES, read_piece
from melograft.engine.files.project import PROJECT_SUFFIX
from melograft.engine.files.text import printable
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Sheet
from melograft.resources.examples import example_paths
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.live.background import Background
from melograft.ui.live.daw import export_actions
from melograft.ui.prompts import choose_files, fill_menu
from melograft.ui.session import Session
from melograft.ui.storage import Storage, is_project
from melograft.ui.user import Settings
from melograft.ui.wording import menu_text
lazy from melograft.engine.notation.process import apart

Standard = QKeySequence.StandardKey
_MOST_RECENT, _MOST_PROTECTED = 10, 5000
_FIRST_EXAMPLE = "Greensleeves"


class FileCommands(Commands):
    window_wanted = Signal(object)  # for the project at this path

    def __init__(self, window: QWidget, session: Session, jobs: JobQueue, settings: Settings) -> None:
        super().__init__(window, session)
        self._settings = settings
        storage = self.storage = Storage(window, session, self._usual_folder)
        storage.leaving.connect(jobs.clear)
        storage.used.connect(self._remember_project)
        self.reading = 0  # how many sets of songs are on their way
        self.busy = False  # with a project's file
        self._closing = False
        self._waiting: list[Callable[[], object]] = []
        self._background = Background(self, session.messages.warned.emit)
        always = partial(self.command, needs=Needs.NOTHING)
        self.open = always("Open…", self._ask_what_to_open, Standard.Open, picture="plus")
        self.new_song = always("New Song", self._add_sketch, Standard.New, picture="draw")
        self.save = always("Save Project", partial(self._in_turn, storage.save), Standard.Save)
        self.examples = always("Add the Example Songs", lambda: self.open_paths(example_paths()))
        self.recent = QMenu("Open Recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.exports = export_actions(
            window, self.mixed, self.opened, session.messages.told.emit, session.messages.warned.emit
        )
        self.menu = QMenu("&File", window)
        fill_menu(
            self.menu,
            [
                self.new_song,
                always("New Project", partial(self._in_turn, self._new), "Ctrl+Alt+N"),
                *(self.open, self.recent.menuAction(), self.examples, None, self.save),
                always("Save Project As…", partial(self._in_turn, storage.save_as), Standard.SaveAs, "Ctrl+Shift+S"),
                *(None, *self.exports, None),
                always("Quit", window.close, Standard.Quit, "Ctrl+Q"),
            ],
        )

    def start(self, paths: list[Path]) -> None:
        """With these files. With none: work that was left unsaved, or else the last project, or else the examples."""
        with self._turn():
            if any(map(is_project, paths)):
                self._open_projects(paths)
            elif not self.storage.recover_latest() and not paths:
                self._reopen_last()
            untouched = not (self.document.path or self.document.modified)
            if untouched and not paths:
                paths = sorted(example_paths(), key=lambda path: path.stem != _FIRST_EXAMPLE)
            self._add_songs(_read_songs(paths))
            if untouched:  # merely opened songs are not work to ask about
                self.document.reset(self.document.project)

    def open_paths(self, paths: list[Path]) -> None:
        """A project takes the place of the open one, and songs join it."""
        if paths:
            self._in_turn(partial(self._open, paths))

    def may_close(self) -> bool:
        """If there is anything to wait for or to ask, that is done first, and the window is then closed again.

        Not from within the close event: Qt grants a second one that arrives while the first is still being handled.
        """
        file = self.document.file
        if self._closing or not (self.busy or self.document.modified or (file and file != ProjectFile.at(file.path))):
            return True
        self._waiting.append(self._close)
        QTimer.singleShot(0, self, self._run_waiting)
        return False

    def look_for_changes(self) -> None:
        """To the project's file, by another window or program."""

        def compare(now: ProjectFile) -> None:
            if self.document.file is file and not self.busy:
                self.storage.compare(now)

        if (file := self.document.file) and not self.busy:
            self._background.run(partial(ProjectFile.at, file.path), compare)

    def mixed(self) -> Sheet | None:
        return self.document.piece.mixed if self.document.piece else None

    def mixed_selection(self) -> Sheet | None:
        sheet, bars = self.mixed(), self.document.selection.bars
        return sheet.of_bars(bars) if sheet and bars else sheet

    def _in_turn(self, command: Callable[[], object]) -> None:
        """The window takes commands while it waits for the disk, and those on files must not overlap."""
        if self.busy:
            self._waiting.append(command)
        else:
            with self._turn():
                command()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self.busy = True
        try:
            yield
        finally:
            self.busy = False
            QTimer.singleShot(0, self, self._run_waiting)

    def _run_waiting(self) -> None:
        while self._waiting and not self.busy and self.window.isVisible():
            self._in_turn(self._waiting.pop(0))

    def _close(self) -> None:
        self._closing = self.storage.may_discard()
        if self._closing:
            self.window.close()
        self._closing = False
        self._waiting = [command for command in self._waiting if command != self._close]  # asked once is enough

    def _new(self) -> None:
        self.session.messages.cleared.emit()
        self.storage.new()

    def _add_sketch(self) -> None:
        self.session.apply("New song", partial(with_sketch, piece_id=self.document.new_id()))

    def _open(self, paths: list[Path]) -> None:
        def arrive(songs: dict[Path, Piece | str]) -> None:
            self.reading -= 1
            self._add_songs(songs)

        self.session.messages.cleared.emit()  # now, so that the warnings about these files stay
        if self._open_projects(paths):
            self.reading += 1
            self._background.run(partial(_read_songs, paths), arrive)

    def _open_projects(self, paths: list[Path]) -> bool:
        """The first here, and each other in a window of its own. False if the composer thinks better of it."""
        projects = list({os.path.realpath(path): path for path in filter(is_project, paths)}.values())
        if projects and not self.storage.open(projects[0]):
            return False
        for path in projects[1:]:
            self.window_wanted.emit(path)
        return True

    def _reopen_last(self) -> None:
        for last in self._settings.remembered("project"):
            self._settings.remove("project")  # so that one that cannot be opened is tried only once
            self._settings.sync()
            self.storage.open(Path(last))

    def _add_songs(self, outcomes: dict[Path, Piece | str]) -> None:
        songs = {path: song for path, song in outcomes.items() if isinstance(song, Piece)}
        for outcome in outcomes.values():
            if isinstance(outcome, str):
                self.session.messages.warned.emit(outcome)
        self.document.add_pieces("Open", list(songs.values()))
        self._remember([path for path in songs if path not in example_paths()])

    def _ask_what_to_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*SONG_SUFFIXES, PROJECT_SUFFIX))
        kinds = f"MIDI, MusicXML and projects ({patterns});;All files (*)"
        dialog = QFileDialog(self.window, "Open songs or a project", str(self._usual_folder()), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self.open_paths(choose_files(dialog))

    def _usual_folder(self) -> Path:
        folders = [*(Path(path).parent for path in self._settings.remembered("recent")), user_music_path(), Path.home()]
        return next(filter(Path.is_dir, folders), Path())

    def _remember_project(self, path: Path) -> None:
        self._settings.remember("project", [str(path.resolve())], 1)
        self._remember([path])

    def _remember(self, paths: list[Path]) -> None:
        """Exports refuse every file that was ever opened. The list is the user's own, so projects hold no paths."""
        names = [str(path.resolve()) for path in paths]
        self._settings.remember("recent", names, _MOST_RECENT)
        self._settings.remember("opened", names, _MOST_PROTECTED)

    def opened(self) -> list[Path]:
        return [*map(Path, self._settings.remembered("opened")), *example_paths()]

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in map(Path, self._settings.remembered("recent")):
            self.recent.addAction(menu_text(printable(path.name)), partial(self.open_paths, [path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)


def _read_songs(paths: list[Path]) -> dict[Path, Piece | str]:
    """Each file's song, or why it has none. One bad file does not stop the rest."""
    outcomes: dict[Path, Piece | str] = {}
    for path in filterfalse(is_project, paths):
        try:
            piece = apart(read_piece, path.absolute()) if Format.MUSICXML.matches(path) else read_piece(path)
            only_drums = f"{printable(path.name)} has only drums, so there is no tune to work with."
            outcomes[path] = only_drums if all(part.drums for part in piece.song.parts) else piece
        except EngineError as error:
            outcomes[path] = str(error)
    return outcomes
