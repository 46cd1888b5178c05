"""What can be done with a form, whichever card, menu or drop it comes from."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from melograft.engine.editing import choices, takes
from melograft.engine.files.shelf import Shelf
from melograft.engine.music.forms import BUILT_IN_FORMS
from melograft.engine.music.project import KeptForm, Reference
from melograft.ui.session import Session
from melograft.ui.user import data_folder


class FormActions(QObject):
    graft_wanted = Signal(object, object)  # a reference, and an excerpt for the content
    reshape_wanted = Signal(object, object)  # the same, for takes in which the excerpt stays inside its song
    shelf_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._messages = session, session.messages
        self.shelf = Shelf(data_folder() / "Forms")

    @property
    def shelved(self) -> list[KeptForm]:
        """The composer's own forms, then the built-in ones."""
        return [*self.shelf.forms.values(), *(KeptForm(name, form) for name, form in BUILT_IN_FORMS.items())]

    def use(self, reference: Reference) -> None:
        self._session.apply("Choose form", partial(choices.with_form, reference=reference))

    def graft_onto_content(self, reference: Reference) -> None:
        if content := self._session.document.content:
            self.graft_wanted.emit(reference, content)
        else:
            self._messages.warned.emit("Open or choose a song first: its melody is the content of the takes.")

    def keep_on_shelf(self, reference: Reference) -> None:
        with self._messages.command():
            form = takes.kept(self._session.document.project, reference)
            self.shelf.add(form)
            self.shelf_changed.emit()
            self._messages.told.emit(f"The form of {form.name} is on your shelf.")
