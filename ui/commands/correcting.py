"""The Song menu: corrections of all that was detected, each also reachable without a mouse."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import chords, corrections, timing
from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import Selection
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.form import Relation, Role
from melograft.engine.music.instruments import part_names
from melograft.engine.music.project import Piece
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import parse_bars, parse_chords, parse_key
from melograft.ui.commands.group import Commands, Needs
from melograft.ui.panels.parts import PartList
from melograft.ui.piano_roll.phrases import relabelling
from melograft.ui.piano_roll.view import View
from melograft.ui.prompts import ask, fill_menu
from melograft.ui.session import Session
from melograft.ui.wording import menu_text

_ECHOES = {
    Relation.REPEAT: "Repeat Earlier Bars…",
    Relation.SEQUENCE: "Are a Sequence of Earlier Bars…",
    Relation.VARIATION: "Vary Earlier Bars…",
    Relation.RHYTHM: "Have the Rhythm of Earlier Bars…",
}


class CorrectionCommands(Commands):
    def __init__(self, window: QWidget, session: Session, jobs: JobQueue, view: View, parts: PartList) -> None:
        super().__init__(window, session)
        self._jobs, self._view, self._parts = jobs, view, parts
        on_selection, when_read = (partial(self.command, needs=n) for n in (Needs.SELECTION, Needs.READ_PIECE))
        self.melody = QMenu("The Melody Is In", window)
        self.melody.aboutToShow.connect(self._list_parts)
        self.sung = on_selection("Add to or Take from the Melody", self._toggle_sung, "M")
        self.key = when_read("Key…", self._ask_for_key)
        self.chords = when_read("Chords Are Really…", partial(self._ask_for_chords, played=False))
        self.play_chords = when_read("Play Other Chords…", partial(self._ask_for_chords, played=True), "C")
        self.phrase = on_selection("Make One Phrase…", self._ask_for_letter)
        self.role = QMenu("This Phrase Is", window)
        self.role.addActions([on_selection(role.capitalize(), partial(self._name_role, role)) for role in Role])
        self.role.addAction(on_selection("None of These", partial(self._name_role, None)))
        self.echoes = QMenu("These Bars", window)
        self.echoes.addActions(
            [on_selection(text, partial(self._ask_for_source, kind)) for kind, text in _ECHOES.items()]
        )
        self.echoes.addAction(on_selection("Are New", self._mark_new))
        self.bar_one = when_read("Bar 1 Starts Here", self._start_here)
        self.pickup = on_selection("Mark as the Pickup", self._mark_pickup)
        self.add_part = self.command("Add a Part or a Harmony…", parts.offer_additions, picture="plus")
        self.menu = QMenu("&Song", window)
        fill_menu(
            self.menu,
            [
                *(self.melody.menuAction(), self.sung, self.add_part, None),
                *(self.key, self.chords, self.play_chords, None),
                *(self.phrase, self.role.menuAction(), self.echoes.menuAction(), None, self.bar_one, self.pickup, None),
                when_read("Count at Half the Tempo", partial(self._recount, 0.5)),
                when_read("Count at Double the Tempo", partial(self._recount, 2)),
                None,
                self.command("Forget Corrections and Read Again", self._read_again),
            ],
        )

    def _list_parts(self) -> None:
        self.melody.clear()
        parts = self.document.piece.song.parts if self.document.piece else ()
        for index, name in enumerate(part_names(parts)):
            if not parts[index].drums:
                self.melody.addAction(menu_text(name), partial(self._parts.make_melody, index))

    def _toggle_sung(self) -> None:
        ids = self.document.selected_notes
        self.session.edit("Correct melody", lambda piece: corrections.with_notes_sung(piece, ids), Selection(ids))

    def _ask_for_key(self) -> None:
        bars = self.bars
        answer = self.session.on_answer(
            "Correct key", lambda piece, text: corrections.with_key(piece, parse_key(text), bars)
        )
        now = self.piece.sheet.harmony.key_at(self.piece.ticks_of(bars)[0])
        ask(self.window, "Key", f"The key of {self.piece.bars_name(bars)}. No note will move.", answer, str(now))

    def _ask_for_chords(self, played: bool) -> None:
        bars = self.bars

        def typed(piece: Piece, text: str) -> Piece:
            progression = chords_in_key(parse_chords(text), piece.sheet.harmony.key_at(piece.ticks_of(bars)[0]))
            rechord = partial(corrections.with_progression, bars=bars, progression=progression)
            return chords.played(piece, rechord) if played else rechord(piece)

        effect = "The band will play them." if played else "No note will move."
        prompt = f"The chords of {self.piece.bars_name(bars)}: C G Am F, or | C | Dm G7 |\n{effect}"
        ask(
            self.window,
            "Chords",
            prompt,
            self.session.on_answer("Change chords" if played else "Correct chords", typed),
        )

    def _ask_for_letter(self) -> None:
        bars = self.bars
        prompt = f"The letter of {self.piece.bars_name(bars)}: A, A' or B, or lower case where there is no tune."
        ask(
            self.window,
            "Phrase",
            prompt,
            relabelling(self.session, bars),
            self.piece.sheet.form.phrase_at(bars[0]).label,
        )

    def _name_role(self, role: Role | None) -> None:
        bars = self.bars
        self.session.edit("Correct role", lambda piece: corrections.with_role(piece, bars, role))

    def _ask_for_source(self, relation: Relation) -> None:
        bars = self.bars

        def corrected(piece: Piece, text: str) -> Piece:
            return corrections.with_echoes(piece, bars, parse_bars(text).start + piece.lead_in, relation)

        prompt = f"The first of the earlier bars that {self.piece.bars_name(bars)} should echo:"
        ask(self.window, "Echo", prompt, self.session.on_answer("Correct echo", corrected))

    def _mark_new(self) -> None:
        bars = self.bars
        self.session.edit("Correct echo", lambda piece: corrections.with_echoes(piece, bars, None, Relation.NEW))

    def _start_here(self) -> None:
        """At the start of the selection, or else at the playhead."""
        selection, view = self.document.selection, self._view
        notes = edits.picked(self.piece.song, selection.notes)
        tick = (
            self.piece.ticks_of(selection.bars)[0]
            if selection.bars
            else notes.onset[0]
            if len(notes)
            else view.playhead
        )
        tick = int(edits.snapped(self.piece.song, tick, view.step))
        self.session.edit("Move bar 1", lambda piece: timing.with_bar_one_at(piece, tick), Selection())

    def _mark_pickup(self) -> None:
        ids = self.document.selected_notes
        self.session.edit("Mark pickup", lambda piece: timing.with_pickup(piece, ids), Selection())

    def _recount(self, factor: float) -> None:
        self.session.edit("Recount beats", lambda piece: timing.with_beats_recounted(piece, factor), Selection())

    def _read_again(self) -> None:
        self.session.edit("Read again", corrections.uncorrected)
        self._jobs.try_again()
