import pytest

from melograft.engine.files.midi_drums import general_midi_keys
from tests.engine.files.saved import (
    BASS,
    HI_HAT,
    KEYS,
    KICK,
    KIT,
    SNARE,
    TUNE,
    controller,
    notes,
    opened,
    pitches,
    program,
    system,
    track,
)

LEAD = track("Lead", notes(TUNE))
CONGAS = [(at, 0.2, (62, 63, 64)[index % 3]) for index, (at, _, _) in enumerate(HI_HAT)]
RIFF = [(at, 0.2, (36, 36, 38, 40, 36, 42, 40, 38)[index % 8]) for index, (at, _, _) in enumerate(HI_HAT)]
POWER_CHORDS = [(at, 0.2, pitch) for at, _, _ in HI_HAT for pitch in ((35, 42), (37, 44))[int(at) // 4 % 2]]
TOMS = [(at, 0.25, (48, 47, 45, 43, 41)[index % 5]) for index, (at, _, _) in enumerate(HI_HAT)]


def on(key, hits):
    return [(at, length, key) for at, length, _ in hits]


@pytest.mark.parametrize(
    ("name", "played", "channel", "set_up"),
    [
        ("Drums", KIT, 0, []),
        ("", KIT, 0, []),
        ("Instrument 4", KIT, 5, []),
        ("", KICK + SNARE, 0, []),
        ("Groove", [(at, 0.5, key) for at, _, key in KIT], 0, []),
        ("", KIT, 10, program(25, 10)),
        ("", KIT, 3, controller(0, 127, 3) + program(3, 3)),
        ("Percussion", CONGAS, 0, []),
        ("Drum Pad", TOMS, 0, []),
        ("Schlagzeug", [(at, length, key + 24) for at, length, key in KIT], 0, []),
        ("HiHat_2", on(60, HI_HAT), 0, []),
        ("Sampler", on(60, KICK), 0, []),
        ("", CONGAS, 9, []),
        ("", TOMS, 9, []),
        ("Melody", KIT, 9, []),
    ],
)
def test_drums_are_known_on_any_channel_and_never_transposed(name, played, channel, set_up):
    song = opened(LEAD, track(name, set_up, notes(played, channel)))
    assert [part.drums for part in song.parts] == [False, True]
    assert pitches(song.transposed(3).parts[1].notes) == pitches(played)


@pytest.mark.parametrize(
    ("name", "played", "channel", "set_up"),
    [
        ("", BASS, 0, []),
        ("Bass", RIFF, 0, []),
        ("", POWER_CHORDS, 0, []),
        ("Steel Drums", TUNE, 0, []),
        ("Little Drummer", TUNE, 0, []),
        ("Beat", TUNE, 0, []),
        ("Synth", on(60, HI_HAT), 0, []),
        ("", TUNE, 9, []),
        ("", TUNE, 9, program(73, 9)),
        ("", KEYS, 9, []),
        ("", BASS, 9, []),
        ("Pluck", [(at, 0.1, pitch) for at, _, pitch in TUNE], 9, []),
        ("", CONGAS, 9, system("41 10 42 12 40 10 15 00 1B")),  # GS: part 10 is no rhythm part
        ("", CONGAS, 9, system("43 10 4C 08 09 07 00")),  # XG: part 10 is in normal mode
        ("", CONGAS, 9, system("43 10 4C 00 00 7E 00") + controller(0, 0, 9) + program(73, 9)),
        ("", CONGAS, 9, controller(0, 121, 9)),  # the GM2 bank of pitched sounds
    ],
)
def test_pitches_are_known_on_any_channel(name, played, channel, set_up):
    assert not any(part.drums for part in opened(LEAD, track(name, set_up, notes(played, channel))).parts)


@pytest.mark.parametrize("names", [("Kick", "Snare", "Closed Hat"), ("", "", ""), ("Inst 1", "Inst 2", "Inst 3")])
@pytest.mark.parametrize("keys", [(60, 60, 60), (36, 38, 42)])
def test_a_track_for_each_drum(names, keys):
    drums = (
        track(name, notes(on(key, hits))) for name, key, hits in zip(names, keys, (KICK, SNARE, HI_HAT), strict=True)
    )
    assert [part.drums for part in opened(LEAD, *drums).parts] == [False, True, True, True]


def test_a_samplers_drum_is_heard_on_the_key_that_its_name_speaks_of():
    song = opened(*(track(name, notes(on(60, KICK))) for name in ("Kick", "Open Hi-Hat", "Hi-Hat", "Perc")))
    assert [set(general_midi_keys(part).tolist()) for part in song.parts] == [{36}, {46}, {42}, {60}]
