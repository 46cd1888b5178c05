"""Icons from resources/icons, drawn at the screen's own resolution in the theme's colours."""

from functools import cache

from PySide6.QtCore import QByteArray, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from melograft.ui.theme import RESOURCES, colours


@cache
def icon(name: str, colour: str | None = None) -> QIcon:
    """With no colour, the SVG's `currentColor` follows the theme."""
    return QIcon(_Tinted(name, colour))


def paint_icon(painter: QPainter, name: str, box: QRect | QRectF, colour: str) -> None:
    _renderer(name, colour).render(painter, QRectF(box))


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    svg = (RESOURCES / "icons" / f"{name}.svg").read_text().replace("currentColor", colour)
    return QSvgRenderer(QByteArray(svg.encode()))


class _Tinted(QIconEngine):
    def __init__(self, name: str, colour: str | None) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = colours().faint if mode == QIcon.Mode.Disabled else self._colour or colours().text
        paint_icon(painter, self._name, rect, colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> _Tinted:
        return _Tinted(self._name, self._colour)
