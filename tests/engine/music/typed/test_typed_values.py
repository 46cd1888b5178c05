import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Key
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import parse_bars, parse_chords, parse_form, parse_key, parse_pitch, parse_pitch_range
from tests.engine.strategies import keys

VALUES = [
    (parse_key, Key(9, True), ["A-", "A–", "Am", "a min.", "A Minor", "A-minor", "a-Moll", "la mineur", "key of Am"]),
    (parse_key, Key(9), ["A", "a", "AM", "A maj", "in A", "Key: A", "A-Dur"]),
    (parse_key, Key(10), ["Bb", "B flat major", "B-flat", "BB MAJOR", "B-Dur", "si bémol majeur"]),
    (parse_key, Key(11, True), ["Bm", "Hm", "h-moll"]),
    (parse_key, Key(3, True), ["E♭ Minor", "es-moll", "Eb-", "d#m", "dis-Moll"]),
    (parse_pitch, 58, ["Bb3", "bb3", "A♯3", "58"]),
    (parse_pitch, 59, ["Cb4", "H3"]),
    (parse_pitch, 0, ["C-1"]),
    (
        parse_pitch_range,
        (57, 74),
        ["A3-D5", "d5 to a3", "57, 74", "57-74", "A3 – D5", "A3D5", "A3-74", "from A3 to D5"],
    ),
    (parse_pitch_range, (60, 72), ["C4-5", "C4 to 5", "middle C to C5"]),
    (parse_pitch_range, (0, 127), ["C-1-G9", "0-127"]),
    (parse_pitch_range, (53, 74), ["Alto"]),
    (parse_bars, range(8, 16), ["9-16", " bars 9 – 16 ", "mm. 9–16", "bar 9 to bar 16", "9 thru 16", "9…16"]),
    (parse_bars, range(8, 9), ["9", "m. 9"]),
]


@pytest.mark.parametrize(("parse", "typed", "value"), [(f, x, value) for f, value, ways in VALUES for x in ways])
def test_keys_pitches_and_bars_are_read_as_typed(parse, typed, value):
    assert parse(typed) == value


@given(keys)
def test_every_key_that_the_app_shows_reads_back(key):
    assert parse_key(str(key)) == parse_key(key.harte) == key


@pytest.mark.parametrize(
    ("parse", "typed", "cause"),
    [
        (parse_key, "D dorian", "not a key but a mode. Choose minor"),
        (parse_key, "A7", "not a key"),
        (parse_pitch, "A9", "not a pitch"),
        (parse_pitch_range, "A3", "not a pitch range"),
        (parse_pitch_range, "C-G", "with their octaves"),
        (parse_pitch_range, "4-5", "an octave or a MIDI note"),
        (parse_pitch_range, "C4-12", "an octave or a MIDI note"),
        (parse_bars, "0-8", "count from 1"),
        (parse_bars, "8 bars", "first and last bar"),
        (parse_bars, "16-9", "ends before it starts"),
    ],
)
def test_what_cannot_be_understood_is_refused_with_its_cause(parse, typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse(typed)


_fragments = st.sampled_from(
    [*"AaBbCgxiHIV#♭'|:/%,.-()[] \n01478×", "m", "maj7", "sus", "verse", "chorus", "bars", "N.C.", "to", "x2", "٣"]
)


@given(st.text(max_size=20) | st.lists(_fragments, max_size=12).map("".join))
def test_any_text_is_either_refused_or_gives_a_usable_value(text):
    checks = {
        parse_chords: lambda chords: all(chords_in_key(chords, Key()) or [()]),
        parse_form: lambda form: [bar for phrase in form.phrases for bar in phrase.span] == [*range(form.bar_count)],
        parse_key: lambda key: 0 <= key.tonic < 12,
        parse_pitch_range: lambda ends: 0 <= ends[0] <= ends[1] <= 127,
        parse_bars: lambda bars: 0 <= bars.start < bars.stop,
    }
    for parse, is_usable in checks.items():
        with contextlib.suppress(InvalidInput):
            assert is_usable(parse(text))
