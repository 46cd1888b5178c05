"""The foot of the window: hints, what the models are doing, and messages, which never cover the music.

News fades by itself; a warning stays until it is closed, or until the next command.
"""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from melograft.engine.jobs.queue import JobQueue
from melograft.ui.drawing import RIGHT
from melograft.ui.icons import icon
from melograft.ui.messages import Messages
from melograft.ui.theme import colours
from melograft.ui.widgets import label, row, tool_button
from melograft.ui.wording import tip

_NEWS_MS, _LEAST_HEIGHT = 8000, 24
_MOST_IN_SIGHT, _MOST_IN_TIP = 4, 25


class Status(QStatusBar):
    def __init__(self, messages: Messages, jobs: JobQueue) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self._warnings: list[str] = []
        self._news = self._danger = ""
        self._sign, self.words, self._activity = QLabel(), label(wrap=True), label(role="dim")
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._sign.setFixedWidth(16)
        self._activity.setIndent(6)
        self._activity.setAlignment(RIGHT)
        self._activity.setMinimumHeight(_LEAST_HEIGHT)
        close = QAction(icon("close"), "Close the message (Esc)", self)
        close.triggered.connect(self.dismiss)
        self._message = row(self._sign, self.words, tool_button(close), spacing=8, margins=(8, 0, 0, 0))
        self._message.setObjectName("message")
        self._message.setAccessibleName("Message")
        self.addPermanentWidget(self._message, 1)
        self.addPermanentWidget(self._activity)
        self._fade = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fade.timeout.connect(lambda: self._tell(""))
        messages.told.connect(self._clear_warnings)
        messages.told.connect(self._tell)
        messages.cleared.connect(self._clear_warnings)
        messages.endangered.connect(self._show_danger)
        messages.warned.connect(self._warn)
        jobs.listeners.append(lambda: self._activity.setText(jobs.activity[:40]))
        self._refresh()

    def dismiss(self) -> None:
        self._warnings.clear()
        self._danger = ""
        self._tell("")

    def _clear_warnings(self) -> None:
        if self._warnings:
            self._warnings.clear()
            self._refresh()

    def _show_danger(self, text: str) -> None:
        self._danger = text
        self._refresh()

    def _tell(self, text: str) -> None:
        self._news = text
        if text:
            self._fade.start()
        self._refresh()

    def _warn(self, text: str) -> None:
        self._warnings = [*(earlier for earlier in self._warnings if earlier != text), text]
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        earlier, shown = [], self._warnings
        if len(shown) > _MOST_IN_SIGHT:
            earlier, latest = shown[: 1 - _MOST_IN_SIGHT], shown[1 - _MOST_IN_SIGHT :]
            shown = [f"{len(earlier):,} earlier warnings: point here to read them.", *latest]
        text = "\n".join(filter(None, [self._danger, *shown, self._news]))
        sign = icon("warning", colours().warning) if self._warnings or self._danger else icon("info")
        self._sign.setPixmap(sign.pixmap(QSize(16, 16), self.devicePixelRatioF()))
        self.words.setText(text)
        self.words.setToolTip(tip("\n".join(earlier[:_MOST_IN_TIP] + ["…"] * (len(earlier) > _MOST_IN_TIP))))
        self._message.setAccessibleDescription(text)
        self._message.setVisible(bool(text))
        self._message.setFixedHeight(max(self.words.heightForWidth(self.width() - 240) + 6, _LEAST_HEIGHT))
