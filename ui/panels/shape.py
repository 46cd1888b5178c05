"""Sliders for how new bars should differ: in the whole take or the selection, or in one section of it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from melograft.engine.editing import choices
from melograft.engine.music.project import Method
from melograft.engine.music.take import Shape
from melograft.engine.music.typed.shapes import SHAPE_WORDS
from melograft.ui.session import Session
from melograft.ui.widgets import combo, label, slider

_NOTCHES = 5  # on each side of the middle


class ShapePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._names: list[str] = []
        self.hook = combo("The section that the content's opening becomes", [])
        self.section = combo("The section that the sliders shape", [])
        self.sliders = {
            field: slider(f"{less} or {more}".capitalize(), f"{less} or {more}".capitalize(), _NOTCHES)
            for field, (less, more) in SHAPE_WORDS.items()
        }
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(3)
        grid.setContentsMargins(0, 0, 0, 0)
        self._rows: dict[str, list[QWidget]] = {"hook": [label("Hook in", "dim"), self.hook]}
        self._rows["section"] = [label("Shape", "dim"), self.section]
        for field, each in self.sliders.items():
            each.setMinimum(-_NOTCHES)
            each.setSingleStep(1)
            each.setPageStep(1)
            each.valueChanged.connect(partial(self._change, field))
            less, more = (label(word.capitalize(), "dim") for word in SHAPE_WORDS[field])
            self._rows[field] = [less, each, more]
        for row, widgets in enumerate(self._rows.values()):
            for column, widget in enumerate(widgets):
                grid.addWidget(widget, row, column, 1, 2 if isinstance(widget, QComboBox) else 1)
        self.hook.activated.connect(self._choose_hook)
        self.section.activated.connect(self._refresh)
        session.changed.connect(self._refresh)

    def _named(self, index: int) -> str | None:
        return self._names[index - 1] if index > 0 else None

    def _choose_hook(self, index: int) -> None:
        self._session.apply("Place the hook", partial(choices.with_brief, hook_in=self._named(index)))

    def _change(self, field: str, notch: int) -> None:
        section = self._named(self.section.currentIndex())
        self._session.apply("Shape", partial(choices.with_shape, section=section, field=field, amount=notch / _NOTCHES))

    def _refresh(self) -> None:
        project = self._session.document.project
        brief, names = project.brief, choices.section_names(project)
        if names != self._names or not self.hook.count():
            self._names = names
            for box, first in ((self.hook, "The first section"), (self.section, "Every new bar")):
                box.clear()
                box.addItems([first, *map(str.capitalize, names)])
        self.hook.setCurrentIndex(names.index(brief.hook_in) + 1 if brief.hook_in in names else 0)
        section = self._named(self.section.currentIndex())
        shape = dict(brief.section_shapes).get(section, Shape()) if section else brief.shape
        for field, each in self.sliders.items():
            if not each.isSliderDown():
                with QSignalBlocker(each):
                    each.setValue(round(getattr(shape, field) * _NOTCHES))
        hidden = {Method.GRAFT: (), Method.VARY: ("hook",), Method.REHARMONISE: ("hook", "height", "density", "leaps")}
        for name, widgets in self._rows.items():
            for widget in widgets:
                widget.setVisible(name not in hidden[project.method])
