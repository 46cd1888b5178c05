"""Everything in the sound process, wired together: keys to the synth, playback to the synth or a MIDI port."""

from collections.abc import Callable
from time import perf_counter

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.follower import Follower
from melograft.engine.live.ports.midi_messages import (
    ALL_NOTES_OFF,
    ALL_SOUND_OFF,
    AUDITION_CHANNEL,
    CLICK_CHANNEL,
    KEYS_CHANNEL,
    SONG_CHANNELS,
    Message,
    controls_at_rest,
)
from melograft.engine.live.ports.open_ports import Ports
from melograft.engine.live.preferences import Preferences
from melograft.engine.live.reports import Devices, Played, Playhead, Problem, RecordingEnded, Report
from melograft.engine.live.sound.playback import Playback
from melograft.engine.live.sound.schedule import Schedule
from melograft.engine.live.sound.speaker import Speaker
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM

LOOKAHEAD_SECONDS = 0.15  # how long Python may be held up with no gap, and how soon an edit sounds
_LEAD_SECONDS = 0.04  # time to queue the first notes
_PLAYHEAD_SECONDS, _SCAN_SECONDS, _AUDITION_SECONDS = 1 / 60, 0.5, 0.35


class SoundEngine:
    def __init__(self, report: Callable[[Report], None], preferences: Preferences) -> None:
        self.requests_done = 0
        self._report, self._preferences = report, preferences
        self._speaker, self._ports, self._follower = Speaker(), Ports(), Follower()
        self._playback = Playback(self._route)
        self._speed, self._keys_program = 1.0, 0
        self._recording = self._following = False
        self._auditions: dict[Message, float] = {}  # when to send each note-off
        self._devices: Devices | None = None
        self._next_playhead = self._next_scan = 0.0
        self.connect()

    @property
    def busy(self) -> bool:
        """Whether a millisecond matters just now."""
        return self._playback.running or self._preferences.follow_clock or self._ports.listening

    def update(self) -> None:
        for system_seconds, port, message in self._ports.read():
            if not message.is_clock:
                self._play_key(system_seconds, message)
            elif self._preferences.follow_clock:
                self._follow(self._speaker.time_of(system_seconds), port, message)
        if not self._speaker.keep_time():
            self._ports.close()  # they may have had the same server
            self._report_problem(self._open_speaker())
            self._resume()
        now = self._speaker.now()
        if self._ports.output:
            self._ports.output.flush(now)
        for note_off in [note_off for note_off, time in self._auditions.items() if time <= now]:
            del self._auditions[note_off]
            self._speaker.send(note_off)
        if self._playback.running and now >= self._next_playhead:
            self._next_playhead = now + _PLAYHEAD_SECONDS
            self._advance(now)
        if now >= self._next_scan:
            self._scan()

    def close(self) -> None:
        self._ports.close()
        self._speaker.close()

    # The window's requests

    def configure(self, preferences: Preferences) -> None:
        old, self._preferences = self._preferences, preferences
        if (old.audio_output, old.soundfont) != (preferences.audio_output, preferences.soundfont):
            self._report_problem(self._reopen_speaker())
        elif (old.synth_too, old.send_clock) != (preferences.synth_too, preferences.send_clock):
            self._resume()
        self._scan()

    def connect(self) -> None:
        """Look for sound and ports, and say what is missing."""
        self._report_problem(" ".join(filter(None, [self._reopen_speaker(), self._scan()])))

    def load(self, schedule: Schedule) -> None:
        self._playback.load(schedule)

    def set_loop(self, quarters: tuple[float, float] | None) -> None:
        self._playback.loop = quarters

    def set_speed(self, speed: float) -> None:
        self._speed = speed
        self._playback.set_speed(speed)

    def set_click(self, until_quarters: float) -> None:
        self._playback.clicks_until = until_quarters

    def play(self, quarters: float) -> None:
        self._cancel()
        self._playback.start(quarters, self._speaker.now() + _LEAD_SECONDS)
        self._playback.advance(self._speaker.now() + LOOKAHEAD_SECONDS)

    def record(self, quarters: float) -> None:
        self._recording = self._playback.endless = True
        self.play(quarters)

    def stop(self) -> None:
        self._cancel()
        if self._recording:
            self._recording = self._playback.endless = False
            self._report(RecordingEnded(self._playback.place_at(self._speaker.now()).travelled))
        self._playback.stop()
        if self._following:
            self._following = False
            self._playback.set_speed(self._speed)

    def panic(self) -> None:
        self.stop()
        for channel in (KEYS_CHANNEL, AUDITION_CHANNEL):
            for message in (*controls_at_rest(channel), Message(channel, CONTROLLER, ALL_NOTES_OFF)):
                self._speaker.send(message)
        self._speaker.silence()
        if self._ports.output:
            self._ports.output.panic()

    def audition(self, pitch: int, velocity: int, program: int, drums: bool) -> None:
        channel = CLICK_CHANNEL if drums else AUDITION_CHANNEL
        if not drums:
            self._speaker.send(Message(channel, PROGRAM, program))
        self._speaker.send(Message(channel, NOTE_ON, pitch, velocity))
        self._auditions[Message(channel, NOTE_OFF, pitch)] = self._speaker.now() + _AUDITION_SECONDS

    def set_keys_program(self, program: int) -> None:
        self._keys_program = program
        self._speaker.send(Message(KEYS_CHANNEL, PROGRAM, program))

    def press(self, message: Message) -> None:
        """A key of the computer's own keyboard."""
        self._play_key(perf_counter(), message)

    def _play_key(self, system_seconds: float, message: Message) -> None:
        picks_sound = message.kind == PROGRAM or message.kind == CONTROLLER and message.first in (BANK, BANK_FINE)
        if picks_sound or message.kind == CONTROLLER and message.first >= ALL_SOUND_OFF:
            return
        self._speaker.send(message._replace(channel=KEYS_CHANNEL))
        latency = self._speaker.latency_seconds + self._preferences.latency_ms / 1000
        meant_for = self._speaker.time_of(system_seconds) - latency
        quarters = self._playback.place_at(meant_for).travelled if self._recording else None
        self._report(Played(system_seconds, quarters, message))

    def _follow(self, time: float, port: str, message: Message) -> None:
        if (quarters := self._follower.receive(time, port, message)) is not None and not self._recording:
            self._cancel()
            self._following = True
            self._playback.start(quarters, time)
            self._playback.advance(time + LOOKAHEAD_SECONDS)

    def _advance(self, now: float) -> None:
        playback = self._playback
        place = playback.place_at(now)
        ended = playback.end_time is not None and now >= playback.end_time
        if ended or self._following and self._follower.has_stopped(now):
            self.stop()
        elif self._following and self._follower.knows_tempo:
            playback.steer(self._follower.quarters_at)
        playback.advance(now + LOOKAHEAD_SECONDS)
        self._report(Playhead(playback.running, None if ended else place, self.requests_done))

    def _route(self, time: float, message: Message) -> None:
        output = self._ports.output
        if output and (self._preferences.send_clock if message.is_clock else message.channel < SONG_CHANNELS):
            output.send(message, time)
        if not message.is_clock and (not output or self._preferences.synth_too or message.channel >= SONG_CHANNELS):
            self._speaker.send(message, time)

    def _cancel(self) -> None:
        self._speaker.cancel()
        if self._ports.output:
            self._ports.output.cancel()

    def _resume(self) -> None:
        """Go on from the playhead, so that a listener who has just joined learns each part's state."""
        if self._playback.running:
            self._cancel()
            self._playback.restart(self._speaker.now())

    def _reopen_speaker(self) -> str:
        self._cancel()
        problem = self._open_speaker()
        self._resume()
        return problem

    def _open_speaker(self) -> str:
        wanted = self._preferences.audio_output
        try:
            self._speaker.open(wanted, self._preferences.soundfont_path)
        except DeviceUnavailable as error:
            return str(error)
        self.set_keys_program(self._keys_program)
        fell_back = wanted and self._speaker.output != wanted
        return f"The audio output {wanted} does not work, so {self._speaker.output} is used." if fell_back else ""

    def _scan(self) -> str:
        ports, output, problem = self._ports, self._ports.output, ""
        self._next_scan = self._speaker.now() + _SCAN_SECONDS
        try:
            ports.scan(self._preferences.ignored_inputs, self._preferences.midi_output)
        except DeviceUnavailable as error:
            self._next_scan, problem = self._next_scan + 10 * _SCAN_SECONDS, str(error)
        if ports.output is not output:
            self._resume()
        devices = Devices(
            self._speaker.output,
            tuple(self._speaker.outputs),
            tuple(name for name in ports.input_names if name in ports.inputs),
            tuple(ports.input_names),
            ports.output is not None,
            tuple(ports.output_names),
        )
        if devices != self._devices:
            self._devices = devices
            self._report(devices)
        return problem

    def _report_problem(self, text: str) -> None:
        if text:
            self._report(Problem(text))
