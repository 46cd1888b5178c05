"""The Takes menu: asking for takes, locks, and going through what came back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import choices, locks
from melograft.engine.editing.keeping import can_keep
from melograft.engine.editing.takes import takes_in_view
from melograft.engine.files.text import printable
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.project import Excerpt, KeptForm, Method, Piece, Reference
from melograft.engine.music.take import Locks
from melograft.engine.music.typed import parse_form
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.form_actions import FormActions
from melograft.ui.panels.slots import fill_with_sources
from melograft.ui.panels.takes import TakeList
from melograft.ui.prompts import ask, fill_menu
from melograft.ui.session import Session
from melograft.ui.wording import menu_text

_METHODS = {
    Method.GRAFT: "Graft: Another Form",
    Method.VARY: "Vary: New Material",
    Method.REHARMONISE: "Harmony: New Chords or Mode",
}
_LOCKS: dict[locks.BarLock, tuple[str, str]] = {
    "bars": ("Lock Notes", "L"),
    "rhythm": ("Lock Rhythm Only", "Shift+L"),
    "pitches": ("Lock Pitches Only", "Ctrl+Shift+L"),
}


class GenerateCommands(Commands):
    def __init__(self, window: QWidget, session: Session, jobs: JobQueue, forms: FormActions, takes: TakeList) -> None:
        super().__init__(window, session)
        self._jobs, self._form_actions = jobs, forms
        self.before_generating: Callable[[], bool] = lambda: True
        always, on_take = partial(self.command, needs=Needs.NOTHING), partial(self.command, needs=Needs.TAKE)
        self.generate = self.command("Generate Four Takes", partial(self._when_ready, jobs.generate), "G")
        self.regenerate = self.command(
            "Regenerate Selection", partial(self._when_ready, jobs.regenerate), "Shift+G", needs=Needs.SELECTION
        )
        self.cancel = always("Cancel Generating", jobs.cancel)
        self.methods = {method: always(text, partial(self._choose, method)) for method, text in _METHODS.items()}
        self.locks = {kind: self.command(text, partial(self._lock, kind), key) for kind, (text, key) in _LOCKS.items()}
        self.forms = QMenu("Graft a Form", window)
        self.forms.aboutToShow.connect(
            lambda: fill_with_sources(self.forms, session, forms.graft_onto_content, forms.shelved)
        )
        self.blends = QMenu("Blend With", window)
        self.blends.aboutToShow.connect(self._list_blends)
        self.type_form = always("Type a Form…", self._ask_for_form, "Ctrl+Shift+F", picture="plus")
        self.use_as_form = self.command("Use as the Form", lambda: forms.use(self._excerpt))
        self.keep = self.command(
            "Keep the Form on the Shelf", lambda: forms.keep_on_shelf(self._excerpt), needs=Needs.READ_PIECE
        )
        self.previous = always("Previous Take", partial(takes.step, -1), "[", picture="previous")
        self.next = always("Next Take", partial(takes.step, 1), "]", picture="next")
        self.flip = always("A/B", self.document.flip, "\\", picture="compare")
        self.keep_take = on_take("Keep in the Song", lambda: takes.keep(self.piece), "K", picture="tick")
        self.keep_take.setIconText("Keep")
        self.starred_only: QAction = always(
            "Starred Takes Only", lambda: takes.show_starred_only(self.starred_only.isChecked()), picture="star"
        )
        for action in (*self.methods.values(), *self.locks.values(), self.starred_only):
            action.setCheckable(True)
        for action in (self.generate, self.regenerate):
            action.setAutoRepeat(False)
        self.menu = QMenu("&Takes", window)
        fill_menu(
            self.menu,
            [
                *(self.generate, self.regenerate, self.cancel, None, *self.methods.values(), None),
                self.command("Graft a Form…", self._offer_forms, "Ctrl+G"),
                *(self.type_form, self.use_as_form, self.keep, self.blends.menuAction(), None, *self.locks.values()),
                self.command(
                    "Unlock Everything", partial(self._relock, "Unlock", lambda piece: replace(piece, locks=Locks()))
                ),
                *(None, self.previous, self.next, self.flip),
                self.keep_take,
                on_take("Discard This Run", lambda: takes.discard_run(self.piece)),
                on_take("Star", lambda: takes.toggle_star(self.piece), "S"),
                self.starred_only,
                on_take("Use as New Content", lambda: takes.use_as_content(self.piece), "U"),
                self.command("Rename…", self._ask_for_name, "F2"),
            ],
        )
        forms.graft_wanted.connect(self._graft)
        forms.reshape_wanted.connect(partial(self._graft, in_place=True))
        jobs.listeners.append(self.refresh)

    def refresh(self) -> None:
        super().refresh()
        project, piece, selection = self.document.project, self.document.piece, self.document.selection
        self.cancel.setEnabled(self._jobs.generating)
        self.keep_take.setEnabled(bool(piece and can_keep(project, piece)))
        self.flip.setEnabled(self.document.other is not None)
        for action in (self.previous, self.next, self.starred_only):
            action.setEnabled(bool(takes_in_view(project)))
        for method, action in self.methods.items():
            action.setChecked(method is project.method)
        for kind, action in self.locks.items():
            action.setChecked(bool(piece and locks.holds(piece, selection, kind)))

    @property
    def _excerpt(self) -> Excerpt:
        return Excerpt(self.piece.id, self.document.selection.bars)

    def _when_ready(self, generate: Callable[[], None]) -> None:
        if self.before_generating():
            with self.session.messages.command():
                generate()

    def _graft(self, reference: Reference, content: Excerpt, in_place: bool = False) -> None:
        self._when_ready(partial(self._jobs.graft, reference, content, in_place))

    def _list_blends(self) -> None:
        self.blends.clear()
        shown = self.document.piece
        for song in (song for song in self.document.project.songs if shown and song.id != shown.id):
            amounts = self.blends.addMenu(menu_text(song.title))
            for percent in range(10, 100, 10):
                blend = partial(self._jobs.blend, self.piece.id, song.id, percent / 100)
                amounts.addAction(f"{percent}% of It", partial(self._when_ready, blend))

    def _offer_forms(self) -> None:
        self.forms.popup(self.window.mapToGlobal(self.window.rect().center() / 2))

    def _choose(self, method: Method) -> None:
        self.session.apply("Choose method", partial(choices.with_method, method=method))

    def _lock(self, kind: locks.BarLock) -> None:
        selection = self.document.selection
        self._relock("Lock", lambda piece: locks.toggled(piece, selection, kind))

    def _relock(self, label: str, edit: Callable[[Piece], Piece]) -> None:
        self.session.apply(label, partial(choices.relocked, content=self._excerpt, relock=edit))

    def _ask_for_form(self) -> None:
        prompt = (
            "Letters with their bars, such as AABA or A8 A8 B4 A8,\nor sections, such as verse chorus verse chorus."
        )
        ask(self.window, "Type a form", prompt, self._shelve_typed)

    def _shelve_typed(self, text: str) -> None:
        with self.session.messages.reporting():
            form = KeptForm(printable(text), parse_form(text))
            self._form_actions.use(form)
            if form not in self._form_actions.shelf.forms.values():
                self._form_actions.keep_on_shelf(form)

    def _ask_for_name(self) -> None:
        rename = self.session.on_answer("Rename", lambda piece, text: piece.renamed(printable(text) or piece.title))
        ask(self.window, "Rename", "Name:", rename, self.piece.title)
