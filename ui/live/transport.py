"""The toolbar: play, record and capture, the tempo, and the devices."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QLabel, QMenu, QToolBar, QToolButton, QWidget

from melograft.engine.files.text import printable
from melograft.engine.live.ports.open_ports import OWN_PORT
from melograft.engine.live.recording.tempo import FASTEST_BPM, SLOWEST_BPM, Taps
from melograft.ui.icons import icon
from melograft.ui.live.menus import fill_devices, fill_recording
from melograft.ui.live.player import Player
from melograft.ui.live.preference_menu import PreferenceMenu
from melograft.ui.live.typing_keys import TypingKeys, is_typing

_RECORD_RED = "#ee5a5a"
_STOP_KEYS = ("Return", "Enter")
_SPEEDS = (0.5, 0.75, 0.9, 1.0, 1.25)
_TAPPING_MS, _FLASH_MS, _NAME_PIXELS = 1500, 120, 90


class TransportBar(QToolBar):
    tempo_chosen = Signal(float)  # for the song itself

    def __init__(self, player: Player, parent: QWidget | None = None) -> None:
        super().__init__("Transport", parent, movable=False, iconSize=QSize(20, 20))
        self.setObjectName("transport")
        self.toggleViewAction().setVisible(False)
        self._player, self._taps = player, Taps()
        self.typing_keys = TypingKeys(player, self)
        self._make_actions()
        self.devices_menu = PreferenceMenu("&Devices", player, fill_devices, self)
        self.recording_menu = PreferenceMenu("Recording and Capture", player, fill_recording, self)
        self.menu_actions = [
            *(self.play, self.stop, self.loop, self.click, None),
            *(self.record, self.capture, self.recording_menu.menuAction(), self.keys, None),
            *(self.tap, self.halve, self.double, None, self.panic),
        ]

        self.addActions([self.play, self.stop, self.loop, self.click])
        self.counter = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.counter.setToolTip("Bar and beat, and time from the start")
        self.counter.setAccessibleName("Position")
        self.counter.setFixedWidth(self.counter.fontMetrics().horizontalAdvance("000.0   00:00") + 4)
        self.addWidget(self.counter)
        self.addSeparator()
        self.addActions([self.record, self.capture])
        self._label(self.capture)
        self._menu_button(self.recording_menu).setIcon(icon("menu-arrow"))
        self.addSeparator()
        self._add_tempo()
        self.addSeparator()
        self.addAction(self.keys)
        self._inputs, self._outputs = self._menu_button(self.devices_menu), self._menu_button(self.devices_menu)
        self.addAction(self.panic)
        self._flash = QTimer(self, singleShot=True, interval=_FLASH_MS)

        for signal in (player.changed, player.playing_changed, player.looping_changed, player.recorder.active_changed):
            signal.connect(self._refresh)
        self._flash.timeout.connect(self._refresh)
        self.typing_keys.changed.connect(self._refresh)
        player.recorder.key_pressed.connect(self._show_key)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._lend_enter)
        self._refresh()

    def _make_actions(self) -> None:
        player = self._player
        self.play = self._action("Play", "play", self._play_or_pause, "Space")
        self.stop = self._action("Stop", "stop", player.stop, *_STOP_KEYS)
        self.loop = self._switch("Loop", "loop", player.set_looping)
        self.click = self._switch("Click", "metronome", player.set_click)
        self.record = self._switch("Record", "record", lambda on: player.record() if on else player.stop(), "R")
        self.record.setIcon(icon("record", _RECORD_RED))
        self.capture = self._action("Capture", "capture", player.recorder.capture, "Shift+R")
        self.capture.setToolTip("Turn what you just played into a clip (Shift+R)")
        self.keys = self._switch("Play the Computer Keyboard", "keyboard", self.typing_keys.set_on, "Ctrl+K")
        self.keys.setToolTip("Play notes on the home row; the row below changes octave and velocity (Ctrl+K)")
        self.tap = self._action("Tap Tempo", "", self._tap, "Ctrl+T")
        self.halve = self._action("Halve Tempo", "", lambda: self.tempo.setValue(self.tempo.value() / 2))
        self.double = self._action("Double Tempo", "", lambda: self.tempo.setValue(self.tempo.value() * 2))
        for action, text in ((self.tap, "Tap"), (self.halve, "÷2"), (self.double, "×2")):
            action.setIconText(text)
        self.panic = self._action("Panic: End All Notes", "panic", player.panic, "Ctrl+.")

    def _action(self, text: str, picture: str, run: Callable[[], object], *keys: str) -> QAction:
        action = QAction(text, self, autoRepeat=False, toolTip=f"{text} ({keys[0]})" if keys else text)
        if picture:
            action.setIcon(icon(picture))
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: run())
        action.triggered.connect(self._refresh)
        return action

    def _switch(self, text: str, picture: str, turn: Callable[[bool], object], *keys: str) -> QAction:
        action: QAction = self._action(text, picture, lambda: turn(action.isChecked()), *keys)
        action.setCheckable(True)
        return action

    def _label(self, action: QAction, shown: bool = True) -> None:
        button, style = self.widgetForAction(action), Qt.ToolButtonStyle
        assert isinstance(button, QToolButton)
        button.setToolButtonStyle(style.ToolButtonTextBesideIcon if shown else style.ToolButtonIconOnly)

    def _menu_button(self, menu: QMenu) -> QToolButton:
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(menu)
        button.setAccessibleName(menu.menuAction().iconText())
        button.setToolTip(button.accessibleName())
        self.addWidget(button)
        return button

    def _add_tempo(self) -> None:
        self.tempo = QDoubleSpinBox(minimum=SLOWEST_BPM, maximum=FASTEST_BPM, decimals=1, suffix=" bpm")
        self.tempo.setKeyboardTracking(False)
        self.tempo.setFixedWidth(self.tempo.fontMetrics().horizontalAdvance("000.0 bpm") + 24)
        self.tempo.setToolTip("The song's tempo, in quarter notes a minute")
        self.tempo.setAccessibleName("Tempo")
        self.tempo.valueChanged.connect(self.tempo_chosen)
        self.tempo.editingFinished.connect(self.tempo.clearFocus)  # or Space would type instead of playing
        self.addWidget(self.tempo)
        self.addActions([self.tap, self.halve, self.double])
        # Tapping shows each new guess, but makes one edit.
        self._tapping = QTimer(self, singleShot=True, interval=_TAPPING_MS)
        self._tapping.timeout.connect(lambda: self.tempo_chosen.emit(self.tempo.value()))
        self.speed = QComboBox()
        for speed in _SPEEDS:
            self.speed.addItem(f"Speed {speed:.0%}", speed)
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.speed.setToolTip("For listening only: exports keep the song's tempo")
        self.speed.setAccessibleName("Listening speed")
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.currentIndexChanged.connect(lambda index: self._player.set_speed(_SPEEDS[index]))
        self.addWidget(self.speed)

    def _lend_enter(self) -> None:
        """Text boxes claim letters from shortcuts by themselves, but not Enter."""
        self.stop.setShortcuts([] if is_typing() else [QKeySequence(key) for key in _STOP_KEYS])

    def _play_or_pause(self) -> None:
        (self._player.pause if self._player.playing else self._player.play)()

    def _tap(self) -> None:
        song = self._player.song
        if song and (beats := self._taps.tap(perf_counter())):
            self._tapping.start()
            self._show_tempo(round(beats * song.metre.beat_ticks(24) / 24))

    def _show_tempo(self, bpm: float) -> None:
        self.tempo.blockSignals(True)
        self.tempo.setValue(bpm)
        self.tempo.blockSignals(False)

    def _show_key(self) -> None:
        self._flash.start()
        self._inputs.setIcon(icon("midi", _RECORD_RED))

    def _refresh(self) -> None:
        player, keys = self._player, self.typing_keys
        self.play.setText("Pause" if player.playing else "Play")
        self.play.setIcon(icon("pause" if player.playing else "play"))
        self.play.setEnabled(bool(player.song) or player.playing)
        self.loop.setChecked(player.looping)
        self.record.setChecked(player.recorder.active)
        self.keys.setIconText(f"C{keys.octave} · {keys.velocity}")
        self._label(self.keys, self.keys.isChecked())
        for control in (self.tempo, self.tap, self.halve, self.double):
            control.setEnabled(bool(player.song) and not player.recorder.active)
        if backing := player.recorder.backing:
            self._show_tempo(backing.bpm)
        elif player.song and not self._tapping.isActive() and not self.tempo.hasFocus():
            self._show_tempo(player.song.bpm)

        devices = player.devices
        keyboards = [name for name in devices.open_inputs if name != OWN_PORT and "Midi Through" not in name]
        sound = "Built-in" if devices.audio_output else "No sound"
        for button, picture, name in (
            (
                self._inputs,
                "midi",
                f"{len(keyboards)} inputs" if keyboards[1:] else "".join(keyboards) or "No keyboard",
            ),
            (self._outputs, "speaker", player.preferences.midi_output if devices.midi_output_open else sound),
        ):
            short = button.fontMetrics().elidedText(printable(name), Qt.TextElideMode.ElideRight, _NAME_PIXELS)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setText(short.replace("&", "&&"))
            button.setIcon(icon(picture))
