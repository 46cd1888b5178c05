"""Painting the roll. A few notes are drawn one by one; many become one image in numpy, whatever their number."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Flags, Ints, Note, Notes
from melograft.engine.music.project import Piece
from melograft.ui.drawing import LEFT, RIGHT, write
from melograft.ui.miniatures import phrase_of_notes, phrase_tints
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.theme import INK, colours, faded, font

MOST_DRAWN_SINGLY = 400
_BLACK_KEYS = (1, 3, 6, 8, 10)


def in_sight(view: View, notes: Notes) -> Notes:
    begun = notes.starting_in(0, int(view.right) + 1)
    sounding = begun.end > view.left
    return begun if sounding.all() else begun[sounding]


def among(notes: Notes, ids: frozenset[int]) -> Flags:
    return np.isin(notes.id, _as_array(ids))


@lru_cache(8)
def _as_array(ids: frozenset[int]) -> Ints:
    return np.fromiter(ids, np.int64)


def note_box(view: View, note: Note) -> QRectF:
    left, right = round(view.x(note.onset)), round(view.x(note.onset + note.duration))
    return QRectF(left, view.y(note.pitch), max(right - left - 1, 2), view.row - 1)


def paint_rows(painter: QPainter, view: View, piece: Piece) -> None:
    """Rows outside the key are shaded."""
    painter.fillRect(GUTTER, 0, view.width, view.height, QColor(colours().canvas))
    shade, keys = QColor(colours().off_scale), piece.sheet.harmony.keys
    seen = [span for span in keys if span.start < view.right and (span.end > view.left or span is keys[-1])]
    for span in seen[:: len(seen) // 12 + 1]:
        left, scale = max(int(view.x(span.start)), GUTTER), span.key.scale
        width = view.width + GUTTER - left
        painter.fillRect(left, 0, width, view.height, QColor(colours().canvas))
        for pitch in view.pitches:
            if pitch % 12 not in scale:
                painter.fillRect(left, view.y(pitch), width, view.row, shade)


def bar_stride(view: View, least_pixels: float) -> int:
    """1, 2, 4 ...: every how many bars there is that much room."""
    bar_pixels = view.scale * int(view.song.bar_lines[-1]) / view.song.bar_count
    return 1 << max(int(np.ceil(np.log2(least_pixels / bar_pixels))), 0)


def paint_grid(painter: QPainter, view: View, height: int) -> None:
    song, line, bars = view.song, colours().line, view.bars
    stride = bar_stride(view, 14)
    strong, middling, weak = QColor(line), faded(line, 0.55), faded(line, 0.28)
    for bar in range(bars.start - bars.start % stride, bars.stop, stride):
        start, end = song.bar_lines[bar : bar + 2].tolist()
        beat = song.timeline.metre_at(start).beat_ticks(song.ticks_per_quarter) if stride == 1 else end - start
        for spacing, colour in ((view.step, weak), (beat, middling)):
            if spacing * view.scale >= 10:
                for tick in range(start + spacing, min(end, int(view.right)), spacing):
                    painter.fillRect(round(view.x(tick)) - 1, 0, 1, height, colour)
        painter.fillRect(round(view.x(start)) - 1, 0, 1, height, strong)
    past_the_end = view.bar_x(song.bar_count)
    if past_the_end < GUTTER + view.width:
        painter.fillRect(QRectF(past_the_end, 0, view.width, height), faded(colours().panel, 0.75))


def paint_band(painter: QPainter, view: View, bars: range, colour: QColor, height: int) -> None:
    left, right = max(view.bar_x(bars.start), 0), min(view.bar_x(bars.stop), GUTTER + view.width)
    if left < right:
        painter.fillRect(round(left), 0, round(right) - round(left), height, colour)


def paint_mass(painter: QPainter, view: View, groups: Sequence[Notes], colour: QColor | str | Ints) -> None:
    """Any number of notes as one image with a pixel row a pitch. `colour` may give an ARGB value for each column."""
    columns, pitches = view.width, view.pitches
    edges = np.zeros(128 * (columns + 1), np.int64)
    for notes in filter(len, groups):
        start = ((notes.onset - view.left) * view.scale + 0.5).astype(np.int64)
        end = np.maximum(((notes.end - view.left) * view.scale - 0.5).astype(np.int64), start + 1)
        row = (127 - notes.pitch) * (columns + 1)
        np.add.at(edges, row + start.clip(0, columns), 1)
        np.add.at(edges, row + end.clip(0, columns), -1)
    rows = edges.reshape(128, -1)[128 - pitches.stop : 128 - pitches.start, :-1]
    argb = colour.astype(np.uint32) if isinstance(colour, np.ndarray) else np.uint32(QColor(colour).rgba())
    pixels = np.ascontiguousarray((rows.cumsum(1) > 0) * argb, np.uint32)
    image = QImage(pixels.data, columns, len(pitches), QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(QRectF(GUTTER, view.y(pitches[-1]), columns, len(pitches) * view.row), image)


def paint_row_lines(painter: QPainter, view: View) -> None:
    """They part the rows of ghost notes, and mark each C."""
    usual, octave = QColor(colours().off_scale), faded(colours().line, 0.8)
    for pitch in view.pitches:
        painter.fillRect(GUTTER, view.y(pitch - 1) - 1, view.width, 1, usual if pitch % 12 else octave)


def paint_tune(painter: QPainter, view: View, piece: Piece, notes: Notes, selected: frozenset[int]) -> None:
    phrases = phrase_of_notes(piece.sheet, notes)
    tints = phrase_tints(piece, phrases)
    if len(notes) <= MOST_DRAWN_SINGLY:
        paint_notes(painter, view, piece, notes, [tints[index] for index in phrases.tolist()], selected)
        return
    latest = np.searchsorted(notes.onset, view.left + np.arange(1, view.width + 1) / view.scale) - 1
    paint_mass(painter, view, [notes], np.array([tints[index].rgba() for index in phrases[latest.clip(0)].tolist()]))
    if selected:
        paint_mass(painter, view, [notes[among(notes, selected)]], colours().text)


def paint_plain(
    painter: QPainter, view: View, piece: Piece, notes: Notes, colour: str, selected: frozenset[int] = frozenset()
) -> None:
    if len(notes) <= MOST_DRAWN_SINGLY:
        paint_notes(painter, view, piece, notes, [QColor(colour)] * len(notes), selected)
        return
    paint_mass(painter, view, [notes], colour)
    if selected:
        paint_mass(painter, view, [notes[among(notes, selected)]], colours().text)


def paint_notes(
    painter: QPainter, view: View, piece: Piece, notes: Notes, fills: list[QColor], selected: frozenset[int]
) -> None:
    key, locked, pitches = piece.sheet.harmony.key_at(int(view.left)), piece.locks.notes, view.pitches
    outline, ink = QPen(QColor(colours().text), 2), faded(INK, 0.8)
    painter.setFont(font(9))
    for note, fill in zip(notes, fills, strict=True):
        if note.pitch not in pitches:
            continue
        box = note_box(view, note)
        if box.width() < 5 and note.id not in selected:
            painter.fillRect(box, fill)
        else:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(fill.lighter(135) if note.id in selected else fill)
            painter.setPen(outline if note.id in selected else Qt.PenStyle.NoPen)
            painter.drawRoundedRect(box, 2, 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if note.id in locked:
            painter.fillRect(QRectF(box.x() + 1, box.center().y() - 1, box.width() - 2, 2), ink)
        elif view.row >= 11 and box.width() >= 24:
            painter.setPen(ink)
            painter.drawText(box.adjusted(3, 0, 0, 0), LEFT, key.pitch_name(note.pitch))


def paint_outlines(painter: QPainter, view: View, notes: Notes) -> None:
    if len(notes) > MOST_DRAWN_SINGLY:
        paint_mass(painter, view, [notes], colours().dim)
        return
    painter.setPen(faded(colours().text, 0.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRects([note_box(view, note).adjusted(0, 0, -1, -1) for note in notes])


def paint_keyboard(painter: QPainter, view: View, singable: tuple[int, int] | None) -> None:
    white, black = colours().white_key, QColor(colours().black_key)
    painter.fillRect(0, 0, GUTTER - 1, view.height, QColor(white))
    for pitch in view.pitches:
        y, on_black = view.y(pitch), pitch % 12 in _BLACK_KEYS
        if on_black or pitch % 12 in (4, 11):
            painter.fillRect(0, y + on_black * (view.row // 2) - 1, GUTTER - 1, 1, faded(black, 0.25))
        if on_black:
            painter.fillRect(0, y, 30, view.row - 1, black)
        elif pitch % 12 == 0:
            write(painter, QRectF(0, y + view.row - 12, GUTTER - 5, 12), Key().pitch_name(pitch), black, font(9), RIGHT)
    if singable:
        top, bottom = view.y(singable[1]), view.y(singable[0] - 1)
        painter.fillRect(GUTTER - 4, top, 3, bottom - top, QColor(colours().accent))
