"""A list whose rows paint themselves. Qt's own list gives it scrolling, the keyboard and screen readers."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QLineEdit, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from melograft.engine.files.text import printable
from melograft.engine.music.project import Reference
from melograft.engine.music.sheet import Sheet
from melograft.ui.dragging import drag_form, is_drag
from melograft.ui.drawing import CENTRE, rounded
from melograft.ui.miniatures import paint_form, paint_tune
from melograft.ui.prompts import pop_up
from melograft.ui.session import Session
from melograft.ui.theme import colours, font
from melograft.ui.widgets import DELETE_KEYS, control
from melograft.ui.wording import tip

Index = QModelIndex | QPersistentModelIndex


class CardList(QListWidget):
    """A card is chosen on release, so that one can be dragged onto what is shown without being shown itself."""

    empty_text = ""

    def __init__(self, session: Session, name: str, hint: str, card_height: int) -> None:
        super().__init__()
        self.session, self.card_size = session, QSize(100, card_height)
        self._pressed: tuple[int, QPoint] | None = None
        self._miniatures: dict[int, tuple[object, QPixmap]] = {}
        self._looks: Sequence[object] = ()
        self.setObjectName("cards")
        control(self, name)
        self.setStatusTip(hint)
        self.setItemDelegate(_Delegate(self))
        self.setEditTriggers(QListWidget.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setMinimumHeight(2 * min(card_height, 26))
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paint_card(self, painter: QPainter, box: QRectF, row: int, hovered: bool) -> None:
        raise NotImplementedError

    def choose(self, row: int) -> None:
        raise NotImplementedError

    def click(self, row: int, box: QRectF, point: QPoint) -> None:
        self.choose(row)

    def double_click(self, row: int, box: QRectF, point: QPoint) -> None:
        self.start_renaming(row)

    def reference(self, row: int) -> Reference | None:
        """The form that dragging this card carries."""
        return None

    def carried(self, row: int, point: QPoint) -> Reference | None:
        """What a drag from that point carries."""
        return self.reference(row)

    def menu(self, row: int) -> list[QAction | None]:
        return []

    def can_rename(self, row: int) -> bool:
        return False

    def rename(self, row: int, name: str) -> None:
        pass

    def remove(self, row: int) -> None:
        pass

    def show_cards(self, cards: list[tuple[str, str]], current: int | None, looks: Sequence[object]) -> None:
        """Each card's name and description. Its look is all else that it is painted from."""
        while self.count() > len(cards):
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(cards) - self.count()))
        for row, (name, description) in enumerate(cards):
            item = self.item(row)
            item.setText(name)
            item.setToolTip(tip(description))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, description)
        if current is not None and current != self.currentRow():
            self.setCurrentRow(current)
        for row, (look, before) in enumerate(zip_longest(looks, self._looks[: len(looks)])):
            if look != before:  # painting every card would take as long as painting the roll
                self.update(self.model().index(row, 0))
        self._looks = looks

    def card_box(self, row: int) -> QRectF:
        return QRectF(self.visualItemRect(self.item(row)))

    def command(self, text: str, run: Callable[[], object], enabled: bool = True) -> QAction:
        action = QAction(text, self, enabled=enabled)
        action.triggered.connect(lambda: run())
        return action

    def start_renaming(self, row: int) -> None:
        if self.can_rename(row):
            self.item(row).setFlags(self.item(row).flags() | Qt.ItemFlag.ItemIsEditable)
            self.editItem(self.item(row))

    def paint_miniature(self, painter: QPainter, box: QRectF, row: int, sheet: Sheet, form_height: int) -> None:
        """The tune above its form. It is cached, since lists repaint at every change and hover."""
        look = (
            sheet.tune,
            sheet.form.phrases,
            sheet.song.bar_lines[-1],
            colours(),
            box.size(),
            self.devicePixelRatioF(),
        )
        if self._miniatures.get(row, (None,))[0] != look:
            picture = QPixmap((box.size() * self.devicePixelRatioF()).toSize())
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as own:
                paint_tune(own, QRectF(0, 0, box.width(), box.height() - form_height - 3), sheet)
                paint_form(own, QRectF(0, box.height() - form_height, box.width(), form_height), sheet.form)
            self._miniatures[row] = look, picture
        painter.drawPixmap(box.topLeft(), self._miniatures[row][1])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().dim)
                painter.setFont(font(12))
                painter.drawText(
                    self.rect().adjusted(14, 0, -14, -8), CENTRE | Qt.TextFlag.TextWordWrap, self.empty_text
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row = self.indexAt(point).row()
        self._pressed = (row, point) if row >= 0 and event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed and is_drag(self._pressed[1], event.position().toPoint()):
            reference, self._pressed = self.carried(*self._pressed), None
            if reference:
                drag_form(self, self.session.document.project, reference)
                self.viewportEvent(QEvent(QEvent.Type.Leave))  # a drag swallows the real one

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and pressed[0] < self.count():
            self.session.focus_released.emit()
            self.click(pressed[0], self.card_box(pressed[0]), pressed[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (row := self.indexAt(point).row()) >= 0:
            self.double_click(row, self.card_box(row), point)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        row = self.indexAt(event.pos()).row() if by_mouse else self.currentRow()
        if row >= 0:
            pop_up(self, event.globalPos(), self.menu(row))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys: dict[int, Callable[[int], None]]
        keys = {Qt.Key.Key_Return: self.choose, Qt.Key.Key_F2: self.start_renaming}
        keys |= dict.fromkeys(DELETE_KEYS, self.remove)
        if event.key() in keys and self.currentRow() >= 0 and self.state() != QListWidget.State.EditingState:
            keys[event.key()](self.currentRow())
        else:
            super().keyPressEvent(event)


class _Delegate(QStyledItemDelegate):
    def __init__(self, cards: CardList) -> None:
        super().__init__(cards)
        self._cards = cards
        self.closeEditor.connect(cards.session.focus_released, Qt.ConnectionType.QueuedConnection)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._cards.card_size

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        painter.save()
        box = QRectF(option.rect)
        self._cards.paint_card(painter, box, index.row(), bool(option.state & QStyle.StateFlag.State_MouseOver))
        if option.state & QStyle.StateFlag.State_HasFocus:
            rounded(painter, box.adjusted(3, 0, -3, 0), None, 7, colours().text)
        painter.restore()

    def updateEditorGeometry(self, editor: QWidget, option: Any, index: Index) -> None:
        editor.setGeometry(option.rect.x() + 8, option.rect.y() + 1, option.rect.width() - 16, 25)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and (name := printable(editor.text())):
            self._cards.rename(index.row(), name)
