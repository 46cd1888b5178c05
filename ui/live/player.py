"""The transport as the window sees it. It owns the sound process, and starts another if that one dies."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from melograft.engine.editing.sketches import awaits_tune
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.preferences import read_preferences, write_preferences
from melograft.engine.live.process import SoundProcess
from melograft.engine.live.recording.with_click import blank_song
from melograft.engine.live.reports import Devices, Played, Playhead, Problem, RecordingEnded, Report
from melograft.engine.live.sound_engine import SoundEngine
from melograft.engine.music.mix import Mix
from melograft.engine.music.song import Song
from melograft.ui.live.recorder import Recorder

_MOST_RESTARTS = 3
_SILENCE = Song("", ())


class Player(QObject):
    """Positions and spans are ticks of the loaded song."""

    moved = Signal(int)
    playing_changed = Signal(bool)
    looping_changed = Signal(bool)
    changed = Signal()  # the song, the devices or the preferences
    problem = Signal(str)
    _reported = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.song: Song | None = None
        self.playing = self.looping = False
        self.preferences, self.devices = read_preferences(), Devices()
        self.recorder = Recorder(self)
        self.recorder.problem.connect(self.problem)
        self._mix = Mix()
        self._quarters = self._set_off_quarters = 0.0
        self._loop: tuple[float, float] | None = None
        self._speed, self._click = 1.0, False
        self._requests_before_jump = self._crashes = 0
        self._reported.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._process = SoundProcess(self.preferences, self._reported.emit)
        self._closed = False
        QTimer.singleShot(0, self, self._process.start)  # once the window is up, which it would otherwise slow

    @property
    def position(self) -> int:
        return max(0, round(self._quarters * self._resolution))

    def load(self, song: Song | None) -> None:
        """Playback goes on from the same beat."""
        if song is not self.song:
            self.song = song
            self._update_sound()
            if song is None and not self.recorder.active:
                self.pause()
            self.changed.emit()

    def set_mix(self, mix: Mix) -> None:
        if mix != self._mix:
            self._mix = mix
            self._update_sound()

    def set_loop(self, span: tuple[int, int] | None) -> None:
        """What loops while `looping` is on. With no span it is the whole song."""
        self._loop = span and (span[0] / self._resolution, span[1] / self._resolution)
        self._update_loop()

    def set_looping(self, looping: bool) -> None:
        if looping != self.looping:
            self.looping = looping
            self._update_loop()
            self.looping_changed.emit(looping)

    def set_speed(self, speed: float) -> None:
        """For listening only: the song keeps its tempo."""
        self._speed = speed
        self._process.ask(SoundEngine.set_speed, speed)

    def set_click(self, click: bool) -> None:
        self._click = click
        self._process.ask(SoundEngine.set_click, math.inf if click else -math.inf)

    def set_keys_program(self, program: int) -> None:
        self.recorder.program = program
        self._process.ask(SoundEngine.set_keys_program, program)

    def prefer(self, **changes: Any) -> None:
        self.preferences = replace(self.preferences, **changes)
        write_preferences(self.preferences)
        self._process.ask(SoundEngine.configure, self.preferences)
        self.changed.emit()

    def play(self, tick: int | None = None) -> None:
        if self.recorder.active:
            return self.pause()
        if not self.song or self.playing and tick is None:
            return
        quarters = self._quarters if tick is None else tick / self._resolution
        start, end = self._loop_quarters or (0, self.song.bar_lines[-1] / self._resolution)
        self._set_off_quarters = quarters if 0 <= quarters < end else start
        self._start_if_closed()
        self._process.ask(SoundEngine.play, self._set_off_quarters)
        self._jump(self._set_off_quarters, playing=True)

    def pause(self) -> None:
        self._process.ask(SoundEngine.stop)
        self._jump(max(self._quarters, 0), playing=False)

    def stop(self) -> None:
        """Back to where playback set off, and the second time to the start."""
        if self._quarters == self._set_off_quarters and not self.playing:
            self._set_off_quarters = 0
        self._process.ask(SoundEngine.stop)
        self._jump(self._set_off_quarters, playing=False)

    def seek(self, tick: int) -> None:
        if self.playing:
            self.play(tick)
        else:
            self._set_off_quarters = tick / self._resolution
            self._jump(self._set_off_quarters, playing=False)

    @property
    def recorded_over(self) -> Song | None:
        """The song that plays during a recording, or None for a new clip."""
        return self.song if self.song and (self.preferences.overdub or awaits_tune(self.song)) else None

    def record(self) -> None:
        """From the start of the playhead's bar, or of the loop. Any stop or jump ends the recording."""
        if self.recorder.active:
            return
        self._start_if_closed()
        preferences, song = self.preferences, self.recorded_over
        loop = self._loop_quarters if song else None
        backing = song or blank_song(preferences.clip_bpm, preferences.clip_metre, self._resolution)
        self.recorder.begin(backing, loop)
        start = loop[0] if loop else int(backing.bar_lines[backing.bar_at(self.position)]) / self._resolution
        metre = backing.timeline.metre_at(round(start * self._resolution))
        count_in = metre.bar_ticks(24) / 24 * preferences.count_in
        self._set_off_quarters = start
        self._process.ask(SoundEngine.stop)
        self._process.load(self._mix.applied(backing))
        self._process.ask(SoundEngine.set_loop, loop)
        self._process.ask(SoundEngine.set_click, math.inf if preferences.recording_click else start)
        self._process.ask(SoundEngine.record, start - count_in)
        self._jump(start, playing=True)

    def audition(self, pitch: int, velocity: int = 90, program: int = 0, drums: bool = False) -> None:
        self._process.ask(SoundEngine.audition, int(pitch), int(velocity), int(program), drums)

    def press(self, message: Message) -> None:
        """As if it came from a MIDI keyboard."""
        self._process.ask(SoundEngine.press, message)

    def panic(self) -> None:
        self.pause()
        self._process.ask(SoundEngine.panic)

    def look_for_sound(self) -> None:
        self._start_if_closed()
        self._process.ask(SoundEngine.connect)

    def close(self) -> None:
        self._closed = True
        self._process.close()

    @property
    def _resolution(self) -> int:
        return (self.song or _SILENCE).ticks_per_quarter

    @property
    def _loop_quarters(self) -> tuple[float, float] | None:
        if not self.looping or not self.song:
            return None
        end = int(self.song.bar_lines[-1]) / self._resolution
        return self._loop if self._loop and self._loop[0] < min(self._loop[1], end) else (0, end)

    def _update_loop(self) -> None:
        if not self.recorder.active:
            self._process.ask(SoundEngine.set_loop, self._loop_quarters)

    def _update_sound(self) -> None:
        """A recording keeps the backing and the loop that it began with."""
        self._update_loop()
        if not self.recorder.active:
            self._process.load(self._mix.applied(self.song or _SILENCE))

    def _jump(self, quarters: float, *, playing: bool) -> None:
        """Shown at once, and reports from before the jump must not undo it."""
        self._requests_before_jump = self._process.requests_made
        self._show(quarters, playing)

    def _show(self, quarters: float, playing: bool) -> None:
        was_playing, self.playing, self._quarters = self.playing, playing, quarters
        self.moved.emit(self.position)
        if playing != was_playing:
            self.playing_changed.emit(playing)

    def _receive(self, report: Report | None) -> None:
        match report:
            case _ if self._closed:
                pass
            case Playhead(playing, place, requests_done) if requests_done >= self._requests_before_jump:
                self._show(place.quarters if place else self._set_off_quarters, playing)
                if place:
                    self.recorder.reach(place.travelled)
            case Played():
                self.recorder.receive(report)
            case RecordingEnded(travelled):
                self._end_recording(travelled)
            case Devices():
                self.devices = report
                self.changed.emit()
            case Problem(text):
                self.problem.emit(text)
            case None:
                self._recover_from_crash()

    def _end_recording(self, travelled: float | None = None) -> None:
        self.recorder.end(travelled)
        self._update_sound()
        self.set_click(self._click)

    def _recover_from_crash(self) -> None:
        """After a few crashes it is started only when the composer asks for sound, or it might crash for ever."""
        self._process.close()
        self._crashes += 1
        self.devices = Devices()
        self.pause()
        self._end_recording()
        self.changed.emit()
        if self._crashes > _MOST_RESTARTS:
            self.problem.emit("The sound keeps stopping: choose other devices, then Connect again under Devices.")
        else:
            self._start_if_closed()
            self.problem.emit("The sound stopped unexpectedly and was started again. Your work is safe.")

    def _start_if_closed(self) -> None:
        if self._process.closed and not self._closed:
            self._process, self._requests_before_jump = SoundProcess(self.preferences, self._reported.emit), 0
            self._process.start()
            self._update_sound()
            self.set_click(self._click)
            self.set_speed(self._speed)
            self.set_keys_program(self.recorder.program)
