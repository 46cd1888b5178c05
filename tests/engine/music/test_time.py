from hypothesis import given

from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline
from tests.engine.strategies import ticks, timelines


def test_the_beat_is_a_dotted_quarter_only_in_compound_metres():
    assert [Metre(*metre).beat_ticks(480) for metre in [(3, 4), (6, 8), (12, 8), (7, 8)]] == [480, 720, 720, 480]


def test_a_change_of_metre_in_mid_bar_leaves_a_short_bar():
    timeline = Timeline(metres=(MetreChange(0, Metre(4, 4)), MetreChange(2400, Metre(3, 4))))
    assert timeline.bar_lines(4000).tolist() == [0, 1920, 2400, 3840, 5280]
    assert timeline.main_metre(4000) == Metre(4, 4)
    assert timeline.main_metre(9000) == Metre(3, 4)


def test_seconds_follow_each_tempo():
    timeline = Timeline(tempos=(TempoChange(0, 120), TempoChange(960, 60)))
    assert timeline.seconds_at([480, 960, 1440]).tolist() == [0.5, 1, 2]
    assert (timeline.main_bpm(1440), timeline.main_bpm(4800)) == (120, 60)


@given(timelines(), ticks)
def test_a_tick_survives_the_trip_through_seconds(timeline, tick):
    assert timeline.tick_at(timeline.seconds_at(tick)) == tick


@given(timelines(), ticks)
def test_bar_lines_rise_and_just_cover_the_song(timeline, end):
    lines = timeline.bar_lines(end + 1).tolist()
    assert lines == sorted(set(lines)) and lines[0] == 0
    assert lines[-2] <= end < lines[-1]
    assert timeline.bar_count(end + 1) == len(lines) - 1
