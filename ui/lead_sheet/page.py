"""Engraved lines as one long page: where each bar lies, and a picture of each line. Lengths are in pixels."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

lazy from melograft.engine.notation.engraving import BarBox, Line

SCALE = 0.36  # pixels to the engraver's tenth of a millimetre
HEADING = 58
_MOST_PICTURES = 48


@dataclass
class Page:
    title: str = ""
    tempo: str = ""
    lines: list[Line] = field(default_factory=list)
    message: str = ""  # why there are no lines
    whole: bool = True  # or else more lines are to come

    def __post_init__(self) -> None:
        self.tops = list(accumulate((round(line.height * SCALE) for line in self.lines), initial=HEADING))
        self._bars = {box.bar: (row, box) for row, line in enumerate(self.lines) for box in line.bars}
        self._pictures: dict[int, QPixmap] = {}

    def rows_between(self, top: float, bottom: float) -> range:
        return range(max(bisect_right(self.tops, top) - 1, 0), min(bisect_right(self.tops, bottom), len(self.lines)))

    def area_of(self, bar: int) -> QRectF | None:
        return self._area(*self._bars[bar]) if bar in self._bars else None

    def bar_at(self, point: QPointF) -> int | None:
        boxes = ((row, box) for row in self.rows_between(point.y(), point.y()) for box in self.lines[row].bars)
        return next((box.bar for row, box in boxes if self._area(row, box).contains(point)), None)

    def x_of(self, tick: int, bar: int, ticks: tuple[int, int]) -> float:
        """Within a bar that spans `ticks`, passing each note as it sounds."""
        _, box = self._bars[bar]
        places = [*(box.notes or [(ticks[0], box.left)]), (ticks[1], box.right)]
        times, xs = zip(*places, strict=True)
        return float(np.interp(tick, times, xs)) * SCALE

    def is_drawn(self, row: int) -> bool:
        return row in self._pictures

    def picture(self, row: int, pixel_ratio: float) -> QPixmap:
        if row not in self._pictures or self._pictures[row].devicePixelRatio() != pixel_ratio:
            if len(self._pictures) >= _MOST_PICTURES:
                del self._pictures[max(self._pictures, key=lambda other: abs(other - row))]
            line = self.lines[row]
            size = QSizeF(line.width, line.height) * SCALE
            picture = self._pictures[row] = QPixmap((size * pixel_ratio).toSize())
            picture.setDevicePixelRatio(pixel_ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                QSvgRenderer(line.svg.encode()).render(painter, QRectF(QPointF(), size))
        return self._pictures[row]

    def _area(self, row: int, box: BarBox) -> QRectF:
        top, bottom = self.tops[row : row + 2]
        return QRectF(box.left * SCALE, top, (box.right - box.left) * SCALE, bottom - top)
