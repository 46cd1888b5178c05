"""The computer's keyboard as a piano: the home row is the white keys, and the row above it the black ones.

Keys go by their place, whatever the layout prints on them. Here each is called by its letter on a US keyboard.
"""

import sys

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit

from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.midi_messages import Message
from melograft.ui.live.player import Player

_SEMITONES = {letter: semitone for semitone, letter in enumerate("AWSEDFTGYHUJKOLP;")}
_OCTAVES, _VELOCITIES = {"Z": -1, "X": 1}, {"C": -20, "V": 20}
_ROWS = {0x10: "QWERTYUIOP", 0x1E: "ASDFGHJKL;", 0x2C: "ZXCV"}  # by the PC scan code of each one's first key
_SCAN_CODES = {letter: first + index for first, row in _ROWS.items() for index, letter in enumerate(row)}
# macOS tells no scan code, but its virtual keys are places too.
_MAC_KEYS = dict(zip("ASDFHGZXCVWEYT", (*range(10), 13, 14, 16, 17), strict=True))
_MAC_KEYS |= {"O": 31, "U": 32, "P": 35, "L": 37, "J": 38, "K": 40, ";": 41}
_X_OFFSET = 8  # X11 and Wayland add it to the scan code
_BOUNCE_MS = 25  # on a busy X server a held key's repeats can pass for a release and a new press


def is_typing() -> bool:
    return isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit | QAbstractSpinBox)


def native_code(letter: str) -> int:
    if sys.platform == "darwin":
        return _MAC_KEYS[letter]
    return _SCAN_CODES[letter] + (0 if sys.platform == "win32" else _X_OFFSET)


def _letter(event: QKeyEvent) -> str | None:
    code = event.nativeVirtualKey() if sys.platform == "darwin" else event.nativeScanCode()
    return next((letter for letter in _SEMITONES | _OCTAVES | _VELOCITIES if native_code(letter) == code), None)


class TypingKeys(QObject):
    """While it is on, its keys outrank the window's shortcuts, except in a text box."""

    changed = Signal()

    def __init__(self, player: Player, parent: QObject) -> None:
        super().__init__(parent)
        self.octave, self.velocity = 4, 100
        self._player = player
        self._down: dict[str, int] = {}  # the pitch of each key, which a change of octave must not alter
        self._rising: set[str] = set()
        self._settle = QTimer(self, singleShot=True, interval=_BOUNCE_MS)
        self._settle.timeout.connect(lambda: self._let_go(self._rising))

    def set_on(self, on: bool) -> None:
        app = QApplication.instance()
        assert app
        (app.installEventFilter if on else app.removeEventFilter)(self)
        self._let_go(set(self._down))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.WindowDeactivate:  # the releases will go elsewhere
            self._let_go(set(self._down))
        if not isinstance(event, QKeyEvent) or not (key := _letter(event)):
            return False
        if kind == QEvent.Type.KeyRelease:
            if key in self._down and not event.isAutoRepeat():
                self._rising.add(key)
                self._settle.start()
            return False
        if is_typing() or event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier:
            return False
        if kind == QEvent.Type.KeyPress:
            self._rising.discard(key)
            if not event.isAutoRepeat():
                self._press(key)
        event.accept()
        return True

    def _press(self, key: str) -> None:
        if key not in _SEMITONES:
            self.octave = min(max(self.octave + _OCTAVES.get(key, 0), 1), 7)
            self.velocity = min(max(self.velocity + _VELOCITIES.get(key, 0), 20), 120)
            self.changed.emit()
        elif key not in self._down:
            self._down[key] = 12 * (self.octave + 1) + _SEMITONES[key]
            self._player.press(Message(0, NOTE_ON, self._down[key], self.velocity))

    def _let_go(self, keys: set[str]) -> None:
        for key in keys:
            self._player.press(Message(0, NOTE_OFF, self._down.pop(key)))
        self._rising.clear()
