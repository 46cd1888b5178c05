import pytest

from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.harmony import Key
from melograft.engine.music.take import Brief
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, bars_of, example, lead_sheet


def take_of(content, reference, **brief):
    reference = parse_form(reference) if isinstance(reference, str) else reference
    return next(graft(content, reference, Brief(**brief))).sheet


def chords_of(sheet):
    chords = map(sheet.harmony.chord_at, sheet.song.bar_lines[:-1].tolist())
    return " ".join(chord.symbol(Key()) if chord else "-" for chord in chords)


@pytest.mark.parametrize("title", ["Amazing Grace", "When the Saints"])
@pytest.mark.parametrize("form", ["A4", "song"])
def test_a_pickup_with_no_bar_to_hold_it_gets_a_marked_lead_in(title, form):
    content = example(title)
    sheet = take_of(content, example("Ode to Joy").of_bars(range(4)) if form == "song" else form)
    assert (sheet.song.markers[0], sheet.song.bar_count) == ((0, "Lead-in"), 5)
    assert bars_of(sheet)[:2] == bars_of(content)[1:3]


@pytest.mark.parametrize(("title", "form"), [("Ode to Joy", "A4"), ("Amazing Grace", "i1 A3")])
def test_no_lead_in_is_added_without_need(title, form):
    song = take_of(example(title), form).song
    assert (song.lead_in, song.bar_count) == (0, 4)


def test_a_clip_that_comes_in_late_over_its_first_chord_has_no_pickup():
    late = lead_sheet(f"r:2 G4 F4 | {HOOK} | C4:4", "C C G C")
    assert (late.opening, lead_sheet(f"r:2 G4 F4 | {HOOK}", "C C G").opening) == (0, 1)


@pytest.mark.parametrize(
    ("title", "form", "chords"),
    [
        ("Greensleeves", "A4", "- C G Am F"),
        ("Greensleeves", "i2 A4", "Am F C G Am F"),
        ("Ode to Joy", "i1 A3", "F C G Am"),
    ],
)
def test_typed_chords_start_with_the_first_sung_phrase(title, form, chords):
    assert chords_of(take_of(example(title), form, chords=parse_chords("C G Am F"))) == chords


def test_a_variations_typed_chords_start_there_too():
    take = next(vary(example("Greensleeves").of_bars(range(6)), Brief(0, parse_chords("C G Am F"))))
    assert chords_of(take.sheet) == "Am F C G Am F"
