"""The generator's attention for a piece: one bars-by-bars matrix for each head."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QToolTip, QWidget

from melograft.engine.music.notes import Floats
from melograft.engine.music.project import Piece
from melograft.ui.drawing import write
from melograft.ui.miniatures import paint_form
from melograft.ui.theme import colours, font
from melograft.ui.widgets import label

_MARGIN, _TITLE = 14, 20


class AttentionDialog(QDialog):
    def __init__(self, parent: QWidget, piece: Piece, matrices: dict[str, Floats]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Attention: {piece.full_title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.matrices = [Matrix(piece, name, weights) for name, weights in matrices.items()]
        columns = math.ceil(math.sqrt(len(matrices)))
        grid = QGridLayout(self)
        grid.setSpacing(14)
        grid.setContentsMargins(16, 14, 16, 16)
        reading = (
            "Each row is a bar, from the top. A strong cell marks the earlier bar that it takes that feature from, "
            "so a repeated phrase is a diagonal stripe. A cell on the main diagonal is new material."
        )
        grid.addWidget(label(reading, "dim", wrap=True), 0, 0, 1, columns)
        for index, matrix in enumerate(self.matrices):
            grid.addWidget(matrix, 1 + index // columns, index % columns)
            grid.setRowStretch(1 + index // columns, 1)


class Matrix(QWidget):
    def __init__(self, piece: Piece, name: str, weights: Floats) -> None:
        super().__init__()
        self._piece, self._name, self.weights = piece, name.capitalize(), weights
        self.setAccessibleName(f"Attention of {name}")
        self.setMinimumSize(260, 260 + _TITLE)
        self.setMouseTracking(True)

    @property
    def _square(self) -> QRectF:
        side = min(self.width(), self.height() - _TITLE) - _MARGIN
        return QRectF(_MARGIN, _TITLE + _MARGIN, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, square, form = colours(), self._square, self._piece.sheet.form
        strengths = np.ascontiguousarray(np.sqrt(self.weights.clip(0, 1)) * 255, np.uint8)
        image = QImage(strengths.data, len(strengths), len(strengths), len(strengths), QImage.Format.Format_Indexed8)
        weak, strong = (np.array(QColor(colour).getRgb()) for colour in (theme.off_scale, theme.text))
        image.setColorTable([QColor(*mix).rgb() for mix in np.linspace(weak, strong, 256).astype(int).tolist()])
        with QPainter(self) as painter:
            write(painter, QRectF(_MARGIN, 0, square.width(), _TITLE - 2), self._name, theme.text, font(12, True))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, len(strengths) > square.width())
            painter.drawImage(square, image)
            paint_form(painter, QRectF(_MARGIN, _TITLE, square.width(), 11), form)
            painter.rotate(90)
            paint_form(painter, QRectF(square.top(), -11, square.height(), 11), form)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        square, place = self._square, event.position() - self._square.topLeft()
        bar, source = (int(along / square.width() * len(self.weights)) for along in (place.y(), place.x()))
        if 0 <= source <= bar < len(self.weights):
            numbers = self._piece.bar_number(bar), self._piece.bar_number(source)
            text = f"Bar {numbers[0]} attends to bar {numbers[1]}: {self.weights[bar, source]:.0%}"
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
