import numpy as np
import pytest

from melograft.engine.analysis.echoes import REACH_BARS, find_echoes
from melograft.engine.music.form import Echo, Relation
from melograft.engine.music.notes import Notes
from tests.engine.analysis.written import CHORUS, VERSE, song

MOTIF = "C4 - D4 E4 G4 - E4 - | "


def echoes(text):
    bare = song(text)
    return find_echoes(bare, bare.pitched_notes)


@pytest.mark.parametrize(
    ("answer", "relation"),
    [
        ("C4 . D4 E4 G4 . E4 .", Relation.REPEAT),
        ("D4 - E4 F4 A4 - F4 -", Relation.SEQUENCE),
        ("C4 - D4 E4 G4 - A4 G4", Relation.VARIATION),
        ("B4 - A4 F4 F4 - B4 -", Relation.RHYTHM),
    ],
)
def test_a_bar_is_related_to_the_one_that_it_answers(answer, relation):
    assert echoes(MOTIF + answer) == (Echo(1, 0, relation),)


def test_new_and_silent_bars_echo_nothing():
    assert echoes(MOTIF + ". . . . . . . . | . . . . . . . . | . A4 - B4 - - - F4") == ()
    assert find_echoes(song(MOTIF), Notes()) == ()


def test_a_repeated_verse_points_at_the_first_bar_for_bar():
    assert echoes(VERSE + CHORUS + VERSE)[-8:] == tuple(Echo(16 + bar, bar, Relation.REPEAT) for bar in range(8))


def test_loose_playing_hides_no_repeat():
    twice = song(2 * VERSE)
    notes = twice.pitched_notes
    played = notes.replaced(onset=np.maximum(0, notes.onset + np.random.default_rng(0).integers(-40, 40, len(notes))))
    assert find_echoes(twice, played) == find_echoes(twice, notes)


def test_repeats_are_found_all_through_a_very_long_song():
    repeats = [echo for echo in echoes(REACH_BARS // 3 * VERSE) if echo.relation == Relation.REPEAT]
    assert [echo.bar for echo in repeats] == list(range(8, REACH_BARS // 3 * 8))
    assert all(echo.source < echo.bar and (echo.bar - echo.source) % 8 == 0 for echo in repeats)
