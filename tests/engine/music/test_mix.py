from melograft.engine.music.controls import BANK, CONTROLLER, PROGRAM, VOLUME
from melograft.engine.music.mix import Mix, Strip
from tests.engine.live.tunes import line, part, song

CONTROLS = [(0, CONTROLLER, BANK, 8), (1, CONTROLLER, VOLUME, 120), (2, PROGRAM, 5, 0)]
TRIO = song(line(72, controls=CONTROLS), line(60), part((0, 16, 36)))


def heard(mix):
    return [bool(len(each.notes)) for each in mix.applied(TRIO).parts]


def test_a_muted_part_keeps_its_place_and_the_song_its_length():
    mix = Mix().with_strip(2, Strip(muted=True))
    assert heard(mix) == [True, True, False]
    assert mix.applied(TRIO).bar_count == 4


def test_a_solo_outranks_mutes_unless_its_part_is_not_there():
    assert heard(Mix().with_strip(1, Strip(muted=True, solo=True))) == [False, True, False]
    assert heard(Mix().with_strip(7, Strip(solo=True))) == [True, True, True]


def test_volume_scales_the_parts_own_changes_up_to_the_loudest():
    for volume, levels in ((0.5, [50, 60]), (1.2, [120, 127])):
        controls = Mix((Strip(volume=volume),)).applied(TRIO).parts[0].controls
        assert [control.second for control in controls if control.first == VOLUME] == levels


def test_another_instrument_holds_for_the_whole_song():
    lead = Mix((Strip(program=40),)).applied(TRIO).parts[0]
    assert lead.program == 40 and [control.first for control in lead.controls] == [VOLUME]
