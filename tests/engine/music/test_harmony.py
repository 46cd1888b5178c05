from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from tests.engine.strategies import chords, keys


def test_notes_and_chords_are_spelled_for_their_key():
    assert (Key(5).spell(10), Key(11).spell(10), Key(2, minor=True).spell(1)) == ("Bb", "A#", "C#")
    assert Chord(4, "7", inversion=4).symbol(Key(0)) == "E7/G#"
    assert Chord(11, "min7", inversion=3).harte(Key(6, minor=True)) == "B:min7/b3"


@given(keys)
def test_a_scale_uses_each_letter_once(key):
    assert key.scale[0] == key.tonic
    assert sorted(key.spell(degree)[0] for degree in key.scale) == list("ABCDEFG")


@given(chords, st.integers(-24, 24))
def test_transposing_a_chord_moves_its_tones_and_its_bass(chord, semitones):
    moved = chord.transposed(semitones)
    assert moved.tones == {(tone + semitones) % 12 for tone in chord.tones}
    assert moved.bass == (chord.bass + semitones) % 12


def test_an_excerpt_of_a_harmony_clips_its_spans_and_may_have_another_main_key():
    harmony = Harmony((KeySpan(0, 30, Key(0)), KeySpan(30, 40, Key(7))), (ChordSpan(20, 35, Chord(2)),))
    excerpt = harmony.between(28, 40)
    assert (harmony.key, excerpt.key) == (Key(0), Key(7))
    assert (excerpt.chord_at(0), excerpt.chord_at(6), excerpt.chord_at(7)) == (Chord(2), Chord(2), None)
