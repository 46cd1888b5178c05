import random
from dataclasses import replace

import pytest

from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.harmony import Key
from melograft.engine.music.song import Text
from melograft.engine.music.time import Metre
from melograft.engine.notation.chord_chart import chord_chart_of
from melograft.engine.notation.line_breaks import line_breaks
from melograft.engine.notation.notating import notate
from melograft.engine.notation.rehearsal_marks import rehearsal_marks
from tests.engine.notation.sheets import legato, rhythm, sheet_of

THIRD = 1 / 3


@pytest.mark.parametrize(
    ("metre", "lengths", "written"),
    [
        (Metre(4, 4), (1.5, 2.5), "4. 8~ 2"),
        (Metre(4, 4), (1, 2, 1), "4 2 4"),
        (Metre(4, 4), (0.5, 1, 1, 1, 0.5), "8 4 8~ 8 4 8"),
        (Metre(4, 4), (0.5,) * 6 + (0.75, 0.25), "[8 8 8 8] [8 8] [8. 16]"),
        (Metre(4, 4), (0.75, 0.75, 0.5, 2), "[8. 16~] [8 8] 2"),
        (Metre(4, 4), (1, -2, 1), "4 r4 r4 4"),
        (Metre(4, 4), (3, 2, -3), "2. 4~ | 4 r4 r2"),
        (Metre(4, 4), (THIRD,) * 3 + (1,) + (2 * THIRD,) * 3, "[8t 8t 8t] 4 4t 4t 4t"),
        (Metre(4, 4), (0.125,) * 4 + (0.5, 3), "[32 32 32 32 8] 2."),
        (Metre(3, 4), (1.5, 1.5, 1, 2), "4. 8~ 4 | 4 2"),
        (Metre(6, 8), (1, 1, 1, 2, 0.5, 0.5), "4 8~ 8 4 | 4.~ [8 8 8]"),
        (Metre(5, 4), (5, 3, 2), "2.~ 2 | 2. 2"),
        (Metre(7, 8), (0.5,) * 7, "[8 8] [8 8] [8 8 8]"),
        (Metre(4, 4), (-3, 0.5, 0.5, 4), "[8 8] | 1"),
    ],
)
def test_ties_and_beams_show_the_beat(metre, lengths, written):
    assert rhythm(sheet_of(legato(*lengths), metre)) == written


def test_loose_playing_is_written_as_it_was_meant():
    meant, dice = legato(*(1, 0.5, 0.5, 1.5, 0.5, 0.5, 0.5, 1, 1, -1) * 8), random.Random(3)
    loose = [(max(a + dice.gauss(0, 0.035), 0), b * dice.uniform(0.7, 0.95)) for a, b in meant]
    assert rhythm(sheet_of(loose)) == rhythm(sheet_of(meant))


def test_a_tune_that_lies_beside_the_files_beat_is_not_taken_for_swing():
    meant = legato(*(0.5, 0.25, 0.25, 0.5, 0.5) * 7, 1)
    assert rhythm(sheet_of([(a + 1 / 6, b) for a, b in meant])) == rhythm(sheet_of(meant))


def test_a_sections_lines_are_about_equally_full():
    assert line_breaks(notate(sheet_of(legato(*[1] * 4 * 6))), 1840) == [4]


def test_swing_is_written_straight_and_its_triplets_stay():
    sheet = sheet_of(legato(*(2 * THIRD, THIRD) * 6, THIRD, THIRD, THIRD, 1))
    assert rhythm(sheet) == "[8 8 8 8] [8 8 8 8] | [8 8 8 8] [8t 8t 8t] 4" and notate(sheet).swing == "Swing"


@pytest.mark.parametrize(
    ("key", "chord", "pitches", "names"),
    [
        (Key(), "", (60, 61, 62, 61, 60), "C C# D Db C"),
        (Key(), "E7", (68, 64), "G# E"),
        (Key(), "Fm", (68, 69), "Ab A"),
        (Key(2, minor=True), "", (73, 72, 70), "C# C Bb"),
        (Key(6), "", (65, 66), "E# F#"),
    ],
)
def test_notes_are_spelled_by_key_chord_and_direction(key, chord, pitches, names):
    notation = notate(sheet_of([(i / 2, 0.5, pitch) for i, pitch in enumerate(pitches)], key=key, chords=chord))
    assert " ".join(letter + "#" * alter + "b" * -alter for letter, alter in notation.names) == names


@pytest.mark.parametrize(("lowest", "clef"), [(60, ("G", 2, 0)), (50, ("G", 2, -1)), (38, ("F", 4, 0))])
def test_the_clef_suits_the_range(lowest, clef):
    assert notate(sheet_of([(i, 1, lowest + 2 * i) for i in range(8)])).clef == clef


def test_early_words_find_their_notes_and_credits_find_none():
    sheet = sheet_of(legato(-8, 1, 1, 1, 1, 1, -1, 1))
    lyrics = (Text(0, "All rights reserved"), Text(3780, "Glo-"), Text(5200, "ry"))
    words = notate(replace(sheet, song=replace(sheet.song, lyrics=lyrics))).words
    assert {first: (sung.syllable.text, sung.last) for first, sung in words.items()} == {0: ("Glo", 2), 3: ("ry", 4)}


def test_sections_are_named_by_markers_or_else_by_roles():
    roles = (Role.VERSE, Role.VERSE, Role.CHORUS, Role.VERSE, None)
    form = Form(tuple(Phrase(bar, 1, "B", role=role) for bar, role in enumerate(roles)))
    sheet = replace(sheet_of(legato(*[4] * 5)), form=form)
    assert rehearsal_marks(sheet) == {0: "Verse 1", 2: "Chorus", 3: "Verse 2", 4: "B"}
    assert rehearsal_marks(replace(sheet, song=replace(sheet.song, markers=(Text(1900, "Hook"),)))) == {1: "Hook"}


def test_a_chart_has_chords_over_their_syllables_and_bars_where_nothing_is_sung():
    words = ["A-", "ma-", "zing", "grace\n", "how", "sweet"]
    sheet = sheet_of(legato(4, 4, 3, 1, 2, 2, 3, 1, 4), chords="C G7 C F Am Dm", words=[""] * 3 + words)
    sheet = replace(sheet, song=replace(sheet.song, markers=(Text(0, "Intro"), Text(3 * 1920, "Verse"))))
    assert chord_chart_of(sheet).splitlines() == [
        "Song",
        "Key: C major   4/4   120 bpm",
        "",
        "[Intro]",
        "| C | G7 | C |",
        "",
        "[Verse]",
        " F      Am",
        "Amazing grace",
        "    Dm",
        "how sweet",
    ]
