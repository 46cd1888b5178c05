"""Turns a song's schedule into timed messages, a little ahead of the clock.

It is handed the time, so live sound, offline rendering and tests all drive it alike. Everything before the cursor has
been sent; a change of schedule, loop or speed takes effect at the cursor, and so never leaves a gap. A note's end is
sent only when the cursor reaches it, so that an edit can still shorten or lengthen a note that is sounding.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from typing import NamedTuple

from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.midi_messages import (
    CLICK_CHANNEL,
    CONTINUE,
    PULSE,
    PULSES_PER_QUARTER,
    SONG_POSITION,
    START,
    STOP,
    Message,
    pedals_up,
)
from melograft.engine.live.sound.schedule import Schedule, Setting
from melograft.engine.music.song import Song
from melograft.engine.music.time import Timeline

DOWNBEAT_CLICK, BEAT_CLICK = Message(CLICK_CHANNEL, NOTE_ON, 76, 127), Message(CLICK_CHANNEL, NOTE_ON, 77, 90)


class Place(NamedTuple):
    """In quarter notes, which outlast a change to a song of another resolution."""

    quarters: float
    travelled: float  # the same, had no loop ever gone back


class _Stretch(NamedTuple):
    """A stretch that is played with no jump and no change of schedule or speed."""

    time: float
    tick: int
    looped_quarters: float
    timeline: Timeline
    speed: float

    def time_of(self, tick: float) -> float:
        first, second = self.timeline.seconds_at([self.tick, tick]).tolist()
        return float(self.time + (second - first) / self.speed)

    def tick_of(self, time: float) -> int:
        return int(self.timeline.tick_at(self.timeline.seconds_at(self.tick) + (time - self.time) * self.speed))


class Playback:
    def __init__(self, send: Callable[[float, Message], None]) -> None:
        self._send = send
        self.schedule = Schedule.of(Song("", ()))
        self.loop: tuple[float, float] | None = None  # in quarters
        self.endless = False  # goes on past the last bar, for recording
        self.clicks_until = -math.inf  # in travelled quarters
        self.end_time: float | None = None  # when the last bar ends, once the cursor is there
        self._speed = 1.0
        self._stretches: deque[_Stretch] = deque(maxlen=64)
        self._cursor = self._next_pulse = 0
        self._sounding: dict[tuple[int, int], int] = {}  # the end of each note, by channel and pitch
        self._touched: defaultdict[int, set[Setting]] = defaultdict(set)

    @property
    def running(self) -> bool:
        return bool(self._stretches)

    def start(self, quarters: float, time: float, looped_quarters: float = 0) -> None:
        """`quarters` may be negative, for a count-in. Whatever was sent before must have been cancelled."""
        self.stop()
        self._cursor = self._ticks(quarters)
        self._stretches.append(_Stretch(time, self._cursor, looped_quarters, self.schedule.timeline, self._speed))
        self._restore(time)
        self._join_held_notes(time, chase=self._cursor != self._span()[0])
        self._start_clock(time)

    def restart(self, time: float) -> None:
        """Start afresh from the playhead, or from the cursor if the playhead has overtaken it."""
        quarters, travelled = self.place_at(min(time, self._stretches[-1].time_of(self._cursor)))
        self.start(quarters, time, travelled - quarters)

    def stop(self) -> None:
        self._stretches.clear()
        self._sounding.clear()
        self.end_time = None

    def load(self, schedule: Schedule) -> None:
        old, self.schedule = self.schedule, schedule
        for channel in schedule.controls:
            self._touched[channel] |= schedule.settings(channel)
        if not self.running or self.end_time is not None:
            return
        time = self._stretches[-1].time_of(self._cursor)
        self._cursor = self._ticks(self._cursor / old.timeline.ticks_per_quarter)
        self._begin_stretch(time)
        held = {(channel, pitch): end for _, channel, _, pitch, _, end in schedule.held_at(self._cursor)}
        self._sounding = {key: held.get(key, self._cursor) for key in self._sounding}
        self._release_until(self._cursor)
        for channel in old.controls.keys() - schedule.controls.keys():
            self._send_all(time, pedals_up(channel))
        self._restore(time)
        self._join_held_notes(time, chase=True)

    def set_speed(self, speed: float) -> None:
        self._speed = speed
        if self.running:
            self._begin_stretch(self._stretches[-1].time_of(self._cursor))

    def advance(self, until: float) -> None:
        """Send all that falls before the time `until`."""
        while self.running and self.end_time is None and self._stretches[-1].time_of(self._cursor) < until:
            start, end = self._span()
            if self._cursor < end:
                self._play_to(int(min(end, max(self._stretches[-1].tick_of(until), self._cursor + 1))))
            if self._cursor >= end:
                self._turn_back(start)

    def place_at(self, time: float) -> Place:
        stretch = next((stretch for stretch in reversed(self._stretches) if stretch.time <= time), self._stretches[0])
        quarters = stretch.tick_of(max(time, stretch.time)) / stretch.timeline.ticks_per_quarter
        return Place(quarters, quarters + stretch.looped_quarters)

    def steer(self, travelled_at: Callable[[float], float]) -> None:
        """Choose the speed that falls in with an outside clock within half a second."""
        stretch = self._stretches[-1]
        travelled = self._cursor / stretch.timeline.ticks_per_quarter + stretch.looped_quarters
        bpm = (travelled_at(stretch.time_of(self._cursor) + 0.5) - travelled) * 120
        self.set_speed(max(bpm, 10) / stretch.timeline.bpm_at(self._cursor))

    def _ticks(self, quarters: float) -> int:
        return round(quarters * self.schedule.timeline.ticks_per_quarter)

    def _span(self) -> tuple[int, float]:
        if self.loop:
            start, end = map(self._ticks, self.loop)
            return start, max(end, start + self.schedule.timeline.early_ticks)
        return 0, math.inf if self.endless else self.schedule.end

    def _begin_stretch(self, time: float, looped_quarters: float = 0) -> None:
        looped_quarters += self._stretches[-1].looped_quarters
        self._stretches.append(_Stretch(time, self._cursor, looped_quarters, self.schedule.timeline, self._speed))

    def _turn_back(self, start: int) -> None:
        time = self._stretches[-1].time_of(self._cursor)
        self._sounding = dict.fromkeys(self._sounding, self._cursor)
        self._release_until(self._cursor)
        for channel, touched in self._touched.items():
            self._send_all(time, [up for up in pedals_up(channel) if (up.kind, up.first) in touched])
        self._send(time, Message(0, STOP))
        if not self.loop:
            self.end_time = time
            return
        looped_ticks, self._cursor = self._cursor - start, start
        self._begin_stretch(time, looped_ticks / self.schedule.timeline.ticks_per_quarter)
        self._restore(time)
        self._join_held_notes(time, chase=False)
        self._start_clock(time)

    def _play_to(self, reach: int) -> None:
        stretch, (_, end) = self._stretches[-1], self._span()
        last_onset = end - self.schedule.timeline.early_ticks if end < self.schedule.end else end
        now, time = None, 0.0
        for tick, channel, kind, first, second, note_end in self.schedule.between(self._cursor, reach):
            if tick != now:
                self._release_until(tick)
                now, time = tick, stretch.time_of(tick)
            if kind != NOTE_ON:
                self._send(time, Message(channel, kind, first, second))
            elif tick < last_onset:
                self._strike(time, Message(channel, kind, first, second), note_end)
        self._release_until(reach)
        self._click(reach)
        while (tick := self._ticks(self._next_pulse / PULSES_PER_QUARTER)) < reach:
            self._send(stretch.time_of(tick), Message(0, PULSE))
            self._next_pulse += 1
        self._cursor = reach

    def _strike(self, time: float, note: Message, end: int) -> None:
        key = note.channel, note.first
        if key in self._sounding:
            self._send(time, Message(note.channel, NOTE_OFF, note.first))
        self._sounding[key] = max(end, self._sounding.get(key, 0))
        self._send(time, note)

    def _release_until(self, tick: int) -> None:
        for end, (channel, pitch) in sorted((end, key) for key, end in self._sounding.items() if end <= tick):
            del self._sounding[channel, pitch]
            self._send(self._stretches[-1].time_of(end), Message(channel, NOTE_OFF, pitch))

    def _join_held_notes(self, time: float, *, chase: bool) -> None:
        """Strike the notes that began a hair before the cursor and, in a chase, those with a beat still to go."""
        for onset, channel, kind, pitch, velocity, end in self.schedule.held_at(self._cursor):
            lasting = chase and channel % 16 != DRUM_CHANNEL and end - self._cursor >= self._ticks(1)
            if (lasting or self._cursor - onset <= self.schedule.timeline.early_ticks) and (
                channel,
                pitch,
            ) not in self._sounding:
                self._strike(time, Message(channel, kind, pitch, velocity), end)

    def _restore(self, time: float) -> None:
        for channel in self.schedule.controls:
            self._send_all(time, self.schedule.restoring(channel, self._cursor, self._touched[channel]))

    def _start_clock(self, time: float) -> None:
        """A song position counts sixteenths, so the pulses set off at the next one."""
        sixteenths = max(0, math.ceil(4 * self._cursor / self.schedule.timeline.ticks_per_quarter))
        self._next_pulse = sixteenths * PULSES_PER_QUARTER // 4
        position = Message(0, SONG_POSITION, sixteenths % 128, sixteenths // 128 % 128)
        self._send_all(time, [position, Message(0, CONTINUE)] if sixteenths else [Message(0, START)])

    def _click(self, reach: int) -> None:
        stretch, timeline = self._stretches[-1], self.schedule.timeline
        reach = int(min(reach, max(self._cursor, (self.clicks_until - stretch.looped_quarters) * self._ticks(1))))
        tick = self._cursor
        while tick < reach:
            origin, metre = next((c for c in reversed(timeline.metres) if c.tick <= tick), timeline.metres[0])
            bar, beat = metre.bar_ticks(timeline.ticks_per_quarter), metre.beat_ticks(timeline.ticks_per_quarter)
            in_bar = (tick - origin) % bar
            if in_bar % beat == 0:
                self._send(stretch.time_of(tick), BEAT_CLICK if in_bar else DOWNBEAT_CLICK)
            changes = (change.tick for change in timeline.metres if change.tick > tick)
            tick = min(tick + beat - in_bar % beat, tick + bar - in_bar, *changes)

    def _send_all(self, time: float, messages: list[Message]) -> None:
        for message in messages:
            self._send(time, message)
