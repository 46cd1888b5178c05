import pytest

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.graft import graft
from melograft.engine.music.harmony import Key
from melograft.engine.music.take import Brief, ChordSource, Pattern
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, lead_sheet


@pytest.mark.parametrize(
    ("typed", "parsed"),
    [
        (Brief(chords="follow"), Brief(chords=ChordSource.FOLLOW)),
        (Brief(0, "D G", "A3-D5", "D", "pulse"), Brief(0, parse_chords("D G"), (57, 74), Key(2), Pattern.PULSE)),
    ],
)
def test_text_gives_the_same_take_as_the_values_that_it_spells(typed, parsed):
    hook = lead_sheet(HOOK, "C G")
    assert next(graft(hook, "A3", typed)) == next(graft(hook, parse_form("A3"), parsed))


@pytest.mark.parametrize(
    ("brief", "message"), [(Brief(3), "0 to 1"), (Brief(pattern="disco"), "oom-pah"), (Brief(chords=()), "empty")]
)
def test_a_brief_that_means_nothing_is_refused_by_name(brief, message):
    with pytest.raises(InvalidInput, match=message):
        next(graft(lead_sheet(HOOK), "A2", brief))


def test_a_song_must_be_analysed_first():
    with pytest.raises(InvalidInput, match="`analyse` returns, not from a Song"):
        next(graft(lead_sheet(HOOK).song, "A2"))
