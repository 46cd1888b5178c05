"""What travels in a drag: a form inside the window, or files from outside it."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QDrag, QDropEvent, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from melograft.engine.music.project import Project, Reference
from melograft.ui.drawing import rounded, write
from melograft.ui.miniatures import paint_form
from melograft.ui.theme import colours, font

_FORM = "application/x-melograft-form"


def is_drag(start: QPoint, now: QPoint) -> bool:
    return (now - start).manhattanLength() >= QApplication.startDragDistance()


def drag_form(source: QWidget, project: Project, reference: Reference) -> None:
    mime = QMimeData()
    mime.setData(_FORM, b"")
    mime.setProperty("reference", reference)
    picture = QPixmap(QSize(180, 44) * source.devicePixelRatioF())
    picture.setDevicePixelRatio(source.devicePixelRatioF())
    picture.fill(colours().raised)
    with QPainter(picture) as painter:
        rounded(painter, QRectF(0, 0, 180, 44), None, 0, colours().accent)
        write(painter, QRectF(8, 4, 164, 18), project.name_of(reference), colours().text, font(12, True))
        paint_form(painter, QRectF(8, 24, 164, 13), project.form_of(reference))
    drag = QDrag(source)
    drag.setMimeData(mime)
    drag.setPixmap(picture)
    drag.setHotSpot(QPoint(-12, -12))
    drag.exec(Qt.DropAction.CopyAction)


def dragged_form(event: QDropEvent) -> Reference | None:
    reference = event.mimeData().property("reference")
    return reference if isinstance(reference, Reference) else None


def dragged_files(event: QDropEvent) -> list[Path]:
    """A take on its way to the DAW is not a file to open."""
    urls = [] if event.source() else event.mimeData().urls()
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
