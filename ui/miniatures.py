"""Small pictures of a tune and of a form, for cards, slots and drags."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from melograft.engine.music.form import Form
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.project import Piece
from melograft.engine.music.sheet import Sheet
from melograft.ui.drawing import CENTRE, rounded, write
from melograft.ui.theme import INK, colours, faded, font


def phrase_of_notes(sheet: Sheet, notes: Notes) -> Ints:
    """Each note's phrase, by index. A pickup, or a note a hair early, belongs to the phrase that it leads into."""
    song, phrases = sheet.song, sheet.form.phrases
    starts = song.bar_lines[[phrase.first_bar for phrase in phrases]] - [phrase.pickup_ticks for phrase in phrases]
    begun = np.searchsorted(starts, notes.onset + song.timeline.early_ticks, "right")
    return np.maximum(begun - 1, 0)


def phrase_tints(piece: Piece, phrases: Ints) -> dict[int, QColor]:
    """For those phrase indices. A tune whose phrases are not known yet has the first colour."""
    form = piece.sheet.form
    return {
        index: colours().of_phrase(form.phrases[index].label if piece.read else "A") for index in set(phrases.tolist())
    }


def paint_form(painter: QPainter, box: QRectF, form: Form) -> None:
    per_bar = box.width() / form.bar_count
    for phrase in form.phrases[:: len(form.phrases) // 100 + 1]:
        width = max(phrase.bars * per_bar - 1, 1)
        block = QRectF(box.x() + phrase.first_bar * per_bar, box.y(), width, box.height())
        rounded(painter, block, faded(colours().of_phrase(phrase.label), 1 if phrase.sung else 0.25), 2)
        if phrase.sung and box.height() >= 10 and width >= 9:
            write(painter, block, phrase.label if width > 18 else phrase.letter, INK, font(9, True), CENTRE)


def paint_tune(painter: QPainter, box: QRectF, sheet: Sheet) -> None:
    tune = sheet.tune[:: len(sheet.tune) // 800 + 1]
    if not len(tune):
        return
    thickness = 2 if box.height() > 24 else 1.5
    lowest, highest = np.percentile(tune.pitch, (1, 99))
    height = np.clip((tune.pitch - (lowest + highest) / 2) / max(highest - lowest, 10) + 0.5, 0, 1)
    per_tick = box.width() / int(sheet.song.bar_lines[-1])
    xs, ys = box.x() + tune.onset * per_tick, box.y() + (1 - height) * (box.height() - thickness)
    widths = np.maximum(tune.duration * per_tick - 0.4, 0.8)
    tints = [colours().of_phrase(phrase.label) for phrase in sheet.form.phrases]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for x, y, width, phrase in zip(
        xs.tolist(), ys.tolist(), widths.tolist(), phrase_of_notes(sheet, tune), strict=True
    ):
        painter.fillRect(QRectF(x, y, width, thickness), tints[phrase])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
