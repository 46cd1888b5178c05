from melograft.engine.live.ports.loopback import PROBE, Loopback
from melograft.engine.live.ports.midi_messages import Message

DOWN, UP = Message(0, 0x90, 60, 100), Message(0, 0x80, 60)


def after_sending(*messages):
    loopback = Loopback()
    for message in messages:
        loopback.note_sent(0, message)
    return loopback


def test_a_player_who_doubles_the_song_exactly_loses_no_note():
    keyboard = after_sending(PROBE, DOWN, UP)
    assert not keyboard.is_ours(0.01, DOWN) and not keyboard.is_ours(0.02, UP)


def test_a_synth_that_passes_our_notes_on_still_plays_its_own():
    synth = after_sending(PROBE, DOWN, UP)
    arriving = [Message(3, 0x90, 127, 0), DOWN._replace(channel=3), DOWN, Message(3, 0x90, 60, 0), UP]
    assert [synth.is_ours(0.01, message) for message in arriving] == [True, True, False, True, False]


def test_an_input_that_no_longer_returns_the_probe_is_a_keyboard_again():
    port = after_sending(PROBE)
    assert port.is_ours(0.01, PROBE)
    for message in (PROBE, DOWN):
        port.note_sent(5, message)
    assert not port.is_ours(5.01, DOWN)
