import json

import pytest

from melograft import read_midi
from melograft.engine.music import keyswitches
from tests.engine.files.saved import KEYS, KIT, TUNE, file_of, notes, pitches, track


@pytest.fixture
def beat(here):
    (here / "beat.mid").write_bytes(
        file_of(track("Lead", notes(TUNE)), track("Keys", notes(KEYS)), track("", notes(KIT)))
    )


def drums_in(reply):
    return [part["drums"] for part in json.loads(reply.out)["parts"]]


@pytest.mark.parametrize("copy", ["copy.mid", "copy.melograft"])
def test_a_part_can_be_switched_either_way_and_stays_so(melograft, beat, copy):
    assert drums_in(melograft("analyse beat.mid --json")) == [False, False, True]
    melograft(f"export beat.mid --drums 2 --pitched 3 -o {copy}")
    assert drums_in(melograft(f"analyse {copy} --json")) == [False, True, False]
    assert drums_in(melograft(f"analyse {copy} --json --drums 3")) == [False, True, True]


@pytest.mark.parametrize(("options", "cause"), [("--drums 4", "no part 4"), ("--drums 1 --pitched 1", "both")])
def test_a_switch_that_makes_no_sense_is_refused(melograft, beat, options, cause):
    assert cause in melograft(f"analyse beat.mid {options}", fails=True).err


def test_keyswitches_stay_in_a_transposed_take_but_are_no_part_of_the_melody(melograft, here):
    pressed = [(4 * bar, 0.1, 24 + bar % 2) for bar in range(8)]
    (here / "violin.mid").write_bytes(file_of(track("Violin", notes(TUNE + pressed))))
    melograft("vary violin.mid --key E -o take.mid")
    melograft("extract violin.mid -o tune.mid")
    take, tune = (read_midi(name).parts[0] for name in ("take.mid", "tune.mid"))
    assert pitches(keyswitches.apart(take.controls)[0]) == pitches(pressed)
    assert (pitches(tune.notes), len(tune.controls)) == (pitches(TUNE), 0)


def test_export_warns_of_a_second_port(melograft, here):
    (here / "big.mid").write_bytes(file_of(*(track(f"Horn {number}", notes(TUNE)) for number in range(16))))
    assert "2 MIDI ports" in melograft("export big.mid -o out.mid").err
    assert melograft("export ode.mid -o out.mid").err == ""


def test_a_flat_key_stays_flat(melograft):
    melograft("export ode.mid --key Gb -o flat.mid")
    assert json.loads(melograft("analyse flat.mid --json").out)["key"] == "Gb:maj"
