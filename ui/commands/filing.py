"""The File menu: opening songs and projects, saving, recent files, and the prompt for unsaved work."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from platformdirs import user_music_path
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from melograft.engine.editing.project import Project
from melograft.engine.errors import EngineError, NoMelody
from melograft.engine.files.midi_in import MIDI_SUFFIXES, printable, read_midi
from melograft.engine.files.project import PROJECT_SUFFIX, read_project, write_project
from melograft.engine.music.sheet import Sheet
from melograft.resources.examples import example_paths
from melograft.ui.autosave import Autosave
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.live.daw import export_actions
from melograft.ui.session import Session
from melograft.ui.studio import Studio
from melograft.ui.widgets import fill_menu, menu_text, tip

Standard, Button = QKeySequence.StandardKey, QMessageBox.StandardButton
_MOST_RECENT, _MOST_PROTECTED = 10, 5000
_FIRST_EXAMPLE = "Greensleeves"


class FileCommands(Commands):
    def __init__(self, window: QWidget, session: Session, studio: Studio) -> None:
        super().__init__(window, session)
        self._studio = studio
        self.autosave = Autosave(session)
        always = partial(self.command, needs=Needs.NOTHING)
        self.open = always("Open…", self._ask_what_to_open, Standard.Open, picture="plus")
        self.examples = always("Add the Example Songs", lambda: self._add_songs(example_paths()))
        self.recent = QMenu("Open Recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.exports = export_actions(window, self.heard, self._opened, session.told.emit)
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
        project = next((path for path in paths if _is_project(path)), None)
        if self.autosave.recover(project):
            self.session.warned.emit("Melograft did not close properly last time. Your unsaved work is back: save it.")
            self.open_paths(path for path in paths if path != project)
            return
        if paths:
            self.open_paths(paths)
        else:
            self._add_songs(sorted(example_paths(), key=lambda path: path.stem != _FIRST_EXAMPLE))
        if not project:  # songs that were merely opened are not work to ask about
            self.document.reset(self.document.project)

    def open_paths(self, paths: Iterable[Path]) -> None:
        """A project takes the place of the open one, and MIDI files join it."""
        paths = list(paths)
        for path in list(filter(_is_project, paths))[:1]:
            with self.session.reporting():
                if not self.may_discard():
                    return
                self._become(read_project(path), path)
        self._remember(self._add_songs(path for path in paths if not _is_project(path)))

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

    def _add_songs(self, paths: Iterable[Path]) -> list[Path]:
        """Returns those that opened. One bad file does not stop the rest."""
        songs = {}
        for path in paths:
            with self.session.reporting():
                song = read_midi(path)
                if all(part.drums for part in song.parts):
                    raise NoMelody(f"{printable(path.name)} has only drums, so there is no tune to work with.")
                songs[path] = song
        self.document.add_songs("Open", list(songs.values()))
        return list(songs)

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


def _chosen(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths
