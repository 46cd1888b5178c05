"""The document as the widgets see it: its changes as a signal, and failures as messages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from platformdirs import user_config_path, user_data_path
from PySide6.QtCore import QObject, QSettings, Signal

from melograft.engine.editing import takes
from melograft.engine.editing.document import Document, Edit, Selection
from melograft.engine.errors import EngineError
from melograft.engine.files.shelf import Shelf
from melograft.engine.music.project import Method, Piece, Reference


class Session(QObject):
    changed = Signal()
    told = Signal(str)
    warned = Signal(str)
    endangered = Signal(str)  # a warning that no success outdates; empty once it is over
    succeeded = Signal()  # earlier warnings are out of date
    touched = Signal(int, int)  # the pitch and velocity of a note that should sound
    sought = Signal(int)  # a tick for the playhead
    hands_off = Signal()  # the keyboard should go back to the roll
    graft_wanted = Signal(object, object)  # a reference, and an excerpt for the content

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document()
        self.document.listeners.append(self.changed.emit)
        self.stand_in: Piece | None = None  # blank bars that are shown while a new clip is recorded
        self.folder = user_data_path("melograft", appauthor=False)
        self.shelf = Shelf(self.folder / "Forms")
        settings_path = user_config_path("melograft", appauthor=False) / "window.ini"
        self.settings = QSettings(str(settings_path), QSettings.Format.IniFormat, self)

    @property
    def piece(self) -> Piece | None:
        return self.stand_in or self.document.piece

    @property
    def part(self) -> int:
        return 0 if self.stand_in else self.document.part

    @property
    def selection(self) -> Selection:
        return self.document.selection

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except EngineError as error:
            self.warned.emit(str(error))

    def edit(self, label: str, edit: Callable[[Piece], Piece], selection: Selection | None = None) -> None:
        with self.reporting():
            self.document.edit(label, edit, selection)
            self.succeeded.emit()

    def on_answer(self, label: str, edit: Callable[[Piece, str], Piece]) -> Callable[[str], None]:
        """For typed text. It edits the piece that is shown now, though a take may arrive while the composer types."""
        asked = self.document.project.shown or 0
        return lambda text: self.apply(label, lambda project: project.changed(asked, lambda piece: edit(piece, text)))

    def apply(self, label: str, edit: Edit) -> None:
        with self.reporting():
            self.document.apply(label, edit)
            self.succeeded.emit()

    def use_as_form(self, reference: Reference) -> None:
        self.apply("Choose form", lambda project: replace(project, reference=reference, method=Method.GRAFT))

    def graft_onto_content(self, reference: Reference) -> None:
        if content := self.document.project.content:
            self.graft_wanted.emit(reference, content)
        else:
            self.warned.emit("Open or choose a song first: its melody is the content of the takes.")

    def keep_on_shelf(self, reference: Reference) -> None:
        with self.reporting():
            form = takes.kept(self.document.project, reference)
            self.shelf.add(form)
            self.changed.emit()
            self.told.emit(f"The form of {form.name} is on your shelf.")

    def remembered(self, key: str) -> list[str]:
        stored = self.settings.value(key) or []
        return [stored] if isinstance(stored, str) else list(stored)

    def remember(self, key: str, texts: list[str], most: int) -> None:
        """Put `texts` at the head of a list that lasts between runs."""
        self.settings.setValue(key, list(dict.fromkeys([*texts, *self.remembered(key)]))[:most])
