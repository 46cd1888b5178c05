import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.errors import InvalidInput
from melograft.engine.music.forms import BUILT_IN_FORMS
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.typed import (
    parse_bars,
    parse_chord,
    parse_chords,
    parse_form,
    parse_key,
    parse_pitch,
    parse_pitch_range,
)
from tests.engine.strategies import chords, keys

C, F, G, A_MINOR = Chord(0), Chord(5), Chord(7), Chord(9, "min")
SPELLINGS = {
    Chord(10): "Bb B♭ bb A# Bbmaj BbM Ｂｂ",
    Chord(11): "B b Cb",
    Chord(9, "min"): "Am am Amin AMIN Ami A- Aminor A:min",
    Chord(0, "maj7"): "Cmaj7 CΔ C∆7 C△ CM7 Cma7 C^7 CMaj7 CMAJ7 cmaj7 Cmaj7#11",
    Chord(2, "min7"): "Dm7 D-7 Dmin7 Dmi7 dm7 Dm⁷ Dm11",
    Chord(7, "7"): "G7 g7 Gdom7 G7b9 G7(b9,#11) G13 G7alt",
    Chord(6, "hdim7"): "F#m7b5 F♯m7♭5 F#ø F#ø7 F#m7(b5) F#m7-5 F#-7b5",
    Chord(11, "dim"): "Bdim B° Bo Bº BDIM",
    Chord(11, "dim7"): "Bdim7 B°7 Bo7",
    Chord(0, "aug"): "Caug C+ C(#5)",
    Chord(2, "sus4"): "Dsus Dsus4 DSUS4",
    Chord(7, "sus4(b7)"): "G7sus G7sus4 G9sus4 G11",
    Chord(0, "maj6"): "C6 C6/9 C69 Cmaj6",
    Chord(0, "maj(9)"): "Cadd9 C(add9) Cadd2 C2",
    Chord(9, "minmaj7"): "Am(maj7) AmM7 AmΔ A-Δ7 Aminmaj7",
    Chord(0, "maj", 4): "C/E c/e C:maj/3",
    Chord(10, "min7", 10): "Bbm7/Ab bbm7/ab",
}


@pytest.mark.parametrize(("chord", "typed"), [(chord, x) for chord, ways in SPELLINGS.items() for x in ways.split()])
def test_a_chord_is_read_however_it_is_spelled(chord, typed):
    assert parse_chord(typed) == chord
    assert parse_chords(f"| {typed} | {typed} G |") == ((chord,), (chord, G))


@given(chords, keys)
def test_every_chord_and_key_that_the_app_shows_reads_back(chord, key):
    assert parse_chord(chord.symbol(key)) == parse_chord(chord.harte(key)) == chord
    assert parse_chords(f"{chord.symbol(key)} {chord.harte(key)}") == ((chord,), (chord,))
    assert parse_key(str(key)) == parse_key(key.harte) == key


@pytest.mark.parametrize(
    "typed",
    [
        "C G Am F",
        "c g am f",
        "C, G, Am, F,",
        "C;G;Am;F",
        "| C | G | Am | F |",
        "C|G|Am|F",
        "C | G\r\nAm | F\r\n",
        "\ufeff C\tG\u00a0Am\nF ",
        "C - G - Am - F",
        "C-G-Am-F",
        "C–G–Am–F",
        "C -> G → Am > F",
        "C major, G major, A minor, F major",
        "[C] [G] [Am] [F]",
        '"C G Am F"',
    ],
)
def test_a_progression_is_read_however_it_is_laid_out(typed):
    assert parse_chords(typed) == ((C,), (G,), (A_MINOR,), (F,))


def test_bar_lines_group_chords_and_allow_repeats_and_silence():
    assert parse_chords("| C G | % | Am / / F | N.C. |") == ((C, G), (C, G), (A_MINOR,) * 3 + (F,), (None,))
    assert parse_chords("|: C | G :| F |") == ((C,), (G,), (C,), (G,), (F,))


