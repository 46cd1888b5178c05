"""A composer's hands: real mouse and key events, aimed by bar, tick and pitch."""

from unittest import mock

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDrag, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 120_000


class Composer:
    """A place is a pair of a widget and a point in it."""

    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.document, self.editor, self.view = window.document, window.editor, window.editor.view

    @property
    def piece(self):
        return self.document.piece

    @property
    def takes(self):
        return self.document.project.takes

    @property
    def message(self):
        return self.window.status.words.text()

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait_for_models(self):
        files, jobs = self.window.files, self.window.jobs
        self.wait_until(lambda: jobs.idle and not (files.busy or files.reading))
        QApplication.processEvents()

    # Places

    def card(self, cards, name):
        (item,) = cards.findItems(name, Qt.MatchFlag.MatchExactly)
        cards.scrollToItem(item)
        return cards.viewport(), cards.visualItemRect(item).center()

    def song(self, title):
        return self.card(self.window.songs, title)

    def part_button(self, index, which):
        parts = self.window.parts
        row = parts.order.index(index)
        parts.scrollToItem(parts.item(row))
        zones = dict(zip(("melody", "mute", "solo"), parts.zones(parts.card_box(row)), strict=True))
        return parts.viewport(), zones[which].center().toPoint()

    def bar(self, lane, number, along=0.5):
        """Bars count from 1, as on the ruler of a song with no lead-in."""
        start, end = self.view.bar_x(number - 1), self.view.bar_x(number)
        return lane, QPoint(round(start + along * (end - start)), lane.height() - 9)

    def spot(self, tick, pitch):
        return self.editor.roll, QPoint(round(self.view.x(tick)), self.view.y(pitch) + self.view.row // 2)

    def note(self, note):
        return self.spot(note.onset + note.duration / 2, note.pitch)

    # The mouse

    def click(self, place, keys=NO_KEYS):
        widget, point = place if isinstance(place, tuple) else (place, place.rect().center())
        QTest.mouseClick(widget, LEFT, keys, point)

    def double_click(self, place):
        self.click(place)
        QTest.mouseDClick(place[0], LEFT, NO_KEYS, place[1])
        QTest.mouseRelease(place[0], LEFT, NO_KEYS, place[1])

    def hold(self, start, end, keys=NO_KEYS):
        widget, point = start
        QTest.mousePress(widget, LEFT, keys, point)
        for step in (0.5, 1):
            QTest.mouseMove(widget, point + (end[1] - point) * step)

    def drag(self, start, end, keys=NO_KEYS):
        self.hold(start, end, keys)
        QTest.mouseRelease(start[0], LEFT, NO_KEYS, end[1])

    def carry(self, start, end, while_over=lambda: None):
        """Drag and drop. Qt's offscreen platform ends every drag at once, so this delivers what it would have."""

        def deliver(drag, *_):
            self._drop(drag.mimeData(), end, while_over)

        with mock.patch.object(QDrag, "exec", deliver):
            self.drag(start, (start[0], start[1] + QPoint(40, 60)))

    def drop_files(self, *paths):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
        self._drop(mime, (self.window, self.window.rect().center()), lambda: None)
        self.wait_until(lambda: not (self.window.files.busy or self.window.files.reading))

    def _drop(self, mime, place, while_over):
        """Through the window system's own route, which finds the widget under the pointer."""
        point, copy = place[0].mapTo(self.window, place[1]), Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDragMoveEvent):
            QApplication.sendEvent(self.window.windowHandle(), kind(QPointF(point), copy, mime, LEFT, NO_KEYS))
        while_over()
        QApplication.sendEvent(self.window.windowHandle(), QDropEvent(QPointF(point), copy, mime, LEFT, NO_KEYS))

    def select_bars(self, first, last):
        self.drag(self.bar(self.editor.ruler, first, 0.2), self.bar(self.editor.ruler, last, 0.8))

    def right_click(self, place, *texts):
        widget, point = place
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
        self.pick(*texts)

    def menu(self, title, *texts):
        bar = self.window.menuBar()
        (action,) = (action for action in bar.actions() if action.iconText() == title)
        self.click((bar, bar.actionGeometry(action).center()))
        self.pick(*texts)

    def pick(self, *texts):
        """Click through the open menu and its submenus."""
        for text in texts:
            self.wait_until(QApplication.activePopupWidget)
            menu = QApplication.activePopupWidget()
            action = next(action for action in menu.actions() if action.text().startswith(text))
            assert action.isEnabled(), text
            menu.setActiveAction(action)
            if not action.menu():
                self.click((menu, menu.actionGeometry(action).center()))
        self.refocus()

    def choose(self, combo, text):
        self.click(combo)
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        self.refocus()

    # The keyboard

    def refocus(self):
        """No window manager hands the keyboard back after a dialog."""

        def activated():
            self.window.activateWindow()
            QApplication.processEvents()
            return QApplication.activeModalWidget() or self.window.isActiveWindow()

        self.wait_until(activated)

    def press(self, *shortcuts):
        for shortcut in shortcuts:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(shortcut))

    def type(self, text, field=None):
        """Over what the field, or else the dialog or field that has just opened, holds; then Enter."""
        if field:
            self.click(field)
        dialog = QApplication.activeModalWidget()
        field = field or (dialog.findChild(QLineEdit) if dialog else QApplication.focusWidget())
        field.selectAll()
        QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.refocus()

    def answering(self, *answers):
        """Get ready for the dialogs that the next action waits on: a path for a file dialog, or a button's text."""
        waiting, answered, timer = list(answers), [], QTimer(self.window, interval=10)

        def answer():
            if (dialog := QApplication.activeModalWidget()) and dialog not in answered:
                answered.append(dialog)
                reply = waiting.pop(0)
                if not waiting:
                    timer.stop()
                if isinstance(dialog, QFileDialog):
                    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
                    QTimer.singleShot(0, dialog.accept)  # it may open another dialog, for this timer to answer
                else:
                    self.click({each.text().replace("&", ""): each for each in dialog.buttons()}[reply])

        timer.timeout.connect(answer)
        timer.start()

    def save_as(self, path):
        self.answering(path)
        self.press("Ctrl+Shift+S")
        self.refocus()

    def quit(self, *answers):
        """Whether the window closed."""
        if answers:
            self.answering(*answers)
        self.window.close()
        QApplication.processEvents()
        self.wait_until(lambda: not self.window.files.busy)
        return not self.window.isVisible()

    def export(self, path):
        self.answering(path)
        self.press("Ctrl+E")
        self.refocus()
