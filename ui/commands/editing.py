"""The Edit menu: history, the clipboard, the selection, and changes to the selected notes."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import Selection, ids_of
from melograft.engine.editing.words import without_words
from melograft.engine.errors import InvalidInput
from melograft.engine.music.project import Piece
from melograft.engine.music.typed import parse_bars
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.commands.sections import SectionCommands
from melograft.ui.piano_roll.roll import editable
from melograft.ui.piano_roll.view import View
from melograft.ui.prompts import ask, fill_menu
from melograft.ui.session import Session

Standard = QKeySequence.StandardKey


class EditCommands(Commands):
    def __init__(self, window: QWidget, session: Session, view: View, sections: SectionCommands) -> None:
        super().__init__(window, session)
        self._view, self._sections = view, sections
        self._section: tuple[Piece, range] | None = None  # copied, with all that is in its bars
        self._clipping: edits.Clipping | None = None
        on_selection = partial(self.command, needs=Needs.SELECTION)
        self.undo = self.command("Undo", self.document.undo, Standard.Undo, picture="undo")
        self.redo = self.command("Redo", self.document.redo, Standard.Redo, "Ctrl+Shift+Z", picture="redo")
        self.paste = self.command("Paste", self._paste, Standard.Paste)
        self.on_notes: list[QAction | None] = [
            on_selection("Cut", self._cut, Standard.Cut),
            on_selection("Copy", self._copy, Standard.Copy),
            self.paste,
            on_selection("Duplicate", self._duplicate, "Ctrl+D"),
            on_selection("Delete", self._delete, "Del", "Backspace"),
            on_selection("Quantise", self._quantise, "Q"),
        ]
        self.clear = on_selection("Clear the Tune", partial(self._erase, "Clear the tune"))
        self.pass_on = on_selection("Pass On to Repeats", self._pass_on, "P")
        nudges = QMenu("Move and Resize", window)
        for text, key, ticks, semitones in (
            ("Up a Semitone", "Up", 0, 1),
            ("Down a Semitone", "Down", 0, -1),
            ("Up an Octave", "Shift+Up", 0, 12),
            ("Down an Octave", "Shift+Down", 0, -12),
            ("Earlier", "Left", -1, 0),
            ("Later", "Right", 1, 0),
        ):
            nudges.addAction(on_selection(text, partial(self._move, ticks, semitones), key))
        nudges.addAction(on_selection("Shorter", partial(self._resize, -1), "Shift+Left"))
        nudges.addAction(on_selection("Longer", partial(self._resize, 1), "Shift+Right"))
        self.menu = QMenu("&Edit", window)
        fill_menu(
            self.menu,
            [
                *(self.undo, self.redo, None, *self.on_notes, self.clear, nudges.menuAction(), self.pass_on, None),
                self.command("Transpose Everything Up", partial(self._transpose, 1), "Ctrl+Up"),
                self.command("Transpose Everything Down", partial(self._transpose, -1), "Ctrl+Down"),
                None,
                self.command("Select All", self._select_all, Standard.SelectAll),
                self.command("Select Bars…", self._ask_for_bars, "Ctrl+B"),
                self.command("Select the Next Note", partial(self._step, 1), "Ctrl+Right"),
                self.command("Select the Previous Note", partial(self._step, -1), "Ctrl+Left"),
            ],
        )

    def refresh(self) -> None:
        super().refresh()
        for action, verb, steps in (
            (self.undo, "Undo", self.document.undo_steps),
            (self.redo, "Redo", self.document.redo_steps),
        ):
            action.setEnabled(bool(steps))
            action.setText(f"{verb} {steps[-1].label}" if steps else verb)
        self.paste.setEnabled(bool((self._clipping or self._section) and self.document.piece))

    def _reshape(self, label: str, reshape: edits.Reshape) -> None:
        ids = self.document.selected_notes
        self.session.edit(label, lambda piece: edits.reshaped(piece, ids, reshape), Selection(ids))

    def _move(self, steps: int, semitones: int) -> None:
        if steps and self._sections.chosen:
            self._sections.move(steps)
            return
        label = "Transpose notes" if semitones else "Move notes"
        self._reshape(label, lambda notes: edits.moved(notes, steps * self._view.step, semitones))
        if semitones:
            self._sound_selection()

    def _resize(self, steps: int) -> None:
        if self._sections.chosen:
            self._sections.resize(steps)
            return
        self._reshape("Resize notes", lambda notes: edits.resized(notes, steps * self._view.step, self._view.step))

    def _quantise(self) -> None:
        self._reshape("Quantise", partial(edits.quantised, song=self.piece.song, step=self._view.step))

    def _transpose(self, semitones: int) -> None:
        if self.document.selection.bars and self.piece.read:
            self._sections.transpose(semitones)
        else:
            self.session.edit("Transpose", lambda piece: replace(piece, sheet=piece.sheet.transposed(semitones)))

    def _sound_selection(self) -> None:
        for note in edits.picked(self.piece.song, self.document.selected_notes)[:1]:
            self._view.audition_wanted.emit(note.pitch, note.velocity)

    def _selection_as_clipping(self) -> edits.Clipping | None:
        ids = self.document.selected_notes
        return edits.copied(self.piece, ids, self.document.selection.bars, self._view.step)

    def _copy(self) -> None:
        clipping, bars = self._selection_as_clipping(), self._sections.chosen
        if clipping or bars:
            self._clipping, self._section = clipping, (self.piece, bars) if bars else None
        self.refresh()

    def _cut(self) -> None:
        self._copy()
        if self._sections.chosen:
            self._sections.delete("Cut")
        else:
            ids = self.document.selected_notes
            self.session.edit("Cut", lambda piece: edits.erased(without_words(piece, ids), ids), Selection())

    def _delete(self) -> None:
        if self._sections.chosen:
            self._sections.delete("Delete section")
        else:
            self._erase("Delete notes")

    def _erase(self, label: str) -> None:
        ids = self.document.selected_notes
        self.session.edit(label, lambda piece: edits.erased(piece, ids), Selection())

    def _paste(self) -> None:
        """A section goes in between others. Notes replace the tune of some bars, or else go to the playhead."""
        bars, view = self.document.selection.bars, self._view
        if self._section and self.piece.read and (self._sections.chosen or not bars):
            self._sections.paste(*self._section)
        elif self._clipping and bars:
            self._place("Paste", self._clipping, self.piece.ticks_of(bars)[0], self.document.selected_notes)
        elif self._clipping:
            self._place("Paste", self._clipping, int(edits.snapped(self.piece.song, view.playhead, view.step)))

    def _duplicate(self) -> None:
        if self.document.selection.bars and self.piece.read:
            self._sections.duplicate()
        elif clipping := self._selection_as_clipping():
            self._place("Duplicate", clipping, clipping.end)

    def _place(self, label: str, clipping: edits.Clipping, tick: int, instead_of: frozenset[int] = frozenset()) -> None:
        notes, part = edits.placed(clipping, self.piece.song, tick), self.document.part
        self.session.edit(
            label, lambda piece: edits.pasted(piece, part, clipping, notes, instead_of), Selection(ids_of(notes))
        )
        self._view.follow(tick)

    def _pass_on(self) -> None:
        self.session.edit("Pass on to repeats", partial(edits.passed_on, bars=self.bars))

    def _select_all(self) -> None:
        self.document.select(Selection(ids_of(editable(self.session, self.piece))))

    def _step(self, by: int) -> None:
        notes, selected = editable(self.session, self.piece), self.document.selected_notes
        if len(notes):
            places = [index for index, note in enumerate(notes.id.tolist()) if note in selected]
            index = places[-1 if by > 0 else 0] + by if places else int(notes.onset.searchsorted(self._view.playhead))
            note = next(iter(notes[min(max(index, 0), len(notes) - 1) :]))
            self.document.select(Selection(frozenset({note.id})))
            self._view.follow(note.onset)
            self._sound_selection()

    def _ask_for_bars(self) -> None:
        ask(self.window, "Select bars", "Which bars? For example 9-16.", self._select_bars)

    def _select_bars(self, text: str) -> None:
        with self.session.messages.command():
            typed, piece = parse_bars(text), self.piece
            bars = range(typed.start + piece.lead_in, typed.stop + piece.lead_in)
            if bars.stop > piece.song.bar_count:
                raise InvalidInput(f"{piece.title} ends with bar {piece.bar_number(piece.song.bar_count - 1)}.")
            self.document.select(Selection(bars=bars))
            self._view.follow(piece.ticks_of(bars)[0])
