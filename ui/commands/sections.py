"""The Sections menu: changes to a song's structure, in which everything in the bars goes along."""

import re
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import borrowing, links, sections
from melograft.engine.editing.document import Selection
from melograft.engine.music.form import Phrase
from melograft.engine.music.project import Piece
from melograft.engine.music.sections import section_names
from melograft.engine.music.typed import parse_key
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.piano_roll.section_actions import SectionActions
from melograft.ui.piano_roll.view import View
from melograft.ui.prompts import ask, fill_menu
from melograft.ui.session import REARRANGING, Session


class SectionCommands(Commands):
    """Cut, copy, paste, duplicate, delete and the arrows are the Edit menu's, which hands them on."""

    def __init__(self, window: QWidget, session: Session, view: View, actions: SectionActions) -> None:
        super().__init__(window, session)
        self._view, self._actions = view, actions
        when_read, on_bars = (partial(self.command, needs=needs) for needs in (Needs.READ_PIECE, Needs.BARS))
        self.new = when_read("New Section", self._add, "N")
        self.name = on_bars("Name…", self._ask_for_name, "Shift+F2")
        self.split = when_read("Split", self._split, "X")
        self.join = on_bars("Join", self._join, "J")
        self.link = on_bars("Linked to Its Repeats", self._toggle_link)
        self.link.setCheckable(True)
        self.key = on_bars("Move to Another Key…", self._ask_for_key)
        self.on_bars: list[QAction | None] = [
            when_read("Insert Empty Bars", self._insert, "Ctrl+I"),
            on_bars("Delete Bars", self.delete, "Ctrl+Del", "Ctrl+Backspace"),
        ]
        self.menu = QMenu("Se&ctions", window)
        fill_menu(
            self.menu,
            [
                *(self.new, self.name, self.split, self.join, self.link, self.key, None),
                on_bars("Move Earlier", partial(self.move, -1)),
                on_bars("Move Later", partial(self.move, 1)),
                on_bars("A Bar Shorter", partial(self.resize, -1)),
                on_bars("A Bar Longer", partial(self.resize, 1)),
                *(None, *self.on_bars, None),
                when_read("Select the Next Section", partial(self._step, 1), "Alt+Right"),
                when_read("Select the Previous Section", partial(self._step, -1), "Alt+Left"),
            ],
        )

    @property
    def chosen(self) -> range | None:
        """The selected bars, if they are whole phrases."""
        piece, bars = self.document.piece, self.document.selection.bars
        if not (piece and piece.read and bars):
            return None
        first, last = self._ends
        return bars if (first.first_bar, last.span.stop) == (bars.start, bars.stop) else None

    @property
    def _ends(self) -> tuple[Phrase, Phrase]:
        return self.piece.sheet.form.phrase_at(self.bars[0]), self.piece.sheet.form.phrase_at(self.bars[-1])

    @property
    def _playhead_bar(self) -> int:
        return min(self._view.nearest_bar_line(self._view.x(self._view.playhead)), self.piece.song.bar_count - 1)

    def refresh(self) -> None:
        super().refresh()
        piece, bars = self.document.piece, self.document.selection.bars
        self.link.setChecked(bool(piece and bars and links.is_linked(piece.sheet.form, bars)))

    def delete(self, label: str = "Delete bars") -> None:
        self._actions.rearrange(label, partial(sections.deleted, bars=self.bars))

    def duplicate(self) -> None:
        self._actions.duplicate(self.bars, self.bars.stop)

    def paste(self, other: Piece, bars: range) -> None:
        """After the selected section, or else at the boundary nearest the playhead."""
        selected = self.document.selection.bars
        place = self._ends[1].span.stop if selected else self._view.nearest_boundary(self.piece, self._view.playhead)
        self._actions.bring(other, bars, place)

    def move(self, direction: int) -> None:
        """Past the next phrase on that side."""
        bars, piece = self.bars, self.piece
        neighbour = bars.stop if direction > 0 else bars.start - 1
        if piece.lead_in <= neighbour < piece.song.bar_count:
            span = piece.sheet.form.phrase_at(neighbour).span
            self._actions.move(bars, span.stop if direction > 0 else span.start)

    def resize(self, by: int) -> None:
        _, phrase = self._ends
        self._actions.resize(phrase, phrase.bars + by, self.bars.start)

    def transpose(self, semitones: int) -> None:
        self.session.edit(
            "Transpose bars", partial(borrowing.transposed, bars=self.bars, semitones=semitones), effort=REARRANGING
        )

    def _add(self) -> None:
        self._actions.add(self._ends[1].span.stop)

    def _insert(self) -> None:
        """As many as are selected, before them; or one at the playhead."""
        bars = self.document.selection.bars or range(self._playhead_bar, self._playhead_bar + 1)
        edit = partial(sections.with_empty_bars, place=bars.start, count=len(bars))
        self._actions.rearrange("Insert bars", edit, bars)

    def _split(self) -> None:
        """Where the selection starts, or else at the playhead. A selected section is halved if that lies outside it."""
        bars, bar = self.document.selection.bars, self._playhead_bar
        if bars and bars.start != self._ends[0].first_bar:
            bar = bars.start
        elif bars and not self.chosen:
            bar = bars.stop
        elif bars and bar not in bars[1:]:
            bar = bars[len(bars) // 2]
        self.session.edit("Split section", partial(sections.split, bar=bar), Selection())

    def _join(self) -> None:
        bars = self.bars
        self.session.edit("Join sections", partial(sections.joined, bars=bars))
        self.document.select(Selection(bars=self.piece.sheet.form.phrase_at(bars.start).span))

    def _toggle_link(self) -> None:
        label, edit = ("Link repeats", links.linked) if self.link.isChecked() else ("Unlink", links.unlinked)
        self.session.edit(label, partial(edit, bars=self.bars))
        self.refresh()

    def _step(self, by: int) -> None:
        piece, bars = self.piece, self.document.selection.bars
        bar = self._playhead_bar if not bars else bars.stop if by > 0 else bars.start - 1
        span = piece.sheet.form.phrase_at(min(max(bar, 0), piece.song.bar_count - 1)).span
        self.document.select(Selection(bars=span))
        self._view.follow(piece.ticks_of(span)[0])

    def _ask_for_name(self) -> None:
        form = self.piece.sheet.form
        now = section_names(form)[form.phrases.index(self._ends[0])]
        prompt = "A name such as Verse, Chorus or Quiet bit; or a letter such as A' or B."
        ask(self.window, "Section", prompt, self._actions.naming(self.bars), now)

    def _ask_for_key(self) -> None:
        bars = self.bars

        def moved(piece: Piece, text: str) -> Piece:
            if re.fullmatch(r"[+-](1[0-2]|[0-9])", text.strip()):
                return borrowing.transposed(piece, bars, int(text))
            return borrowing.moved_to_key(piece, bars, parse_key(text))

        prompt = f"The new key of {self.piece.bars_name(bars)}, band included: D, F# minor, or semitones such as +2."
        answer = self.session.on_answer("Move to another key", moved, effort=REARRANGING)
        ask(self.window, "Key", prompt, answer, "+2")
