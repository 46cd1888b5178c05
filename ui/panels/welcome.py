"""What stands in for the roll while the project has no song."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from melograft.ui.icons import icon
from melograft.ui.widgets import column, label, push_button, row


class Welcome(QWidget):
    def __init__(self, new_song: QAction, open_files: QAction, add_examples: QAction) -> None:
        super().__init__()
        emblem = QLabel()
        emblem.setPixmap(icon("melograft").pixmap(QSize(72, 72), self.devicePixelRatioF()))
        advice = label(
            "Drop MIDI or MusicXML files here, or play a few bars on your keyboard and press Capture.", "dim"
        )
        buttons = (
            push_button(new_song, "New song"),
            push_button(open_files, "Open songs…"),
            push_button(add_examples, "Add the example songs"),
        )
        lines = (emblem,), (label("Start with a song", "title"),), (advice,), buttons
        column(None, *(row(None, *line, None) for line in lines), None, spacing=12, on=self)
