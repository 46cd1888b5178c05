from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.analysis.form.roles import with_roles
from melograft.engine.analysis.phrases import find_form
from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Text
from tests.engine.analysis import written
from tests.engine.analysis.written import BAR

BRIDGE = """
A4 - - - - - C5 - | E5 - - - D5 C5 - - | . A4 A4 A4 F4 - - - | D4 - - - - - . . |
Bb4 - - - - - D5 - | F5 - - - D5 Bb4 - - | . G4 G4 G4 B4 - D5 - | G5 - - - - - . . |
"""
SECTIONS = {
    "verse": (written.VERSE, written.VERSE_CHORDS),
    "chorus": (written.CHORUS, written.CHORUS_CHORDS),
    "bridge": (BRIDGE, "Am Am Dm Dm Bb Bb G G "),
}
REST = (4 * ". . . . . . . . |", "C F G C ")
POP = "intro verse verse chorus instrumental verse chorus bridge chorus chorus outro"


def song_of(order, band=True, **fields):
    tunes, chords = zip(*(SECTIONS.get(name, REST) for name in order.split()), strict=True)
    return written.song("".join(tunes), *written.band("".join(chords)) * band, **fields)


def names(sheet):
    return " ".join(str(role) for role, _ in groupby(phrase.role for phrase in sheet.form.phrases))


@pytest.mark.parametrize("band", [True, False], ids=["band", "bare"])
@pytest.mark.parametrize("semitones", [0, -7])
def test_a_pop_songs_sections_are_named(band, semitones):
    sheet = analyse(song_of(POP, band).transposed(semitones))
    assert names(sheet) == "intro verse chorus instrumental verse chorus bridge chorus" + " outro" * band


def test_a_song_may_open_with_its_chorus():
    assert names(analyse(song_of("chorus verse chorus verse chorus chorus"))) == "chorus verse chorus verse chorus"


def test_jingle_bells_is_a_verse_and_a_chorus(examples):
    assert names(analyse(read_midi(examples["Jingle Bells"]))) == "intro verse chorus"


def test_a_clip_has_no_roles():
    assert names(analyse(song_of("intro verse chorus outro"))) == "None"


def test_a_song_with_no_tune_has_no_roles():
    assert names(analyse(written.song(*written.band(12 * REST[1])))) == "None"


def test_roles_change_no_phrase_and_owe_nothing_to_the_words():
    song = song_of(POP)
    sheet = analyse(song)
    unnamed = tuple(replace(phrase, role=None) for phrase in sheet.form.phrases)
    assert replace(sheet.form, phrases=unnamed) == find_form(song, sheet.tune, sheet.harmony)
    assert analyse(replace(song, lyrics=tuple(Text(note.onset, "la") for note in sheet.tune))).form == sheet.form


@pytest.mark.parametrize(
    ("markers", "wanted"),
    [
        ({0: "[Intro]", 4: "CHORUS 1", 12: "Middle 8"}, "intro chorus bridge None"),
        ({0: "Intro"}, "intro None"),
        ({4: "Chorus by the choir", 12: "Pre-Chorus"}, "None pre-chorus None"),
    ],
)
def test_a_marker_names_its_section_even_in_a_clip(markers, wanted):
    texts = tuple(Text(bar * BAR, text) for bar, text in markers.items())
    assert names(analyse(song_of("intro verse chorus outro", markers=texts))) == wanted


def test_a_marker_outranks_the_network():
    sheet = analyse(song_of("verse chorus verse chorus", markers=(Text(8 * BAR, "Bridge"), Text(16 * BAR, "Verse 2"))))
    assert names(sheet).startswith("verse bridge verse")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 30 * BAR), st.integers(1, BAR), st.integers(0, 127)), min_size=1),
    st.lists(st.tuples(st.integers(1, 12), st.sampled_from(["A", "A'", "B", "x"]), st.integers(0, BAR - 1))),
)
def test_phrases_with_one_letter_share_a_role_whatever_the_notes(notes, sections):
    phrases = [Phrase(0, 32, "C")]
    for bars, label, pickup in sections:
        phrases.append(Phrase(phrases[-1].span.stop, bars, label, pickup))
    song = written.song(Part("", Notes([Note(*note) for note in notes])), least_ticks=phrases[-1].span.stop * BAR)
    form = with_roles(song, song.pitched_notes, Harmony((KeySpan(0, song.end, Key()),)), Form(tuple(phrases)))
    assert len({(phrase.letter, phrase.role) for phrase in form.phrases}) == len({x.letter for x in phrases})
