"""What stands in for the roll while the project has no song."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from melograft.ui.icons import icon
from melograft.ui.widgets import CENTRE, label


class Welcome(QWidget):
    def __init__(self, open_files: QAction, add_examples: QAction) -> None:
        super().__init__()
        emblem = QLabel()
        emblem.setPixmap(icon("melograft").pixmap(QSize(72, 72), self.devicePixelRatioF()))
        buttons = QHBoxLayout()
        buttons.addStretch()
        for text, action in (("Open MIDI files…", open_files), ("Add the example songs", add_examples)):
            button = QPushButton(text, focusPolicy=Qt.FocusPolicy.TabFocus)
            button.clicked.connect(action.trigger)
            buttons.addWidget(button)
        buttons.addStretch()
        column = QVBoxLayout(self, spacing=12)
        column.addStretch()
        advice = label("Drop MIDI files here, or play a few bars on your keyboard and press Capture.", "dim")
        for widget in (emblem, label("Start with a song", "title"), advice):
            column.addWidget(widget, alignment=CENTRE)
        column.addLayout(buttons)
        column.addStretch()
