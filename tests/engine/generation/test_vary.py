import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.matrices import attention_matrices
from melograft.engine.generation.vary import vary
from melograft.engine.music.harmony import Key
from melograft.engine.music.take import Brief, Locks
from melograft.engine.music.typed import parse_chords
from tests.engine.generation.tunes import HOOK, bars_of, chord_share, example, is_one_line, lead_sheet, played


def varied(sheet, locks=Locks(), seed=0, **brief):
    return next(vary(sheet, Brief(**brief), locks, seed)).sheet


def test_freedom_runs_from_the_same_tune_to_a_new_one_in_the_same_form():
    sheet = example("Ode to Joy")
    notes = {note[::2][:2] for note in sheet.tune}
    same, slight, new = (varied(sheet, freedom=freedom) for freedom in (0, 0.15, 1))
    assert same.tune == sheet.tune
    kept = [len(notes & {note[::2][:2] for note in take.tune}) / len(notes) for take in (slight, new)]
    assert 1 > kept[0] > 0.6 > 0.35 > kept[1]
    assert bars_of(new)[:3] == bars_of(new)[4:7]


@pytest.mark.parametrize("freedom", [0.3, 1])
@pytest.mark.parametrize("rhythm", [frozenset(), frozenset(range(18))])
def test_a_variation_still_ends_on_the_tonic(freedom, rhythm):
    sheet = example("Amazing Grace")
    for take in vary(sheet, Brief(freedom), Locks(rhythm=rhythm), count=2):
        assert take.sheet.tune.pitch[-1] % 12 == sheet.harmony.key.tonic


def test_regenerating_two_bars_changes_them_and_nothing_else():
    sheet = example("Ode to Joy")
    take = varied(sheet, Locks(bars=frozenset(range(16)) - {4, 5}), freedom=0.7)
    changed = [bar for bar, (old, new) in enumerate(zip(bars_of(sheet), bars_of(take), strict=True)) if old != new]
    assert changed == [4, 5]


_BARS = st.frozensets(st.integers(0, 7), max_size=3)


@settings(max_examples=12)
@given(st.frozensets(st.integers(0, 25), max_size=4), _BARS, _BARS, _BARS, st.integers(0, 99))
def test_locks_of_every_kind_hold_exactly(notes, bars, rhythm, pitches, seed):
    sheet = example("Greensleeves").of_bars(range(1, 9))
    ids = frozenset(sheet.tune.id[sorted(notes)].tolist())
    take = varied(sheet, Locks(ids, bars, rhythm, pitches), seed, freedom=0.9)
    assert take.tune.with_ids(ids) == sheet.tune.with_ids(ids)
    for bar in range(8):
        old, new = (x.tune.starting_in(*sheet.song.bar_lines[bar : bar + 2]) for x in (sheet, take))
        assert bar not in bars or old == new
        assert bar not in rhythm or np.array_equal(old.table[:, :2], new.table[:, :2])
        assert bar not in pitches or np.array_equal(old.pitch, new.pitch)
    assert is_one_line(take.tune)


def test_locked_pitches_get_a_new_rhythm_and_a_locked_rhythm_new_pitches():
    sheet, every = lead_sheet(f"{HOOK} | C4 E4 G4 E4 | D4 B3 C4:2", "C G C C"), frozenset(range(4))
    assert not np.array_equal(varied(sheet, Locks(pitches=every), freedom=1).tune.onset, sheet.tune.onset)
    assert not np.array_equal(varied(sheet, Locks(rhythm=every), freedom=1).tune.pitch, sheet.tune.pitch)


def test_a_locked_note_outside_the_range_is_named():
    with pytest.raises(ImpossibleLimits, match="A4 in bar 1"):
        varied(lead_sheet(HOOK), Locks(bars=frozenset({0})), pitch_range=(55, 67))


def test_new_chords_bend_the_pitches_and_keep_the_rhythm():
    sheet = lead_sheet("C4 E4 G4 E4 | C4:2 E4:2 | G4 E4 C4 E4 | G4:4", "C")
    take = varied(sheet, freedom=0, chords=parse_chords("Dm G F Dm"))
    assert np.array_equal(take.tune.table[:, :2], sheet.tune.table[:, :2])
    assert chord_share(take) >= 0.7
    assert np.abs(take.tune.pitch - sheet.tune.pitch).mean() < 3


def test_major_to_minor_lowers_the_third_and_sixth_but_keeps_the_dominant():
    sheet = lead_sheet("C4 E4 G4 E4 | F4 A4 F4:2 | G4 B4 D5 B4 | C5:4", "C F G C")
    take = varied(sheet, freedom=0, key=Key(0, True))
    assert (take.tune.pitch - sheet.tune.pitch).tolist() == [0, -1, 0, -1, 0, -1, 0, 0, 0, 0, 0, 0]
    assert [span.chord.symbol(take.harmony.key) for span in take.harmony.chords] == ["Cm", "Fm", "G", "Cm"]


def test_transposing_moves_the_band_but_not_the_drums():
    sheet = example("Jingle Bells")
    take = varied(sheet, freedom=0, key=sheet.harmony.key.transposed(2))
    before = {part.name: part for part in sheet.song.parts}
    assert played(take.tune) == played(sheet.tune.transposed(2))
    for part in take.song.parts[2:]:
        assert played(part.notes) == played(before[part.name].notes.transposed(0 if part.drums else 2))


def test_attention_looks_only_back_and_finds_the_repeat():
    matrices = attention_matrices(example("Ode to Joy"))
    for matrix in matrices.values():
        assert np.allclose(matrix.sum(1), 1, atol=1e-4) and not np.triu(matrix, 1).any()
    assert matrices["Tune, first half"][4:7].argmax(1).tolist() == [0, 1, 2]
