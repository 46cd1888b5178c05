import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import chords_text, parse_chord, parse_chords, parse_key, parse_pitch
from tests.engine.strategies import chords, keys

# The symbol that is shown and its tones, then the ways to type it.
SPELLINGS = {
    "Bb: Bb D F": "B♭ bb A# Bbmaj BbM Ｂｂ Ais",
    "B: B D# F#": "b Cb H",
    "Am: A C E": "am Amin AMIN Ami A- Aminor A:min a-moll",
    "Cmaj7: C E G B": "CΔ C∆7 C△ CM7 Cma7 C^7 CMaj7 CMAJ7 cmaj7 C7M Cj7 C(maj7)",
    "Dm7: D F A C": "D-7 Dmin7 Dmi7 dm7 Dm⁷",
    "G7: G B D F": "g7 Gdom7 Gdom G(7)",
    "F#m7b5: F# A C E": "F♯m7♭5 F#ø F#ø7 F#m7(b5) F#m7-5 F#-7b5 F#halfdim F#m7/5- Fism7b5",
    "Bdim: B D F": "B° Bo Bº BDIM Bmb5",
    "Bdim7: B D F Ab": "B°7 Bo7 Bº7",
    "Caug: C E G#": "C+ C(#5) C+5 CAUG",
    "Dsus4: D G A": "Dsus DSUS4 D4",
    "Asus2: A B E": "asus2",
    "Ebsus4: Eb Ab Bb": "Essus4",
    "G7sus4: G C D F": "G7sus Gsus7 G7(sus4) G7/4",
    "G9sus4: G C D F A": "G11 G9sus Gsus9",
    "C6: C E G A": "Cmaj6 Cadd6",
    "C6/9: C E G A D": "C69 C6(9) C6add9",
    "Cadd9: C D E G": "C(add9) Cadd2 C2 C(9)",
    "Cadd4: C E F G": "Cadd11",
    "Am(add9): A B C E": "Amadd9 Am(9) A-add9",
    "Am(maj7): A C E G#": "AmM7 AmΔ A-Δ7 Aminmaj7 Am#7 Am/maj7 Am7M",
    "Am(maj9): A C E G# B": "AmM9 Am9(maj7)",
    "C7#5: C E G# Bb": "C7+ C+7 Caug7 C7aug C7+5 C7(#5)",
    "C9#5: C E G# Bb D": "C+9 Caug9",
    "Cmaj7#5: C E G# B": "CΔ#5 Cmaj7+5 C+M7 Caugmaj7",
    "G7b5: G B Db F": "G7-5 G7(♭5)",
    "C7sus2: C D G Bb": "C7(sus2)",
    "C7sus4(b9): C F G Bb Db": "C7b9sus4 C7susb9 C7(b9)sus",
    "Cm9b5: C Eb Gb Bb D": "Cø9 Cm7b5(9)",
    "G13: G B D F A E": "G9(13) G7(9,13)",
    "G7(add13): G B D F E": "G7(13) G7/6",
    "G13b9: G B D F Ab E": "G7(b9,13)",
    "G7b9#11: G B D F Ab C#": "G7(b9,#11) G7-9+11",
    "G7#5#9: G B D# F A#": "G7alt Galt G7(#9#5)",
    "E7#9: E G# B D G": "E7+9",
    "Dm11: D F A C E G": "D-11 D:min11",
    "Cmaj7#11: C E G B F#": "CΔ#11 CM7(+11)",
    "Cmaj13: C E G B D A": "CΔ13",
    "C5: C G": "C(no3) Comit3 C(no3rd)",
    "C7(no5): C E Bb": "C7omit5 C:7(*5)",
    "C/E: C E G": "c/e C:maj/3",
    "Bbm7/Ab: Bb Db F Ab": "bbm7/ab",
    "C6/9/G: C E G A D": "C69/G",
}


def chart(typed, key="C"):
    bars = chords_in_key(parse_chords(typed), parse_key(key))
    return " | ".join(" ".join(x.symbol(parse_key(key)) if x else "N.C." for x in bar) for bar in bars)


