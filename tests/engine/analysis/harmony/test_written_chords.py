from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.harmony.written_chords import sound_of, written_chords
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.harmony import Chord, ChordSpan
from melograft.engine.music.notes import Notes
from melograft.engine.music.qualities import USUAL_QUALITIES
from melograft.engine.music.song import Part
from melograft.engine.music.voicing import chords_part
from tests.engine.analysis.written import BAR, QUARTER, VERSE, VERSE_CHORDS, band, harmony, song, tune
from tests.engine.strategies import chords


def test_every_quality_over_every_bass_reads_back_from_a_file(tmp_path):
    chords = [
        Chord((5 * n + bass) % 12, quality, bass) for n, quality in enumerate(USUAL_QUALITIES) for bass in range(12)
    ]
    spans = tuple(ChordSpan(n * QUARTER, (n + 1) * QUARTER, chord) for n, chord in enumerate(chords))
    write_midi(song(VERSE, chords_part(replace(harmony("C"), chords=spans))), tmp_path / "a.mid")
    found = find_harmony(read_midi(tmp_path / "a.mid"))
    assert [(a, b, sound_of(chord)) for a, b, chord in found.chords] == [(a, b, sound_of(c)) for a, b, c in spans]
    assert not found.proposed


def test_usual_chords_keep_their_names_repeats_and_gaps():
    wanted = harmony("C C G/B Am7 F/G Dsus2 Gsus4 C6 E7/G# Bm7b5 Cadd9 A5 Fmaj7/E")
    wanted = replace(wanted, chords=wanted.chords[:3] + wanted.chords[4:])
    assert written_chords(song(chords_part(wanted))) == wanted.chords


def test_stabs_of_one_chord_are_one_span():
    stabs = chords_part(harmony("C C C C G G G G", QUARTER))
    found = written_chords(song(replace(stabs, notes=stabs.notes.replaced(duration=100))))
    assert [(span.start, span.chord) for span in found] == [(0, Chord(0)), (BAR, Chord(7))]


def test_a_line_named_chords_gives_none():
    assert written_chords(song(Part("Chords", tune(VERSE)))) == ()


def test_a_band_in_another_key_overrules_the_part_but_a_clashing_tune_does_not():
    wrong = harmony("F# B C# F# Ebm B C# F#")
    assert written_chords(song(chords_part(wrong), *band(VERSE_CHORDS))) == ()
    assert written_chords(song(chords_part(wrong), VERSE)) == wrong.chords
    assert written_chords(song(chords_part(harmony(VERSE_CHORDS)), *band(VERSE_CHORDS))) == harmony(VERSE_CHORDS).chords


def test_an_empty_part_gives_none():
    assert written_chords(song(VERSE, Part("Chords", Notes()))) == ()


@given(st.lists(chords, min_size=1, max_size=8))
def test_any_chord_keeps_its_tones_and_bass(wanted):
    spans = tuple(ChordSpan(n * QUARTER, (n + 1) * QUARTER, chord) for n, chord in enumerate(wanted))
    found = written_chords(song(chords_part(replace(harmony("C"), chords=spans))))
    assert [sound_of(span.chord) for span in found] == list(map(sound_of, wanted))


def test_altered_chords_keep_their_names():
    wanted = harmony("G7b5 C9#5 C7b9sus4 Cm9b5 C7#5 Cadd4 G13 G7b9 Dm11 C6/9 G9sus4 E7#9")
    assert written_chords(song(chords_part(wanted))) == wanted.chords
