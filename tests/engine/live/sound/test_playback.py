import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.follower import Follower
from melograft.engine.live.ports.midi_messages import CLICK_CHANNEL, CONTINUE, PULSE, SONG_POSITION, START, Message
from melograft.engine.live.sound.playback import DOWNBEAT_CLICK, Playback
from melograft.engine.live.sound.schedule import Schedule
from melograft.engine.music.controls import BEND, CONTROLLER, PROGRAM, SUSTAIN, VOLUME
from tests.engine.live.tunes import line, part, song


class Listener(Playback):
    def __init__(self, music, loop=None, start=0):
        self.received = []
        super().__init__(lambda time, message: self.received.append((time, message)))
        self.load(Schedule.of(music))
        self.loop = loop
        self.start(start, 0)

    def until(self, seconds):
        self.advance(seconds)
        return self

    def notes(self, kind=NOTE_ON):
        return [(round(time, 6), message.first) for time, message in self.received if message.kind == kind]

    def controls(self, at):
        return [
            m[1:] for time, m in self.received if m.kind in (CONTROLLER, BEND, PROGRAM) and time == pytest.approx(at)
        ]


def test_notes_follow_the_tempo_map_and_the_song_ends_on_its_bar_line():
    played = Listener(song(line(60, 62, 64), tempos=[(1, 60)])).until(10)
    assert played.notes() == [(0, 60), (0.5, 62), (1.5, 64)]
    assert played.end_time == 3.5


def test_a_loop_has_no_gap_and_does_not_drift():
    played = Listener(song(line(60, 62, 64, 65), bpm=97), loop=(1, 3), start=1)
    for step in range(1000):
        played.advance(step * 0.137)
    assert played.notes()[200] == (round(200 * 60 / 97, 6), 62)
    assert [pitch for _, pitch in played.notes()[:200]] == [62, 64] * 100
    assert played.place_at(136).quarters == pytest.approx(1 + 136 * 97 / 60 % 2, abs=0.01)


def test_a_note_a_hair_early_belongs_to_the_bar_that_it_anticipates():
    played = Listener(song(part((3.98, 0.5, 60), (7.98, 0.5, 72), (9, 1, 74))), loop=(4, 8), start=4).until(3.9)
    assert played.notes() == [(0, 60), (2, 60)]


def test_a_seek_restores_controllers_and_joins_a_long_note():
    controls = [(0, CONTROLLER, VOLUME, 90), (1, CONTROLLER, VOLUME, 40), (1, PROGRAM, 5, 0), (3, BEND, 0, 70)]
    played = Listener(song(part((0, 8, 60), (1, 1.2, 64), controls=controls)), start=2)
    assert played.controls(at=0) == [(BEND, 0, 64), (CONTROLLER, VOLUME, 40), (PROGRAM, 5, 0)]
    assert played.notes() == [(0, 60)]


def test_a_loop_lifts_the_pedal_and_centres_the_bend_that_it_ends_with():
    controls = [(3, CONTROLLER, SUSTAIN, 127), (3, BEND, 0, 127)]
    played = Listener(song(part((0, 4, 60), controls=controls)), loop=(0, 4)).until(2.1)
    assert {(CONTROLLER, SUSTAIN, 0), (BEND, 0, 64)} <= set(played.controls(at=2))


def test_an_edit_sounds_without_striking_the_notes_that_it_leaves_alone():
    played = Listener(song(part((0, 4, 48), (0, 4, 55), (2, 1, 72)))).until(0.5)
    played.load(Schedule.of(song(part((0, 3, 48), (2, 1, 74), resolution=960), resolution=960)))
    played.until(5)
    assert played.notes() == [(0, 48), (0, 55), (1, 74)]
    assert played.notes(NOTE_OFF) == [(0.5, 55), (1.5, 48), (1.5, 74)]


def test_listening_slowly_stretches_time_from_the_cursor_on():
    played = Listener(song(line(60, 62, 64))).until(0.5)
    played.set_speed(0.5)
    assert played.until(9).notes() == [(0, 60), (0.5, 62), (1.5, 64)]


def test_every_part_has_a_channel_of_its_own_and_drums_stay_on_the_tenth():
    events = Schedule.of(song(*[line(60)] * 20, line(36, drums=True), line(38, drums=True)))
    assert len(events.controls) == 22
    assert [channel % 16 == 9 for channel in events.controls] == [False] * 20 + [True] * 2


def test_mode_messages_are_dropped_but_a_reset_still_lifts_the_pedal():
    controls = [(0, CONTROLLER, SUSTAIN, 127), (0, CONTROLLER, 124, 0), (1, CONTROLLER, 121, 0)]
    played = Listener(song(part((0, 4, 60), controls=controls))).until(1)
    assert (CONTROLLER, SUSTAIN, 0) in played.controls(at=0.5)
    assert all(message.first < 120 for _, message in played.received if message.kind == CONTROLLER)


def test_a_count_in_clicks_the_beats_of_the_metre_with_an_accent():
    played = Listener(song(line(60), metre=(6, 8), bpm=90), start=-3)
    played.clicks_until = 0
    clicks = [
        (time, note == DOWNBEAT_CLICK) for time, note in played.until(9).received if note.channel == CLICK_CHANNEL
    ]
    assert clicks == [(0, True), (pytest.approx(1), False)]


def test_the_clock_sets_off_from_the_next_sixteenth():
    clock = [(time, m) for time, m in Listener(song(line(60, 62)), start=1.1).until(9).received if m.is_clock]
    assert [message for _, message in clock[:2]] == [Message(0, SONG_POSITION, 5, 0), Message(0, CONTINUE)]
    assert clock[2] == (pytest.approx(0.075), Message(0, PULSE))


def test_playback_falls_in_with_an_uneven_outside_clock():
    played, follower = Listener(song(line(*[60] * 32), bpm=90)), Follower()
    follower.receive(0, "daw", Message(0, START))
    for pulse in range(24 * 30):
        follower.receive(now := pulse * 60 / 140 / 24 + 0.002 * math.sin(pulse**2), "daw", Message(0, PULSE))
        if follower.knows_tempo:
            played.steer(follower.quarters_at)
        played.advance(now + 0.15)
    times = [time for time, _ in played.notes()]
    assert times[6:30] == pytest.approx([beat * 60 / 140 for beat in range(6, 30)], abs=0.003)


quarters = st.integers(0, 31).map(lambda sixteenths: sixteenths / 4)
parts = st.lists(st.tuples(quarters, quarters.map(lambda q: q + 0.1), st.integers(60, 62)), max_size=8)
songs = st.lists(parts.map(lambda notes: part(*notes)), min_size=1, max_size=3).map(lambda found: song(*found))
loops = st.none() | st.tuples(quarters, quarters).map(lambda two: (two[0], two[0] + two[1] + 0.25))


@given(songs, st.lists(st.tuples(songs, loops, st.sampled_from([0.5, 1, 2]), st.floats(0.01, 3)), max_size=5))
def test_whatever_changes_meanwhile_each_note_is_ended_once_and_in_order(first, changes):
    played, now = Listener(first), 0
    for music, played.loop, speed, seconds in changes:
        played.load(Schedule.of(music))
        played.set_speed(speed)
        played.advance(now := now + seconds)
    played.loop = None
    played.advance(now + 100)
    down, latest = set(), {}
    for time, (channel, kind, pitch, _) in played.received:
        if kind in (NOTE_ON, NOTE_OFF):
            assert ((channel, pitch) in down) == (kind == NOTE_OFF)
            assert time >= latest.get(channel, 0) - 1e-9
            down ^= {(channel, pitch)}
            latest[channel] = time
    assert not down