@pytest.mark.parametrize(
    ("typed", "form"),
    [
        ("AABA", "A8 A8 B8 A8"),
        ("aaba", "A8 A8 B8 A8"),
        ("Aabb", "A8 A8 B8 B8"),
        ("A-B-A", "A8 B8 A8"),
        ("A8 A8 B4 A8", "A8 A8 B4 A8"),
        ("a8, a8, b4, a8", "A8 A8 B4 A8"),
        ("| A(8) | B: 4 bars |", "A8 B4"),
        ("A A' B A''", "A8 A'8 B8 A''8"),
        ("A4 A’4 A4′", "A4 A'4 A'4"),
        ("i4A8B8b4o2", "i4 A8 B8 b4 o2"),
        ("A8 x2 A8", "A8 x2 A8"),
        ("A4×2 B4", "A4 A4 B4"),
        ("A1 A2 B A3", "A8 A8 B8 A8"),
        ("VCVC", "V8 C8 V8 C8"),
        ("verse chorus verse chorus", "A8 B8 A8 B8"),
        ("Intro, Verse 1, Pre-Chorus 4, Chorus, Verse 2, Chorus x2", "i4 A8 B4 C8 A8 C8 C8"),
        ("[Verse]\n[Middle 8]\n[Outro]", "A8 B8 o4"),
        ("twelve-bar blues", "A4 A'4 B4"),
        ("blues", "A4 A'4 B4"),
        ("verse and chorus", "A8 B8 A8 B8"),
        ("verse chorus", "A8 B8"),
        ("PERIOD", "A4 A'4"),
    ],
)
def test_a_form_is_read_however_it_is_written(typed, form):
    assert str(parse_form(typed)) == form
    assert str(parse_form(form)) == form


def test_each_built_in_form_answers_to_its_name():
    assert {name: parse_form(name.lower()) for name in BUILT_IN_FORMS} == BUILT_IN_FORMS


@pytest.mark.parametrize(
    ("parse", "typed", "value"),
    [
        (parse_key, "f#m", Key(6, minor=True)),
        (parse_key, "B flat major", Key(10)),
        (parse_key, "E♭ Minor", Key(3, minor=True)),
        (parse_key, "AM", Key(9)),
        (parse_pitch, "C4", 60),
        (parse_pitch, "bb3", 58),
        (parse_pitch, "Cb4", 59),
        (parse_pitch, "C-1", 0),
        (parse_pitch, "69", 69),
        (parse_pitch_range, "A3-D5", (57, 74)),
        (parse_pitch_range, "d5 to a3", (57, 74)),
        (parse_pitch_range, "57, 74", (57, 74)),
        (parse_bars, "9-16", range(8, 16)),
        (parse_bars, " bars 9 – 16 ", range(8, 16)),
        (parse_bars, "9", range(8, 9)),
    ],
)
def test_keys_pitches_and_bars_are_read_as_typed(parse, typed, value):
    assert parse(typed) == value


@pytest.mark.parametrize(
    ("parse", "typed", "cause"),
    [
        (parse_chords, "C G Hm F", "'Hm' is not a chord"),
        (parse_chords, "I V vi IV", "by name"),
        (parse_chords, "C7b5", "'C7b5' is not a chord"),
        (parse_chords, " | ", "no chords"),
        (parse_chords, "C " * 1001, "1,000 bars"),
        (parse_chords, "C" * 10**6, "20,000 characters"),
        (parse_chords, "\x1b[2J", r"\\x1b"),
        (parse_form, "", "not a form"),
        (parse_form, "vers chorus", "not a form"),
        (parse_form, "sonata", "not a form"),
        (parse_form, "A8 B0", "Section 2 .* no bars"),
        (parse_form, "intro outro", "no section with a tune"),
        (parse_form, "A500 B501", "1,000 bars"),
        (parse_form, "A999999999", "1,000 bars"),
        (parse_key, "D dorian", "not a key"),
        (parse_pitch, "A9", "not a pitch"),
        (parse_pitch_range, "A3", "not a pitch range"),
        (parse_bars, "0-8", "count from 1"),
        (parse_bars, "16-9", "not a range"),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:20],
)
def test_what_cannot_be_understood_is_refused_with_its_cause(parse, typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse(typed)


_fragments = st.sampled_from([*"AaBbCgxi#♭'|:/%,-() \n0148×", "m", "maj7", "verse", "chorus", "N.C.", "to", "٣"])


@given(st.text(max_size=20) | st.lists(_fragments, max_size=12).map("".join))
def test_any_text_is_either_refused_or_gives_a_usable_value(text):
    checks = {
        parse_chords: lambda bars: bars and all(bars),
        parse_form: lambda form: [bar for phrase in form.phrases for bar in phrase.span] == [*range(form.bar_count)],
        parse_key: lambda key: 0 <= key.tonic < 12,
        parse_pitch_range: lambda ends: 0 <= ends[0] <= ends[1] <= 127,
        parse_bars: lambda bars: 0 <= bars.start < bars.stop,
    }
    for parse, is_usable in checks.items():
        with contextlib.suppress(InvalidInput):
            assert is_usable(parse(text))
