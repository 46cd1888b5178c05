"""Shapes, new chords under a tune, blends, and a passage written again."""

import numpy as np
import pytest

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.blend import blend
from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.take import Brief, ChordSource, Locks, Shape
from tests.engine.generation.tunes import HOOK, bars_of, chord_share, example, lead_sheet

MEASURES = {
    "height": (lambda sheet: sheet.tune.pitch.mean(), 4),
    "density": (lambda sheet: np.log2(len(sheet.tune)), 0.6),
    "leaps": (lambda sheet: np.mean(np.abs(np.diff(sheet.tune.pitch)) > 2), 0.15),
    "richness": (lambda sheet: np.mean([len(span.chord.tones) for span in sheet.harmony.chords]), 0.5),
}
WRITERS = {
    "grown": lambda brief: graft(lead_sheet(HOOK, "C G"), "A4 B8", brief, count=4),
    "grafted": lambda brief: graft(example("Oh Susanna"), example("Ode to Joy"), brief, count=4),
    "varied": lambda brief: vary(example("Oh Susanna"), brief, count=4),
}


def chart(sheet):
    return [sheet.harmony.chord_at(int(tick)) for tick in sheet.song.bar_lines[:-1]]


def shared(these, those):
    ours, theirs = ({(bar, *note) for bar, notes in enumerate(bars_of(x)) for note in notes} for x in (these, those))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("control", MEASURES)
def test_each_control_moves_its_own_measure(writer, control):
    measure, least = MEASURES[control]
    briefs = (Brief(shape=Shape(**{control: amount})) for amount in (-1, 1))
    less, more = (np.mean([measure(take.sheet) for take in WRITERS[writer](brief)]) for brief in briefs)
    assert more - less > least


def test_a_sections_shape_leaves_the_sections_before_it_alone():
    briefs = (Brief(section_shapes=(("B", Shape(density=amount)),)) for amount in (-1, 1))
    sparse, busy = (bars_of(next(graft(lead_sheet(HOOK, "C G"), "A8 B8 A8", brief)).sheet) for brief in briefs)
    assert sparse[:8] == busy[:8]
    assert sum(map(len, busy[8:16])) > 1.5 * sum(map(len, sparse[8:16]))


def test_a_shape_beyond_its_range_is_refused():
    with pytest.raises(InvalidInput, match="from -1 to 1"):
        next(vary(example("Ode to Joy"), Brief(shape=Shape(height=2))))


def test_new_chords_keep_the_tune_note_for_note_and_suit_it():
    sheet = example("Oh Susanna")
    takes = [take.sheet for take in vary(sheet, Brief(1, ChordSource.NEW), count=4)]
    assert all(take.tune == sheet.tune for take in takes)
    assert len({tuple(chart(each)) for each in (sheet, *takes)}) == 5
    assert np.mean([chord_share(take.of_bars(range(sheet.opening, 16))) for take in takes]) > 0.6


def test_new_chords_for_some_bars_leave_the_rest():
    sheet = example("Ode to Joy")
    locks, chosen = Locks(chords=frozenset({5})), range(4, 8)
    for take in vary(sheet, Brief(chords=ChordSource.NEW), locks, count=4, only=chosen):
        changed = {
            bar for bar, (old, new) in enumerate(zip(chart(sheet), chart(take.sheet), strict=True)) if old != new
        }
        assert changed <= {4, 6, 7} and take.sheet.harmony != sheet.harmony


def test_a_blend_runs_from_one_tune_to_the_other():
    one = lead_sheet(f"{HOOK} | E4 G4 A4 C5 | B4 G4 C5:2", "C G F C")
    other = lead_sheet("C5:2 G4 E4 | D4:3/2 F4:1/2 A4:2 | G4:2 F4:1/2 E4:1/2 D4 | C4:4", "C Dm G C")
    blends = [next(blend(one, other, amount)).sheet for amount in (0, 0.5, 1)]
    (first, _), (near, far), (_, last) = ((shared(each, one), shared(each, other)) for each in blends)
    assert first > 0.9 and last > 0.9
    assert near < first and far < last and near + far > 0.5
    with pytest.raises(InvalidInput, match="from 0 to 1"):
        next(blend(one, other, 2))


def test_a_passage_written_again_gets_a_new_rhythm_and_meets_both_sides():
    sheet = example("Ode to Joy")
    takes = [bars_of(take.sheet) for take in vary(sheet, Brief(0.9), count=8, only=(5, 6))]
    rhythms = [[at for bar in bars[5:7] for at, _ in bar] for bars in (bars_of(sheet), *takes)]
    assert sum(rhythm != rhythms[0] for rhythm in rhythms[1:]) >= 7
    assert np.mean([abs(bars[bar][0][1] - bars[bar - 1][-1][1]) for bars in takes for bar in (5, 7)]) < 3.5
