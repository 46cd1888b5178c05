"""The panel that asks for takes: the method, its sources, and the limits that the takes must keep."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from melograft.engine.editing import choices, locks
from melograft.engine.errors import EngineError
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.harmony import Key
from melograft.engine.music.project import Method, Project
from melograft.engine.music.take import Brief, ChordSource
from melograft.engine.music.typed import chords_text, parse_chords, parse_pitch_range
from melograft.ui.commands.generating import GenerateCommands
from melograft.ui.form_actions import FormActions
from melograft.ui.icons import icon
from melograft.ui.panels.band_box import BandBox
from melograft.ui.panels.shape import ShapePanel
from melograft.ui.panels.slots import ContentSlot, FormSlot
from melograft.ui.session import Session
from melograft.ui.widgets import KEYS, column, combo, control, label, push_button, row, slider
from melograft.ui.wording import tip

_METHODS = {
    Method.GRAFT: ("Graft", "Your material, in another form."),
    Method.VARY: ("Vary", "The same form, with new material."),
    Method.REHARMONISE: ("Harmony", "The same tune, in new chords or mode."),
}
_CHORD_SOURCES = {
    ChordSource.FOLLOW: "Follow the bars",
    ChordSource.CONTENT: "The content's order",
    ChordSource.REFERENCE: "The form's chords",
    ChordSource.NEW: "All new",
}
_UNTYPED = {Method.GRAFT: "or type: C G Am F", Method.VARY: "Same, or C G Am F", Method.REHARMONISE: "New, or C G Am F"}


class BriefPanel(QWidget):
    def __init__(self, session: Session, jobs: JobQueue, forms: FormActions, commands: GenerateCommands) -> None:
        super().__init__()
        self._session, self._jobs, self._commands = session, jobs, commands
        self._shown_brief: Brief | None = None
        self._make_controls(forms)
        self._lay_out()
        commands.before_generating = self.commit_text
        jobs.listeners.append(self._refresh)

    def _make_controls(self, forms: FormActions) -> None:
        session, commands = self._session, self._commands
        self.methods = {
            method: push_button(commands.methods[method], name, "segment") for method, (name, _) in _METHODS.items()
        }
        self.explanation = label(role="dim", wrap=True)
        self.content, self.form = ContentSlot(session), FormSlot(session, forms, commands.type_form)
        self.freedom = slider("Close to free", "From as close to the content as can be, to wholly new material", 100)
        self.freedom.valueChanged.connect(lambda value: self._change("Change freedom", freedom=value / 100))
        self.chord_source = combo("Chords of the takes", list(_CHORD_SOURCES.values()), "As typed")
        self.chord_source.activated.connect(
            lambda index: self._change("Choose chords", chords=list(_CHORD_SOURCES)[index])
        )
        self.typed_chords = self._field(
            "Typed chords", "or type: C G Am F", "One chord a bar, or | C | Dm G7 |, or I V vi IV"
        )
        self.key = combo("Key of the takes", ["As the content", *map(str, KEYS)])
        self.key.activated.connect(lambda index: self._change("Choose key", key=[None, *KEYS][index]))
        self.pitch_range = self._field(
            "Pitch range", "Any, or A3-D5", "The lowest and highest notes that a take may have"
        )
        self.band, self.shape = BandBox(session), ShapePanel(session)
        self.humanise = control(QCheckBox("Humanise timing"), "Humanise timing")
        self.humanise.clicked.connect(lambda on: self._change("Humanise", humanise=on))
        names = {"bars": "Notes", "rhythm": "Rhythm", "pitches": "Pitches"}
        self.locks = {kind: push_button(commands.locks[kind], names[kind], "segment") for kind in locks.BAR_LOCKS}
        self.lock_summary = label(role="dim", wrap=True)
        self.regenerate = push_button(commands.regenerate, "Regenerate selection")
        self.generate = control(QPushButton(icon("generate", "#ffffff"), ""), "Generate or cancel")
        self.generate.setProperty("role", "primary")
        self.generate.clicked.connect(self._session.focus_released)  # or the next shortcut would be typed into a field
        self.generate.clicked.connect(
            lambda: (commands.cancel if self._jobs.generating else commands.generate).trigger()
        )

    def _lay_out(self) -> None:
        self._closeness = row(label("Close", "dim"), self.freedom, label("Free", "dim"))
        self._fields = fields = QFormLayout(horizontalSpacing=8, verticalSpacing=5)
        fields.setContentsMargins(0, 0, 0, 0)
        limits = QWidget()
        limits.setLayout(fields)
        fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._typed_label = label(role="dim")
        fields.addRow(label("Chords", "dim"), self.chord_source)
        fields.addRow(self._typed_label, self.typed_chords)
        for name, field in (
            ("Key", self.key),
            ("Range", self.pitch_range),
            ("Band", self.band),
            ("", self.humanise),
        ):
            fields.addRow(label(name, "dim"), field)
        self._lock_group = column(
            label("LOCK", "heading"), row(*self.locks.values()), self.lock_summary, spacing=6, margins=(0, 4, 0, 0)
        )
        column(
            *(row(*self.methods.values()), self.explanation, self.content, self.form, self._closeness, limits),
            *(self.shape, self._lock_group, None),
            spacing=8,
            margins=(12, 10, 12, 10),
            on=self,
        )

        self.buttons = column(self.regenerate, self.generate, spacing=6, margins=(12, 4, 12, 10))

    def commit_text(self) -> bool:
        """Bring what is typed into the brief. False, with a message, if it cannot be read: takes must not ignore it."""
        brief = self._session.document.project.brief
        typed, limits = self.typed_chords.text().strip(), self.pitch_range.text().strip()
        untyped = brief.chords if isinstance(brief.chords, ChordSource) else ChordSource.FOLLOW
        try:
            chords = parse_chords(typed) if typed else untyped
            self._change("Type limits", chords=chords, pitch_range=parse_pitch_range(limits) if limits else None)
        except EngineError as error:
            self._session.messages.warned.emit(str(error))
            return False
        return True

    def _field(self, name: str, placeholder: str, tooltip: str) -> QLineEdit:
        field = control(QLineEdit(placeholderText=placeholder), name, tooltip)
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.editingFinished.connect(self.commit_text)
        field.returnPressed.connect(self._session.focus_released)
        return field

    def _change(self, name: str, **changes: Any) -> None:
        self._session.apply(name, partial(choices.with_brief, **changes))

    def _refresh(self) -> None:
        project = self._session.document.project
        grafting = project.method is Method.GRAFT
        self.explanation.setText(_METHODS[project.method][1])
        self.form.setVisible(grafting)
        self._closeness.setVisible(project.method is not Method.REHARMONISE)
        self._fields.setRowVisible(self.chord_source, grafting)
        self._typed_label.setText("" if grafting else "Chords")
        self.typed_chords.setPlaceholderText(_UNTYPED[project.method])
        self._lock_group.setVisible(not grafting)
        content = project.content and project.piece(project.content.piece)
        locked = content and locks.summary(content)
        self.lock_summary.setText(
            f"Locked: {locked}."[:160] if locked else "Locks cover the selection, or with none, every bar."
        )
        self.generate.setText("Cancel" if self._jobs.generating else "Generate 4 takes")
        self.generate.setToolTip("Esc" if self._jobs.generating else tip(f"{self._recipe()} (G)"))
        self.generate.setEnabled(content is not None or self._jobs.generating)
        if project.brief != self._shown_brief:
            self._show_brief(project)

    def _recipe(self) -> str:
        document = self._session.document
        project, content = document.project, document.content
        if not content:
            return "Open a song first"
        name = project.name_of(content)
        if project.method is Method.GRAFT:
            return (
                f"{name} in the form of {project.name_of(project.reference) if project.reference else 'a short song'}"
            )
        return f"{name}, varied" if project.method is Method.VARY else f"{name} over other chords"

    def _show_brief(self, project: Project) -> None:
        brief, before = project.brief, self._shown_brief or Brief()
        self._shown_brief = brief
        content = project.content and project.piece(project.content.piece)
        key = brief.key or (content.sheet.harmony.key if content else Key())
        with QSignalBlocker(self.freedom):
            self.freedom.setValue(round(brief.freedom * 100))
        self.key.setCurrentIndex([None, *KEYS].index(brief.key))
        self.humanise.setChecked(brief.humanise)
        if brief.pitch_range != before.pitch_range:
            self.pitch_range.setText("-".join(map(key.pitch_name, brief.pitch_range or ())))
        if isinstance(brief.chords, ChordSource):
            self.chord_source.setCurrentIndex(list(_CHORD_SOURCES).index(brief.chords))
            if brief.chords != before.chords:
                self.typed_chords.clear()
        elif brief.chords != before.chords:
            self.chord_source.setCurrentIndex(-1)
            self.typed_chords.setText(chords_text(brief.chords, key))
