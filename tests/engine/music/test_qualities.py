from hypothesis import given

from melograft.engine.music.qualities import USUAL_QUALITIES, intervals_of, quality_of, symbol_of
from melograft.engine.music.typed import parse_chord
from melograft.engine.music.voicing import voiced
from tests.engine.strategies import chords


def test_the_usual_qualities_keep_the_names_that_saved_projects_hold():
    assert tuple(quality_of(intervals_of(quality)) for quality in USUAL_QUALITIES) == USUAL_QUALITIES


def test_every_set_of_intervals_has_a_quality_and_a_symbol_that_read_back():
    for bits in range(3, 2**12, 2):
        intervals = tuple(step for step in range(12) if bits >> step & 1)
        quality = quality_of(intervals)
        assert intervals_of(quality) == intervals
        assert parse_chord(f"C{symbol_of(quality)}").quality == quality


@given(chords)
def test_a_voicing_has_every_tone_over_the_bass(chord):
    bass, *upper = voiced(chord)
    assert bass % 12 == chord.bass and bass < min(upper)
    assert sorted(pitch % 12 for pitch in upper) == sorted(chord.tones)


def test_a_sharp_ninth_is_voiced_above_the_third():
    assert voiced(parse_chord("E7#9")) == [40, 56, 59, 62, 64, 67]
