"""The File menu: opening songs and projects, saving, recent files, and the prompt for unsaved work."""

from functools import partial
from itertools import filterfalse
from pathlib import Path

from platformdirs import user_music_path
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from melograft.engine.editing.project import Project
from melograft.engine.errors import EngineError
from melograft.engine.files.midi_in import MIDI_SUFFIXES, printable, read_midi
from melograft.engine.files.project import PROJECT_SUFFIX, read_project, write_project
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.resources.examples import example_paths
from melograft.ui.autosave import Autosave
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.live.background import Background
from melograft.ui.live.daw import export_actions
from melograft.ui.prompts import fill_menu
from melograft.ui.session import Session
from melograft.ui.studio import Studio
from melograft.ui.wording import menu_text, tip

Standard, Button = QKeySequence.StandardKey, QMessageBox.StandardButton
_MOST_RECENT, _MOST_PROTECTED = 10, 5000
_FIRST_EXAMPLE = "Greensleeves"


class FileCommands(Commands):
    def __init__(self, window: QWidget, session: Session, studio: Studio) -> None:
        super().__init__(window, session)
        self._studio = studio
        self.autosave = Autosave(session)
        self.reading = 0  # how many sets of MIDI files are on their way
        self._background = Background(self, session.warned.emit)
        always = partial(self.command, needs=Needs.NOTHING)
        self.open = always("Open…", self._ask_what_to_open, Standard.Open, picture="plus")
        self.examples = always("Add the Example Songs", lambda: self.open_paths(example_paths()))
        self.recent = QMenu("Open Recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.exports = export_actions(window, self.heard, self._opened, session.told.emit, session.warned.emit)
        self.menu = QMenu("&File", window)
        fill_menu(
            self.menu,
            [
                always("New Project", self._new, Standard.New),
                *(self.open, self.recent.menuAction(), self.examples, None),
                always("Save Project", self.save, Standard.Save),
                always("Save Project As…", self._save_as, Standard.SaveAs, "Ctrl+Shift+S"),
                *(None, *self.exports, None),
                always("Quit", window.close, Standard.Quit, "Ctrl+Q"),
            ],
        )

    def start(self, paths: list[Path]) -> None:
        """With work that was left unsaved, or else these files, or else the examples."""
        project = next(filter(_is_project, paths), None)
        if recovered := self.autosave.recover(project):
            self.session.warned.emit("Melograft did not close properly last time. Your unsaved work is back: save it.")
        elif project:
            self._open_project(project)
        elif not paths:
            self._add_songs(_read_songs(sorted(example_paths(), key=lambda path: path.stem != _FIRST_EXAMPLE)))
        self._add_songs(_read_songs(paths))
        if not (self.document.path or recovered):  # merely opened songs are not work to ask about
            self.document.reset(self.document.project)

    def open_paths(self, paths: list[Path]) -> None:
        """A project takes the place of the open one, and MIDI files join it."""
        if project := next(filter(_is_project, paths), None):
            if not self.may_discard():
                return
            self._open_project(project)

        def arrive(songs: dict[Path, Song | str]) -> None:
            self.reading -= 1
            self._add_songs(songs)

        self.reading += 1
        self._background.run(partial(_read_songs, paths), arrive)

    def heard(self) -> Sheet | None:
        return self.document.piece.heard if self.document.piece else None

    def heard_selection(self) -> Sheet | None:
        sheet, bars = self.heard(), self.document.selection.bars
        return sheet.of_bars(bars) if sheet and bars else sheet

    def save(self) -> bool:
        return self._save_to(self.document.path) if self.document.path else self._save_as()

    def may_discard(self) -> bool:
        """Whether the open project may go. A save that fails keeps it."""
        if not self.document.modified:
            return True
        question = tip(f"Save your work on {self.project_name} first?")
        answer = QMessageBox.question(
            self.window, "Unsaved work", question, Button.Save | Button.Discard | Button.Cancel, Button.Save
        )
        return self.save() if answer == Button.Save else answer == Button.Discard

    @property
    def project_name(self) -> str:
        return printable(self.document.path.stem) if self.document.path else "Untitled"

    def _new(self) -> None:
        if self.may_discard():
            self._become(Project(), None)

    def _become(self, project: Project, path: Path | None) -> None:
        self._studio.drop_everything()
        self.document.reset(project, path)
        self._remember([path] if path else [])

    def _open_project(self, path: Path) -> None:
        with self.session.reporting():
            self._become(read_project(path), path)

    def _add_songs(self, outcomes: dict[Path, Song | str]) -> None:
        songs = {path: song for path, song in outcomes.items() if isinstance(song, Song)}
        for outcome in outcomes.values():
            if isinstance(outcome, str):
                self.session.warned.emit(outcome)
        self.document.add_songs("Open", list(songs.values()))
        self._remember([path for path in songs if path not in example_paths()])

    def _save_as(self) -> bool:
        name = self.document.path.name if self.document.path else f"Untitled{PROJECT_SUFFIX}"
        dialog = self._dialog("Save project", f"Melograft projects (*{PROJECT_SUFFIX})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(PROJECT_SUFFIX[1:])
        dialog.selectFile(name)
        if not (chosen := _chosen(dialog)):
            return False
        path = chosen[0]
        if not _is_project(path):  # a project never takes the place of a MIDI file, or any other
            path = path.with_name(path.name + PROJECT_SUFFIX)
            if path.exists():
                self.session.warned.emit(
                    f"{printable(path.name)} already exists. Choose it by that name to replace it."
                )
                return False
        return self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        try:
            write_project(self.document.project, path)
        except EngineError as error:
            self.session.warned.emit(f"{error} Your work is still open: use Save Project As to put it elsewhere.")
            return False
        self.document.mark_saved(path)
        self._remember([path])
        self.session.told.emit(f"Saved {printable(path.name)}.")
        return True

    def _ask_what_to_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*MIDI_SUFFIXES, PROJECT_SUFFIX))
        dialog = self._dialog("Open songs or a project", f"MIDI files and projects ({patterns});;All files (*)")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self.open_paths(_chosen(dialog))

    def _dialog(self, title: str, kinds: str) -> QFileDialog:
        folders = [*(Path(path).parent for path in self.session.remembered("recent")), user_music_path(), Path.home()]
        return QFileDialog(self.window, title, str(next(filter(Path.is_dir, folders), "")), kinds)

    def _remember(self, paths: list[Path]) -> None:
        """Exports refuse every file that was ever opened. The list is the user's own, so projects hold no paths."""
        names = [str(path.resolve()) for path in paths]
        self.session.remember("recent", names, _MOST_RECENT)
        self.session.remember("opened", names, _MOST_PROTECTED)

    def _opened(self) -> list[Path]:
        return [*map(Path, self.session.remembered("opened")), *example_paths()]

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in map(Path, self.session.remembered("recent")):
            self.recent.addAction(menu_text(printable(path.name)), partial(self.open_paths, [path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def _read_songs(paths: list[Path]) -> dict[Path, Song | str]:
    """Each MIDI file's song, or why it has none. One bad file does not stop the rest."""
    outcomes: dict[Path, Song | str] = {}
    for path in filterfalse(_is_project, paths):
        try:
            song = read_midi(path)
            only_drums = f"{printable(path.name)} has only drums, so there is no tune to work with."
            outcomes[path] = only_drums if all(part.drums for part in song.parts) else song
        except EngineError as error:
            outcomes[path] = str(error)
    return outcomes


def _chosen(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths
