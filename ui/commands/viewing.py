"""The View and Help menus: tools, zoom, the attention matrices, the theme and the list of shortcuts."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from melograft.engine.jobs import work
from melograft.engine.jobs.queue import JobQueue
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.panels.attention import AttentionDialog
from melograft.ui.piano_roll.editor import Editor
from melograft.ui.piano_roll.lane import Lane
from melograft.ui.piano_roll.roll import Tool
from melograft.ui.piano_roll.view import GUTTER
from melograft.ui.prompts import fill_menu
from melograft.ui.session import Session
from melograft.ui.theme import THEMES, apply_theme
from melograft.ui.user import Settings
from melograft.ui.widgets import column, label, row

_POINTER = {
    "Scroll": "Wheel",
    "Scroll across": "Shift+Wheel",
    "Zoom": "Ctrl+Wheel",
    "Zoom the rows": "Alt+Wheel",
    "Pan": "Middle drag",
    "Draw a note": "Double-click",
    "Ignore the grid": "Alt+Drag",
    "Copy a section": "Ctrl+Drag",
    "Lengthen a section": "Shift+Drag its end",
}
_SHORTCUT_COLUMNS = (("Edit",), ("Sections", "Takes", "Play"), ("File", "Song", "View", "Pointer"))


def chosen_theme(settings: Settings) -> str:
    """Dark, unless the composer or their desktop has asked for light."""
    usual = "Light" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else "Dark"
    return name if (name := str(settings.value("theme"))) in THEMES else usual


class ViewCommands(Commands):
    def __init__(self, window: QWidget, session: Session, jobs: JobQueue, editor: Editor, settings: Settings) -> None:
        super().__init__(window, session)
        self._jobs, self._editor, self._settings = jobs, editor, settings
        always = partial(self.command, needs=Needs.NOTHING)
        self.tools = [
            always(f"{tool.capitalize()} Tool", partial(setattr, editor.roll, "tool", tool), str(key), picture=tool)
            for key, tool in enumerate(Tool, 1)
        ]
        self.themes = {name: always(f"{name} Theme", partial(self._choose_theme, name)) for name in THEMES}
        for choices in (self.tools, self.themes.values()):
            group = QActionGroup(self)
            for action in choices:
                group.addAction(action).setCheckable(True)
        self.tools[0].setChecked(True)
        self.themes[chosen_theme(settings)].setChecked(True)
        self.fit = self.command("Zoom to Fit", self._fit, "F", picture="fit")
        self.attention = self.command(
            "Attention Matrices", self._ask_for_attention, needs=Needs.READ_PIECE, picture="matrix"
        )
        self.numerals: QAction = always(
            "Chords as Roman Numerals", lambda: self._show_numerals(self.numerals.isChecked())
        )
        self.numerals.setCheckable(True)
        self.numerals.setChecked(settings.value("chord names") == "numerals")
        editor.chords.show_numerals(self.numerals.isChecked())
        self.menu, self.help = QMenu("&View", window), QMenu("&Help", window)
        fill_menu(
            self.menu,
            [
                *(*self.tools, None, self.fit),
                self.command("Zoom In", partial(self._zoom, 1.4), QKeySequence.StandardKey.ZoomIn, "Ctrl+="),
                self.command("Zoom Out", partial(self._zoom, 1 / 1.4), QKeySequence.StandardKey.ZoomOut),
                *(None, self.numerals, self.attention, None, *self.themes.values()),
            ],
        )
        self.help.addAction(always("Keyboard Shortcuts", self._list_shortcuts, "?", "F1"))

    def offer_folding(self, panels: dict[str, QWidget], lanes: dict[str, Lane]) -> None:
        """A switch for each, which is remembered, and one key for all that stands around the roll."""
        folded, shown = self._settings.remembered("folded"), QMenu("Show", self.menu)
        switches = {}
        for name, widget in (panels | lanes).items():
            switch = switches[name] = shown.addAction(name)
            switch.setCheckable(True)
            switch.setChecked(True)
            switch.toggled.connect(widget.unfold if isinstance(widget, Lane) else widget.setVisible)
            switch.setChecked(name not in folded)
        for switch in switches.values():
            switch.toggled.connect(
                lambda: self._settings.setValue("folded", [name for name, x in switches.items() if not x.isChecked()])
            )

        def toggle_panels() -> None:
            any_shown = any(switches[name].isChecked() for name in panels)
            for name in panels:
                switches[name].setChecked(not any_shown)

        self.menu.insertMenu(self.attention, shown)
        self.menu.insertAction(
            self.attention, self.command("Hide or Show the Panels", toggle_panels, "H", needs=Needs.NOTHING)
        )

    def _choose_theme(self, name: str) -> None:
        self._settings.setValue("theme", name)
        apply_theme(name)

    def _show_numerals(self, on: bool) -> None:
        self._settings.setValue("chord names", "numerals" if on else "symbols")
        self._editor.chords.show_numerals(on)

    def _zoom(self, factor: float) -> None:
        view = self._editor.view
        view.zoom(factor, view.x(view.playhead) if view.left <= view.playhead < view.right else GUTTER + view.width / 2)

    def _fit(self) -> None:
        view = self._editor.view
        view.steered = True
        view.frame(*self.piece.ticks_of(self.bars))
        view.fit_pitches(self.piece, self.bars)

    def _ask_for_attention(self) -> None:
        piece = self.piece
        self._jobs.ask(
            "Reading the attention…",
            partial(work.attention, piece.sheet),
            lambda matrices: AttentionDialog(self.window, piece, matrices).show(),
        )

    def _list_shortcuts(self) -> None:
        """Read from the menus, so that it cannot go out of date."""

        def rows_of(menu: QMenu) -> list[tuple[str, str]]:
            rows = []
            for action in menu.actions():
                if isinstance(submenu := action.menu(), QMenu):
                    rows += rows_of(submenu)
                elif keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                    rows.append((re.sub(r"^(Undo|Redo) .*|…", r"\1", action.text()), keys))
            return rows

        def table(title: str) -> QWidget:
            lines = (row(label(name), None, label(keys, "dim"), spacing=12) for name, keys in groups[title])
            return column(label(title.upper(), "heading"), 2, *lines, 14, spacing=4)

        groups = {menu.menuAction().iconText(): rows_of(menu) for menu in self.window.findChildren(QMenu)}
        groups["Pointer"] = list(_POINTER.items())
        dialog = QDialog(self.window)
        dialog.setWindowTitle("Keyboard shortcuts")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns = (column(*map(table, titles), None) for titles in _SHORTCUT_COLUMNS)
        row(*columns, spacing=36, margins=(24, 20, 24, 6), on=dialog).show()
