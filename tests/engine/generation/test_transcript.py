from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.generation.tokens.transcript import transcribe
from tests.engine.generation.tunes import HOOK, example, lead_sheet


def steps_of(sheet):
    return [np.flatnonzero(bar["pitch"]).tolist() for bar in transcribe(sheet).bars]


def test_triplets_and_sixteenths_each_keep_their_own_steps():
    assert steps_of(lead_sheet("C4:1/3 D4:1/3 E4:1/3 F4:1/4 G4:3/4 A4:2")) == [[0, 4, 8, 12, 15, 24]]


def test_swing_is_taken_out_before_the_model():
    sheet = lead_sheet("C4:2/3 D4:1/3 " * 4)
    assert round(find_feel(sheet.song, sheet.tune).swing, 2) == 0.67
    assert steps_of(sheet) == [list(range(0, 48, 6))]


@given(st.integers(0, 999))
def test_loose_playing_is_written_as_the_tune_that_was_meant(seed):
    sheet = example("Ode to Joy")
    part, rng = sheet.song.parts[sheet.melody.part], np.random.default_rng(seed)
    slips = rng.integers(-1, 2, len(part.notes)) * sheet.song.ticks_per_quarter // 24
    loose = replace(part, notes=part.notes.replaced(onset=np.maximum(part.notes.onset + slips, 0)))
    assert steps_of(replace(sheet, song=replace(sheet.song, parts=(loose,))))[:16] == steps_of(sheet)


@given(st.integers(-20, 20))
def test_a_tune_has_the_same_bars_in_any_key(semitones):
    sheet = lead_sheet(HOOK, "C G")
    assert (transcribe(sheet.transposed(semitones)).bars == transcribe(sheet).bars).all()
