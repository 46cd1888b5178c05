"""Messages, laid over the foot of the roll. News fades by itself; a warning stays until it is closed."""

from PySide6.QtCore import QEvent, QObject, QSize, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QWidget

from melograft.ui.icons import icon
from melograft.ui.theme import colours
from melograft.ui.widgets import label, tool_button

_NEWS_MS, _MOST_LINES = 7000, 4


class Banner(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over, objectName="banner")
        self._over = over
        self._warnings: list[str] = []
        self._news = ""
        self._sign, self.words = QLabel(), label(wrap=True)
        close = QAction(icon("close"), "Close the message", self)
        close.triggered.connect(self.dismiss)
        row = QHBoxLayout(self, spacing=9)
        row.setContentsMargins(12, 7, 6, 7)
        row.addWidget(self._sign)
        row.addWidget(self.words, 1)
        row.addWidget(tool_button(close))
        self._fade = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fade.timeout.connect(lambda: self.tell(""))
        self.setAccessibleName("Message")
        over.installEventFilter(self)
        self.hide()

    def tell(self, text: str) -> None:
        self._news = text
        if text:
            self._fade.start()
        self._refresh()

    def warn(self, text: str) -> None:
        self._warnings = [*(earlier for earlier in self._warnings if earlier != text), text][-_MOST_LINES:]
        self._refresh()

    def dismiss(self) -> None:
        self._warnings.clear()
        self.tell("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._refresh()
        return False

    def _refresh(self) -> None:
        text = "\n".join(filter(None, [*self._warnings, self._news]))
        sign = icon("warning", colours().warning) if self._warnings else icon("info")
        self._sign.setPixmap(sign.pixmap(QSize(18, 18), self.devicePixelRatioF()))
        self.words.setText(text)
        self.setAccessibleDescription(text)
        self.setVisible(bool(text))
        width = min(self.words.fontMetrics().size(0, text).width() + 90, self._over.width() - 120, 680)
        height = max(self.heightForWidth(width), 38)
        self.setGeometry((self._over.width() - width + 54) // 2, self._over.height() - height - 30, width, height)
        self.raise_()
