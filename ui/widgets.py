"""Small widgets and helpers that the panels and lanes share. Text from a file always stays plain text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFocusEvent, QFont, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from melograft.engine.music.harmony import Key
from melograft.ui.theme import font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
Control = TypeVar("Control", bound=QWidget)
Item = QWidget | int | None  # a widget, a gap in pixels, or a gap that takes up the slack
Margins = tuple[int, int, int, int]
_OWN_KEYS = {Qt.Key[f"Key_{name}"] for name in ("Up", "Down", "Left", "Right", "Space", "Return", "Delete")}
KEYS = [Key(tonic, minor) for minor in (False, True) for tonic in range(12)]


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would obey any markup in it."""
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def menu_text(text: str) -> str:
    return text[:60].replace("&", "&&")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def pitch_name(pitch: int, key: Key) -> str:
    name = key.spell(pitch % 12)
    return f"{name}{(pitch - name.count('#') + name.count('b')) // 12 - 1}"


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    return made


def control(widget: Control, name: str, tooltip: str = "") -> Control:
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


def write(
    painter: QPainter,
    box: QRect | QRectF,
    text: str,
    colour: QColor | str,
    face: QFont | None = None,
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """One line, cut short to fit."""
    painter.setFont(face or font())
    painter.setPen(QColor(colour))
    painter.drawText(box, align, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())))


def rounded(
    painter: QPainter, box: QRectF, fill: QColor | str | None, radius: float, outline: QColor | str | None = None
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(outline), 1) if outline else Qt.PenStyle.NoPen)
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5) if outline else box, radius, radius)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def ask(parent: QWidget, title: str, prompt: str, on_answer: Callable[[str], None], text: str = "") -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(tip(prompt))
    dialog.setTextValue(text)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(on_answer)
    dialog.open()


def new_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def pop_up(parent: QWidget, place: QPoint, actions: list[QAction | None]) -> None:
    menu = new_menu(parent)
    fill_menu(menu, actions)
    menu.popup(place)


def fill_menu(menu: QMenu, actions: list[QAction | None]) -> None:
    """None is a separator."""
    for action in actions:
        if action:
            menu.addAction(action)
        else:
            menu.addSeparator()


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


class TypeIn(QLineEdit):
    """A field laid over a lane for one answer. Enter or a click elsewhere gives it, and Esc does not."""

    def __init__(self, lane: QWidget, box: QRect, name: str, text: str, on_answer: Callable[[str], None]) -> None:
        super().__init__(text, lane)
        self._first_text, self._on_answer = text, on_answer
        self.setAccessibleName(name)
        self.setGeometry(box)
        self.selectAll()
        self.show()
        self.setFocus()
        self.returnPressed.connect(self._finish)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._first_text)
            self._finish()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # while it is open, every key is for the text
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self.signalsBlocked():
            return
        self.blockSignals(True)
        if self.hasFocus() and (lane := self.parentWidget()):
            lane.setFocus()
        self.hide()
        self.deleteLater()
        if self.text() != self._first_text:
            self._on_answer(self.text())