@pytest.mark.parametrize(("meaning", "ways"), SPELLINGS.items(), ids=SPELLINGS)
def test_a_chord_keeps_its_tones_however_it_is_spelled(meaning, ways):
    symbol, tones = meaning.split(": ")
    chord = parse_chord(symbol)
    assert chord.tones == {parse_pitch(f"{tone}4") % 12 for tone in tones.split()}
    assert chord.symbol(Key(chord.root, 3 in chord.intervals)) == symbol
    for typed in ways.split():
        assert parse_chords(typed) == ((chord,),), typed
        assert parse_chords(f"| {typed} | {typed} Gm |") == ((chord,), (chord, Chord(7, "min"))), typed


@given(chords, keys)
def test_every_chord_that_the_app_shows_reads_back(chord, key):
    assert parse_chord(chord.symbol(key)) == parse_chord(chord.harte(key)) == chord
    assert parse_chords(f"{chord.symbol(key)} {chord.harte(key)}") == ((chord,), (chord,))


@pytest.mark.parametrize(
    "typed",
    [
        "C G Am F",
        "c g am f",
        "C g am f",
        "C G a F",
        "C, G, Am, F,",
        "C, G, Am, F.",
        "C;G;Am;F",
        "| C | G | Am | F |",
        "C|G|Am|F",
        "|| C | G || Am | F ||",
        "4/4 | C | G | Am | F |",
        "C | G\r\nAm | F\r\n",
        "| C | G |\n|---|---|\n\n| Am | F |",
        "\ufeff C\tG\u00a0Am\nF ",
        "C - G - Am - F",
        "C / G / Am / F",
        "C / / / G / / / Am / / / F / / /",
        "C/// G/// Am/// F///",
        "C--- G--- Am--- F---",
        "C-G-Am-F",
        "C–G–Am–F",
        "C G A- F",
        "C -> G → Am > F",
        "C major, G major, A minor, F major",
        "[C] [G] [Am] [F]",
        '"C G Am F"',
        "[A] C G Am F",
        "[A]\n| C | G |\n[B]\n| Am | F |",
        "[A] | C | G | [B] | Am | F |",
        "A: C G\nB: Am F",
        "[Verse] C G [Chorus] Am F",
        "[Verse 1]\nC G\n\n[Pre-Chorus]\nAm F",
        "Verse 1: C G\nGuitar solo: Am F",
        "**Intro**\nC G\n(Bridge)\nAm F",
        "Do Sol Lam Fa",
        "do-sol-lam-fa",
        "I V vi IV",
        "I-V-vi-IV",
        "I – V – VIm – IV",
        "Ⅰ Ⅴ ⅵ Ⅳ",
        "1 5 6m 4",
        "1 5 6- 4",
        "1 5 6 4",
        "1-5-6-4",
        "1-5-6m-4",
        "1564",
        "1-5 6-4",
        "C -- G -- Am -- F...",
        "A: | C | G |\nB: | Am | F |",
        "Verse: 1 5 6m 4",
        "[Verse 1]\n| 1 | 5 | 6m | 4 |",
    ],
)
def test_a_progression_is_read_however_it_is_laid_out(typed):
    assert chart(typed) == "C | G | Am | F"


@pytest.mark.parametrize(
    ("typed", "bars"),
    [
        ("| C G | % | Am / / F | N.C. |", "C G | C G | Am Am Am F | N.C."),
        ("| C - - G |", "C C C G"),
        ("| C . G . | F |", "C C G G | F"),
        ("| C - G | Am - F |", "C G | Am F"),
        ("| C | - | G |", "C | C | G"),
        ("| C | | G |", "C | C | G"),
        ("| F C | | G | |", "F C | C | G | G"),
        ("C % G %", "C | C | G | G"),
        ("|: C | G :| F |", "C | G | C | G | F"),
        ("||: C :||: G :|| x3", "C | C | G | G | G"),
        ("|: C |\n| G :|", "C | G | C | G"),
        ("|: C:maj :|", "C | C"),
        ("C G x2", "C | G | C | G"),
        ("| C | G | (2x)\n| F |", "C | G | C | G | F"),
        ("F\nC G ×2", "F | C | G | C | G"),
        ("C\nG\nx2", "C | G | C | G"),
        ("Cx2 G7 x2", "C | C | G7 | G7"),
        ("F (C G) x2 Am", "F | C | G | C | G | Am"),
        ("[Verse] x2\nC\n[Chorus]\nF G\n[Verse]", "C | C | F | G | C"),
        ("Intro (x2): C\nChorus: F", "C | C | F"),
        ("G7 (b9, #11) C maj7 A 7 B flat", "G7b9#11 | Cmaj7 | A7 | Bb"),
        ("Bm7 b5 E7 #9", "Bm7b5 | E7#9"),
        ("D-7-G7-C", "Dm7 | G7 | C"),
        ("C G Hm H7", "C | G | Bm | B7"),
        ("F B H7 Es", "F | Bb | B7 | Eb"),
        ("D h G/H fis", "D | Bm | G/B | F#m"),
        ("Asus Esus Fadd9", "Asus4 | Esus4 | Fadd9"),
    ],
)
def test_bars_beats_headings_and_repeats_fall_where_a_player_would_put_them(typed, bars):
    assert chart(typed) == bars


