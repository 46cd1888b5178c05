"""The small controls that the panels share, and rows and columns to put them in."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from melograft.engine.music.harmony import Key
from melograft.ui.drawing import write
from melograft.ui.wording import tip

Item = QWidget | int | None  # a widget, a gap in pixels, or a gap that takes up the slack
Margins = tuple[int, int, int, int]
DELETE_KEYS = {Qt.Key.Key_Delete, Qt.Key.Key_Backspace}  # the key that a Mac calls delete is Backspace
_OWN_KEYS = DELETE_KEYS | {Qt.Key[f"Key_{name}"] for name in ("Up", "Down", "Left", "Right", "Space", "Return")}
KEYS = [Key(tonic, minor) for minor in (False, True) for tonic in range(12)]


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    return made


def control[Control: QWidget](widget: Control, name: str, tooltip: str = "") -> Control:
    """Named for screen readers. Tab reaches it, but a click leaves the keyboard with the roll."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.installEventFilter(_OwnKeys(widget))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip)
    return widget


def tool_button(action: QAction, *, with_text: bool = False) -> QToolButton:
    button = control(QToolButton(), action.iconText())
    button.setIconSize(QSize(16, 16))
    button.setDefaultAction(action)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def push_button(action: QAction, text: str, role: str = "") -> QPushButton:
    """It stands for the command, under a shorter name."""
    button = control(QPushButton(text), action.iconText(), action.toolTip())
    button.setCheckable(action.isCheckable())
    button.setProperty("role", role)

    def follow() -> None:
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())

    button.clicked.connect(action.trigger)
    button.clicked.connect(follow)
    action.changed.connect(follow)
    follow()
    return button


def combo(name: str, choices: list[str], placeholder: str = "") -> QComboBox:
    box = control(QComboBox(maxVisibleItems=16, placeholderText=placeholder), name, name)
    box.setItemDelegate(QStyledItemDelegate(box))  # unlike the usual one, it obeys the style sheet
    box.addItems(choices)
    box.setCurrentIndex(0)
    return box


def slider(name: str, tooltip: str, most: int) -> QSlider:
    """It reports only when it is let go, so that a drag is one undo step."""
    made = control(QSlider(Qt.Orientation.Horizontal), name, tooltip)
    made.setMaximum(most)
    made.setSingleStep(5)
    made.setTracking(False)
    return made


def row(*items: Item, spacing: int = 5, margins: Margins = (0, 0, 0, 0), on: QWidget | None = None) -> QWidget:
    return _laid_out(QHBoxLayout(), items, spacing, margins, on)


def column(*items: Item, spacing: int = 0, margins: Margins = (0, 0, 0, 0), on: QWidget | None = None) -> QWidget:
    return _laid_out(QVBoxLayout(), items, spacing, margins, on)


def _laid_out(box: QBoxLayout, items: tuple[Item, ...], spacing: int, margins: Margins, on: QWidget | None) -> QWidget:
    holder = on or QFrame()
    holder.setLayout(box)
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if item is None:
            box.addStretch()
        elif isinstance(item, int):
            box.addSpacing(item)
        else:
            box.addWidget(item)
    return holder


def heading(text: str, *trailing: QWidget) -> QWidget:
    made = row(label(text.upper(), "heading"), None, *trailing, spacing=2, margins=(12, 4, 6, 0))
    made.setFixedHeight(30)
    return made


class _OwnKeys(QObject):
    """A control that Tab has reached keeps the keys that work it, which are otherwise the roll's and the player's."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in _OWN_KEYS:
            event.accept()
            return True
        return False


class OneLine(QLabel):
    """A label that is cut short rather than widening the window. Its tooltip has all of it."""

    def __init__(self, role: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def say(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tip(text.replace("  ·  ", "\n")))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            write(painter, self.rect(), self.text(), self.palette().windowText().color(), self.font())
