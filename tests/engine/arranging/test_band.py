import numpy as np
import pytest

from melograft.engine.generation.graft import graft
from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN, VOLUME, Control, Controls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part
from melograft.engine.music.take import Brief, Making, Pattern
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, QUARTER, example, lead_sheet

BAR = 4 * QUARTER


def take_of(content, form, **brief):
    return next(graft(content, parse_form(form), Brief(**brief)))


def part_of(take, name):
    return next(part for part in take.sheet.song.parts if part.name == name)


def test_the_band_plays_the_takes_chords_to_the_end_with_no_note_left_hanging():
    sheet = take_of(example("Oh Susanna"), "A8 A8 B8 C8").sheet
    assert [part.name for part in sheet.song.parts[:2]] == ["Melody", "Chords"]
    for part in (part for part in sheet.song.parts[2:] if not part.drums):
        notes = part.notes
        assert np.mean([n.pitch % 12 in sheet.harmony.chord_at(n.onset + 30).tones for n in notes]) > 0.8
        assert notes.end.max() == sheet.song.bar_lines[-1]
        for pitch in set(notes.pitch.tolist()):
            same = notes[notes.pitch == pitch]
            assert (same.end[:-1] <= same.onset[1:]).all()


def test_a_held_pad_is_struck_again_and_its_controllers_put_back_at_each_join():
    controls = [
        Control(0, CONTROLLER, VOLUME, 90),
        Control(BAR + 10, BEND, 0, 80),
        Control(BAR + 20, CONTROLLER, SUSTAIN, 127),
    ]
    pad = Part("Pad", Notes([Note(0, 2 * BAR, pitch) for pitch in (48, 52, 55)]), controls=Controls(controls))
    part = part_of(take_of(lead_sheet(HOOK, "C", band=[pad]), "A2 A2 A2 B2"), "Pad")
    assert all(((part.notes.onset <= tick) & (tick < part.notes.end)).any() for tick in range(0, 8 * BAR, QUARTER))
    state = {control[1:] for control in part.controls.state_at(2 * BAR + 1)}
    assert state == {(CONTROLLER, VOLUME, 90), (BEND, 0, 64), (CONTROLLER, SUSTAIN, 0)}


def test_a_part_that_doubles_the_tune_is_silent_where_the_tune_is_new():
    double = Part("Flute", lead_sheet(HOOK).tune.transposed(12))
    take = take_of(lead_sheet(HOOK, "C G", band=[double]), "A4 B4", freedom=0.8)
    heard = set((part_of(take, "Flute").notes.onset // BAR).tolist())
    assert {0, 1} <= heard
    assert all(take.origins[bar].making in (Making.COPIED, Making.REPEATED) for bar in heard)


def test_under_new_chords_only_the_drums_stay():
    take = take_of(example("Jingle Bells"), "A4", chords=parse_chords("C Am F G"))
    assert [part.name for part in take.sheet.song.parts if not part.drums][2:] == [
        "Accompaniment",
        "Accompaniment bass",
    ]
    assert any(part.drums for part in take.sheet.song.parts)


@pytest.mark.parametrize("pattern", sorted(set(Pattern) - {Pattern.NONE}))
def test_each_pattern_plays_chord_tones_over_the_chords_bass(pattern):
    take = take_of(lead_sheet(HOOK, "C G"), "A4", chords=parse_chords("C G/B Am F"), pattern=pattern)
    piano, bass = (part_of(take, name).notes for name in ("Accompaniment", "Accompaniment bass"))
    assert all(note.pitch % 12 in take.sheet.harmony.chord_at(note.onset).tones for note in (*piano, *bass))
    assert (bass[bass.onset % BAR == 0].pitch % 12).tolist() == [0, 11, 9, 5]
    assert np.ptp(piano.pitch) <= 24
