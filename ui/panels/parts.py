"""The shown piece's parts: which is the melody and how surely, mute and solo, and the sound of the part in hand."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSignalBlocker
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QWidget

from melograft.engine.editing import corrections
from melograft.engine.editing import parts as edits
from melograft.engine.editing.strips import with_strip
from melograft.engine.files.text import printable
from melograft.engine.jobs import work
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.instruments import INSTRUMENTS, part_name, part_names
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.song import Part
from melograft.ui import widgets
from melograft.ui.drawing import CENTRE, RIGHT, rounded, write
from melograft.ui.icons import paint_icon
from melograft.ui.panels.cards import CardList
from melograft.ui.prompts import ask, pop_up
from melograft.ui.session import Session
from melograft.ui.theme import INK, colours, font
from melograft.ui.widgets import combo
from melograft.ui.wording import counted

_LEAST_CHANCE = 0.005


class PartList(CardList):
    """The likeliest melodies come first, so that the runner-up is never out of sight."""

    empty_text = "A song's parts appear here."

    def __init__(self, session: Session, jobs: JobQueue) -> None:
        hint = "Click a part's note sign to make it the melody, of the selected bars if any. Click its name to edit it."
        super().__init__(session, "Parts", hint, 23)
        self._jobs = jobs
        self._piece: Piece | None = None
        self._singers: set[int] = set()
        self.order: list[int] = []  # each row's part
        session.changed.connect(self._refresh)

    def make_melody(self, part: int) -> None:
        asked, bars = self.session.piece, self.session.selection.bars
        if not asked or asked.song.parts[part].drums:
            return

        def correct(line: frozenset[int]) -> None:
            edit = partial(corrections.with_melody, part=part, line=line, bars=bars)
            now = self.session.document.project.piece(asked.id)
            if now and now.song.bar_count == asked.song.bar_count:
                self.session.apply("Correct melody", lambda project: project.changed(asked.id, edit))
                self.session.document.choose_part(None)

        self._jobs.ask("Finding the tune in that part…", partial(work.line_of_part, asked.song, part), correct)

    def _refresh(self) -> None:
        before, piece = self._piece, self.session.piece
        self._piece = piece
        if not piece:
            return self.show_cards([], None, [])
        parts, melody = piece.song.parts, piece.sheet.melody
        if not (
            before and before.sheet.melody == melody and len(before.song.parts) == len(parts) and before.id == piece.id
        ):
            self._singers = _singers(piece)
            ranks = {index: -chance for index, chance in enumerate(melody.confidences) if chance >= _LEAST_CHANCE}
            self.order = sorted(range(len(parts)), key=lambda index: (ranks.get(index, 0), index != melody.runner_up))
        names = part_names(parts)
        cards = [(names[index], self._description(piece, index)) for index in self.order]
        shared = piece.mix, melody.part, self._singers, self.session.part
        looks = [(index, _instrument(piece, index), _verdict(piece, index), shared) for index in self.order]
        self.show_cards(cards, self.order.index(self.session.part), looks)

    def _description(self, piece: Piece, index: int) -> str:
        part, melody = piece.song.parts[index], piece.sheet.melody
        lines = [part_name(part), f"{_instrument(piece, index)}, {counted(len(part.notes), 'note')}"]
        if index in self._singers:
            lines.append("The melody" if index == melody.part else "Carries some of the melody")
        if index == melody.runner_up:
            lines.append("The runner-up for the melody")
        if index < len(melody.confidences) and not piece.lineage:
            lines.append(f"Chance that it is the melody: {melody.confidences[index]:.0%}")
        return "\n".join(lines)

    def zones(self, box: QRectF) -> tuple[QRectF, QRectF, QRectF]:
        """The melody sign, mute and solo."""
        sign = QRectF(box.x() + 10, box.y() + 2, 20, 19)
        return sign, sign.translated(box.width() - 61, 0), sign.translated(box.width() - 39, 0)

    def paint_card(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        assert self._piece
        piece, theme, index = self._piece, colours(), self.order[row]
        strip, sings, leads = piece.mix.strip(index), index in self._singers, index == piece.sheet.melody.part
        sign, mute, solo = self.zones(box)
        if (in_hand := index == self.session.part) or hovered:
            rounded(painter, box.adjusted(8, 0, -6, 0), theme.chosen if in_hand else theme.hover, 5)
        if sings or leads:
            rounded(painter, sign.adjusted(1, 0.5, -1, -0.5), theme.phrases[0] if leads else None, 9, theme.phrases[0])
        if not piece.song.parts[index].drums:
            ink = INK if leads else theme.text if sings or hovered else theme.faint
            paint_icon(painter, "melody", sign.adjusted(3.5, 3, -3.5, -3), ink)

        verdict = _verdict(piece, index)
        words = QRectF(sign.right() + 5, box.y(), mute.x() - sign.right() - 10, box.height())
        write(painter, words, verdict, theme.text if leads else theme.dim, font(10, leads), RIGHT)
        words.setRight(words.right() - painter.fontMetrics().horizontalAdvance(verdict) - 4)
        ink = theme.text if piece.mix.audible(index) else theme.faint
        name, instrument = self.item(row).text(), _instrument(piece, index)
        write(painter, words, name, ink, font(12, leads))
        words.setLeft(words.left() + painter.fontMetrics().horizontalAdvance(name) + 6)
        if instrument.casefold() not in name.casefold() and words.width() > 30:
            write(painter, words, instrument, theme.faint, font(10))
        if not piece.song.parts[index].drums:
            rounded(painter, QRectF(box.x() + 4, box.y() + 5, 3, box.height() - 10), theme.of_part(index, 0.7), 1.5)
        for button, letter, on, lit in ((mute, "M", strip.muted, theme.dim), (solo, "S", strip.solo, theme.phrases[1])):
            rounded(painter, button.adjusted(0, 1, 0, -1), lit if on else theme.raised, 4)
            write(painter, button, letter, theme.canvas if on else theme.dim, font(10, True), CENTRE)

    def choose(self, row: int) -> None:
        self.session.document.choose_part(self.order[row])

    def click(self, row: int, box: QRectF, point: QPoint) -> None:
        for zone, act in zip(self.zones(box), (self.make_melody, self._mute, self._solo), strict=True):
            if zone.contains(point):
                return act(self.order[row])
        self.choose(row)

    def double_click(self, row: int, box: QRectF, point: QPoint) -> None:
        self.click(row, box, point)

    def menu(self, row: int) -> list[QAction | None]:
        assert self._piece
        bars, part = self.session.selection.bars, self.order[row]
        where = f" of {self._piece.bars_name(bars).capitalize()}" if bars else ""
        pitched = not self._piece.song.parts[part].drums
        return [
            self.command(f"Make It the Melody{where}", lambda: self.make_melody(part), pitched),
            self.command("Edit Its Notes", lambda: self.choose(row)),
            None,
            self.command("Mute or Unmute", lambda: self._mute(part)),
            self.command("Solo or Unsolo", lambda: self._solo(part)),
            None,
            self.command("It Is Drums" if pitched else "It Is Not Drums", lambda: self._switch(part, pitched)),
            self.command("Rename…", lambda: self._ask_for_name(part)),
            self.command("Duplicate", lambda: self._add("Duplicate part", partial(edits.duplicated, index=part))),
            self.command("Delete", lambda: self._delete(part)),
            None,
            *(self.command(text, partial(self._add, label, edit)) for text, label, edit in self.additions()),
        ]

    def additions(self) -> list[tuple[str, str, Callable[[Piece], Piece]]]:
        """Each part that can be added: its command, its name in the history, and the edit."""
        assert self._piece
        selected = self.session.selection.bars
        bars = selected or range(self._piece.song.bar_count)
        where = f" in {self._piece.bars_name(bars).capitalize()}" if selected else ""
        return [
            ("Add a Part", "Add part", partial(edits.with_part, part=Part("", Notes()))),
            ("Add Drums", "Add drums", partial(edits.with_part, part=Part("", Notes(), drums=True))),
            (f"Add a Harmony Above{where}", "Add harmony", partial(edits.with_harmony, bars=bars, above=True)),
            (f"Add a Harmony Below{where}", "Add harmony", partial(edits.with_harmony, bars=bars, above=False)),
        ]

    def offer_additions(self) -> None:
        if self._piece:
            actions = [self.command(text, partial(self._add, label, edit)) for text, label, edit in self.additions()]
            pop_up(self, self.mapToGlobal(QPoint(8, 0)), [*actions])

    def _add(self, label: str, edit: Callable[[Piece], Piece]) -> None:
        """A new part is taken in hand, to be given its instrument or its notes."""
        assert self._piece
        count = len(self._piece.song.parts)
        self.session.edit(label, edit)
        if len(self._piece.song.parts) > count:
            self.session.document.choose_part(count)

    def _switch(self, part: int, drums: bool) -> None:
        self.session.edit("Make drums" if drums else "Make pitched", partial(edits.switched, index=part, drums=drums))

    def _delete(self, part: int) -> None:
        self.session.document.choose_part(None)
        self.session.edit("Delete part", partial(edits.without_part, index=part))

    def _ask_for_name(self, part: int) -> None:
        assert self._piece
        rename = self.session.on_answer("Rename part", lambda piece, text: edits.renamed(piece, part, printable(text)))
        ask(self, "Rename", "Name:", rename, part_name(self._piece.song.parts[part]))

    def _mute(self, part: int) -> None:
        assert self._piece
        self.session.apply("Mute", partial(with_strip, part=part, muted=not self._piece.mix.strip(part).muted))

    def _solo(self, part: int) -> None:
        assert self._piece
        self.session.apply("Solo", partial(with_strip, part=part, solo=not self._piece.mix.strip(part).solo))


def _singers(piece: Piece) -> set[int]:
    """The parts that have notes in the tune. One search of all the ids is far quicker than one for each part."""
    ids = [part.notes.id for part in piece.song.parts]
    owners = np.repeat(np.arange(len(ids)), list(map(len, ids)))
    return set(owners[np.isin(np.concatenate(ids), piece.sheet.tune.id)].tolist())


def _instrument(piece: Piece, index: int) -> str:
    part, program = piece.song.parts[index], piece.mix.strip(index).program
    return "Drums" if part.drums else INSTRUMENTS[part.program if program is None else program]


def _verdict(piece: Piece, part: int) -> str:
    melody = piece.sheet.melody
    if Detection.MELODY in piece.corrected and part == melody.part:
        return "yours"
    if piece.lineage or part >= len(melody.confidences):
        return ""
    chance = f"{melody.confidences[part]:.0%}" if melody.confidences[part] >= _LEAST_CHANCE else ""
    return (
        f"2nd · {chance or '<1%'}" if part == melody.runner_up and Detection.MELODY not in piece.corrected else chance
    )


class PartSound(QWidget):
    """The instrument and volume of the part in hand."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.instrument = combo("Instrument of the highlighted part", list(INSTRUMENTS), "Drums")
        self.volume = widgets.slider("Volume", "Volume of the highlighted part", 127)
        widgets.row(self.instrument, self.volume, spacing=8, margins=(8, 4, 10, 6), on=self)
        self.instrument.setFixedWidth(132)
        self.instrument.activated.connect(lambda program: self._change("Change instrument", program=program))
        self.volume.valueChanged.connect(lambda value: self._change("Change volume", volume=value / 100))
        session.changed.connect(self._refresh)

    def _change(self, label: str, **changes: Any) -> None:
        self._session.apply(label, partial(with_strip, part=self._session.part, **changes))

    def _refresh(self) -> None:
        piece, index = self._session.piece, self._session.part
        self.setVisible(piece is not None)
        if piece:
            part, strip = piece.song.parts[index], piece.mix.strip(index)
            self.instrument.setEnabled(not part.drums)
            self.instrument.setCurrentIndex(
                -1 if part.drums else part.program if strip.program is None else strip.program
            )
            if not self.volume.isSliderDown():
                with QSignalBlocker(self.volume):
                    self.volume.setValue(round(strip.volume * 100))