@pytest.mark.parametrize(
    ("typed", "key", "bars"),
    [
        ("I V vi IV", "Eb", "Eb | Bb | Cm | Ab"),
        ("ii7 V7 Imaj7 vii°", "F", "Gm7 | C7 | Fmaj7 | Edim"),
        ("I bVII iv #iv°7", "D", "D | C | Gm | G#dim7"),
        ("i VI III VII", "Am", "Am | F | C | G"),
        ("i bVI bIII bVII", "Am", "Am | F | C | G"),
        ("iiø7 V7b9 i vii°7", "Am", "Bm7b5 | E7b9 | Am | G#dim7"),
        ("i VI VII", "A", "Am | F | G"),
        ("IV V vi", "G", "C | D | Em"),
        ("V7/V V/vi vii°/V IV/V", "C", "D7 | E | F#dim | F/G"),
        ("I64 V6/5 V43 V42 I/3", "C", "C/G | G7/B | G7/D | G7/F | C/E"),
        ("1 5/7 6m7 b7 4maj7 57", "G", "G | D/F# | Em7 | F | Cmaj7 | D7"),
        ("2-7 5sus 1", "C", "Dm7 | Gsus4 | C"),
        ("1 2 6m 4", "C", "C | D | Am | F"),
        ("1 6 3 7", "Em", "Em | C | G | D"),
        ("1m 4m 5/7", "Am", "Am | Dm | E/G#"),
        ("| 1 4 | 5 - - 1 | x2", "C", "C F | G G G C | C F | G G G C"),
    ],
)
def test_numerals_mean_the_key_that_they_are_given(typed, key, bars):
    assert chart(typed, key) == bars


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("C G Xm F", "'Xm' is not a chord"),
        ("C Gmaj8", "'Gmaj8' is not a chord"),
        ("C7(b9", "never closes"),
        ("I V VIII", "'VIII' is not a chord"),
        ("C G vi F", "Is 'vi' a chord"),
        ("C 4 G 4 F", "Is '4' a chord"),
        ("I6 V", "first inversion or an added sixth.*I/3"),
        ("i v vi iv", "all small"),
        ("C G AM F", "Is AM major or minor"),
        ("C - - G", "Add bar lines"),
        ("H B Bb", "both B and Bb"),
        ("C / G / F / / /", "Add bar lines"),
        ("C x4 G F x2", "one chord or for several"),
        ("[G] C D", "chord or a heading"),
        ("C (G) F", "brackets"),
        ("|: C | G |", "never closes"),
        ("|: C |1. G :|2. F |", "Is '1' a chord"),
        ("x2", "no chords before it"),
        ("C x0", "nothing"),
        ("G C\nAmazing grace", "'Amazing' is not a chord"),
        (" | ", "no chords"),
        ("| " + "C " * 17 + "|", "more than 16"),
        ("C " * 1001, "1,000 bars"),
        ("((C x999) x999) x999", "1,000 bars"),
        ("C" * 10**6, "20,000 characters"),
        ("\x1b[2J", r"\\x1b"),
    ],
    ids=lambda value: value[:20],
)
def test_doubtful_chords_are_refused_with_the_doubt(typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_chords(typed)


@given(st.lists(st.lists(chords, min_size=1, max_size=3).map(tuple), min_size=1, max_size=4).map(tuple), keys)
def test_a_chart_reads_back_bar_for_bar(bars, key):
    assert parse_chords(chords_text(bars, key)) == bars
