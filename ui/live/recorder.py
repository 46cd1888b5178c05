"""Keeps what the composer plays, on this side of the line, so that nothing is lost if a device or the sound goes."""

from collections import deque
from datetime import datetime
from time import perf_counter

from PySide6.QtCore import QObject, Signal

from melograft.engine.files.midi_events import NOTE_ON
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.capture import capture, reread
from melograft.engine.live.recording.clip import Clip
from melograft.engine.live.recording.with_click import Recording
from melograft.engine.live.reports import Played
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre
from melograft.ui.live.background import Background

_REMEMBERED_MESSAGES = 50_000
_DRAWING_SECONDS = 0.05


class Recorder(QObject):
    active_changed = Signal(bool)
    key_pressed = Signal()
    notes_changed = Signal(object)  # the Notes recorded so far
    recorded = Signal(object)  # a new Clip
    rewritten = Signal(object)  # a Clip that replaces the one that `raw` belongs to
    problem = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.program = 0
        self.raw: Song | None = None  # the song that is shown, as it was played
        self._background = Background(self, self.problem.emit)
        self._memory: deque[tuple[float, Message]] = deque(maxlen=_REMEMBERED_MESSAGES)
        self._recording: Recording | None = None
        self._travelled = self._drawn_at = 0.0

    @property
    def active(self) -> bool:
        return self._recording is not None

    @property
    def backing(self) -> Song | None:
        return self._recording.backing if self._recording else None

    def begin(self, backing: Song, loop: tuple[float, float] | None) -> None:
        self._recording = Recording(backing, loop, self.program)
        self.active_changed.emit(True)

    def receive(self, played: Played) -> None:
        self._memory.append((played.seconds, played.message))
        if self._recording and played.quarters is not None:
            self._recording.messages.append((played.quarters, played.message))
        if played.message.kind == NOTE_ON and played.message.second:
            self.key_pressed.emit()

    def reach(self, travelled: float) -> None:
        self._travelled = travelled
        if self._recording and perf_counter() > self._drawn_at + _DRAWING_SECONDS:
            self._drawn_at = perf_counter()
            self.notes_changed.emit(self._recording.part(travelled).notes)

    def end(self, travelled: float | None) -> None:
        recording, self._recording = self._recording, None
        if not recording:
            return
        self.active_changed.emit(False)
        self.notes_changed.emit(Notes())
        title = _title(f"{recording.backing.title} overdub" if recording.backing.parts else "Recording")
        if clip := recording.clip(title, self._travelled if travelled is None else travelled):
            self.recorded.emit(clip)
        else:
            self.problem.emit("Nothing was recorded: no key was played.")

    def capture(self) -> None:
        messages, now = list(self._memory), perf_counter()
        self._background.run(lambda: capture(messages, now, _title("Capture"), self.program), self.recorded.emit)

    def read_again(self, bpm: float, metre: Metre) -> None:
        """Write the raw song down afresh, as if played at that tempo."""
        if raw := self.raw:
            self._background.run(lambda: reread(raw, bpm, metre), self.rewritten.emit)

    def set_quantised(self, quantised: bool) -> None:
        if raw := self.raw:
            self.rewritten.emit(Clip.quantised(raw) if quantised else Clip(raw, raw))


def _title(kind: str) -> str:
    return f"{kind} {datetime.now():%H.%M.%S}"
