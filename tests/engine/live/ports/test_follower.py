import pytest

from melograft.engine.live.ports.follower import Follower
from melograft.engine.live.ports.midi_messages import CONTINUE, PULSE, SONG_POSITION, START, STOP, Message


def test_an_idle_keyboards_clock_does_not_add_to_the_daws():
    follower = Follower()
    follower.receive(0, "daw", Message(0, START))
    pulses = [(pulse * 60 / bpm / 24, port) for port, bpm in (("daw", 100), ("keys", 120)) for pulse in range(2 * bpm)]
    for time, port in sorted(pulses):
        follower.receive(time, port, Message(0, PULSE))
    follower.receive(5, "keys", Message(0, STOP))
    assert follower.quarters_at(60) == pytest.approx(100) and not follower.has_stopped(5)


def test_another_port_takes_over_from_its_own_position():
    follower = Follower()
    follower.receive(0, "daw", Message(0, START))
    follower.receive(0, "drums", Message(0, SONG_POSITION, 16, 0))
    assert follower.receive(0, "daw", Message(0, PULSE)) == 0
    follower.receive(1, "drums", Message(0, CONTINUE))
    assert follower.receive(1, "daw", Message(0, PULSE)) is None
    assert follower.receive(1, "drums", Message(0, PULSE)) == 4
