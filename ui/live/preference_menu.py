"""Small pieces that the transport's menus are made of."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QSpinBox, QWidget, QWidgetAction

from melograft.engine.files.text import printable
from melograft.ui.live.player import Player


class PreferenceMenu(QMenu):
    """Filled each time that it opens, from what the player already knows, so it never waits for a device."""

    def __init__(self, title: str, player: Player, fill: Callable[[PreferenceMenu], None], parent: QWidget) -> None:
        super().__init__(title, parent)
        self.player, self._fill = player, fill
        self.aboutToShow.connect(self.refill)
        self.refill()  # macOS hides an empty menu

    def refill(self) -> None:
        self.clear()
        self._fill(self)

    def command(self, text: str, run: Callable[[], object], enabled: bool = True) -> QAction:
        action = self.addAction(printable(text).replace("&", "&&"))
        action.triggered.connect(lambda: run())
        action.setEnabled(enabled)
        return action

    def tick_box(self, text: str, ticked: bool, run: Callable[[], object], enabled: bool = True) -> QAction:
        action = self.command(text, run, enabled)
        action.setCheckable(True)
        action.setChecked(ticked)
        return action

    def heading(self, text: str) -> None:
        self.addSeparator()
        self.addAction(text).setEnabled(False)

    def switch(self, text: str, preference: str, enabled: bool = True) -> None:
        on = getattr(self.player.preferences, preference)
        self.tick_box(text, on, partial(self.player.prefer, **{preference: not on}), enabled)

    def choice(self, preference: str, names: dict[Any, str]) -> None:
        """A choice that is not there just now, such as an unplugged port, is still shown."""
        chosen, group = getattr(self.player.preferences, preference), QActionGroup(self)
        for value, name in (names | {chosen: names.get(chosen, f"{chosen} (not there)")}).items():
            group.addAction(self.tick_box(name, value == chosen, partial(self.player.prefer, **{preference: value})))

    def number(self, text: str, preference: str, least: int, most: int, unit: str) -> None:
        box = QSpinBox(minimum=least, maximum=most, suffix=f" {unit}")
        box.setAccessibleName(text)
        box.setValue(getattr(self.player.preferences, preference))
        box.valueChanged.connect(lambda value: self.player.prefer(**{preference: value}))
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(24, 2, 8, 2)
        layout.addWidget(QLabel(text), 1)
        layout.addWidget(box)
        action = QWidgetAction(self)
        action.setDefaultWidget(row)
        self.addAction(action)
