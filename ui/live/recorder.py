"""Keeps what the composer plays, on this side of the line, so that nothing is lost if a device or the sound goes."""

from collections import deque
from datetime import datetime
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from melograft.engine.files.midi_parts import NOTE_ON
from melograft.engine.live.capture import capture, reread
from melograft.engine.live.clip import Clip
from melograft.engine.live.messages import Message
from melograft.engine.live.recording import Recording, blank_song
from melograft.engine.live.reports import Played
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Song
from melograft.ui.live.background import Background

if TYPE_CHECKING:
    from melograft.ui.live.player import Player

_REMEMBERED_MESSAGES = 50_000
_DRAWING_SECONDS = 0.05


class Recorder(QObject):
    active_changed = Signal(bool)
    key_pressed = Signal()

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.program = 0
        self.raw_take: Song | None = None
        self._player = player
        self._background = Background(self, player.problem.emit)
        self._memory: deque[tuple[float, Message]] = deque(maxlen=_REMEMBERED_MESSAGES)
        self._recording: Recording | None = None
        self._travelled = self._drawn_at = 0.0

    @property
    def active(self) -> bool:
        return self._recording is not None

    @property
    def backing(self) -> Song | None:
        return self._recording.backing if self._recording else None

    def begin(self, song: Song | None, loop: tuple[float, float] | None, ticks_per_quarter: int) -> Song:
        """Returns the backing, which is blank if there is no song to play along with."""
        wishes = self._player.preferences
        backing = song or blank_song(wishes.clip_bpm, wishes.clip_metre, ticks_per_quarter)
        self._recording = Recording(backing, loop, self.program)
        self.active_changed.emit(True)
        return backing

    def hear(self, played: Played) -> None:
        self._memory.append((played.seconds, played.message))
        if self._recording and played.quarters is not None:
            self._recording.messages.append((played.quarters, played.message))
        if played.message.kind == NOTE_ON and played.message.second:
            self.key_pressed.emit()

    def reach(self, travelled: float) -> None:
        self._travelled = travelled
        if self._recording and perf_counter() > self._drawn_at + _DRAWING_SECONDS:
            self._drawn_at = perf_counter()
            self._player.recording.emit(self._recording.part(travelled).notes)

    def end(self, travelled: float | None) -> None:
        recording, self._recording = self._recording, None
        if not recording:
            return
        self.active_changed.emit(False)
        self._player.recording.emit(Notes())
        title = _title(f"{recording.backing.title} overdub" if recording.backing.parts else "Recording")
        if clip := recording.clip(title, self._travelled if travelled is None else travelled):
            self._player.recorded.emit(clip)
        else:
            self._player.problem.emit("Nothing was recorded: no key was played.")

    def capture(self) -> None:
        messages, now = list(self._memory), perf_counter()
        self._background.run(
            lambda: capture(messages, now, _title("Capture"), self.program), self._player.recorded.emit
        )

    def read_again(self, tempo_ratio: float) -> None:
        """Write the raw take down afresh, as if played at that many times the tempo that the song now has."""
        raw, song = self.raw_take, self._player.song
        if raw and song:
            self._background.run(
                lambda: reread(raw, song.bpm * tempo_ratio, song.metre), self._player.clip_corrected.emit
            )

    def set_quantised(self, quantised: bool) -> None:
        if raw := self.raw_take:
            self._player.clip_corrected.emit(Clip.quantised(raw) if quantised else Clip(raw, raw))


def _title(kind: str) -> str:
    return f"{kind} {datetime.now():%H.%M.%S}"
