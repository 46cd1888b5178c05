import pytest

from melograft.engine.analysis.barring import with_downbeat_at
from melograft.engine.analysis.pickups import pickup_ticks
from tests.engine.analysis.written import QUARTER, song

NEXT = " | C5 - B4 A4 G4 - - -"


@pytest.mark.parametrize(
    ("text", "eighths"),
    [
        (". . . . . . G4 -" + NEXT, 2),
        ("C4 - - - . E4 F4 G4" + NEXT, 3),
        ("C4 - - - - - G4 -" + NEXT, 2),
        ("C4 - - - . . . C5 | - - B4 A4 G4 - - -", 1),
        ("E4 - D4 - C4 - - -" + NEXT, 0),
        ("C4 D4 E4 F4 G4 A4 B4 D5" + NEXT, 0),
        ("D4 - - - C4 - . . | . . . . . . C5 -", 0),
        (". . . . . . . ." + NEXT, 0),
    ],
)
def test_the_pickup_starts_after_the_breath(text, eighths):
    bare = song(text)
    assert pickup_ticks(bare, bare.pitched_notes, 1) == eighths * QUARTER // 2


def test_a_short_opening_bar_is_all_pickup():
    bare = with_downbeat_at(song("G4 A4" + NEXT), QUARTER)
    assert [pickup_ticks(bare, bare.pitched_notes, bar) for bar in (0, 1, 2)] == [0, QUARTER, 0]
