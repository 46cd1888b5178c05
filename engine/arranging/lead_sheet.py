"""Where writing a tune and arranging a band meet."""

from dataclasses import dataclass

from melograft.engine.analysis.timing.feel import Feel
from melograft.engine.music.form import Form
from melograft.engine.music.grid import Grid
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.take import Progression
from melograft.engine.music.time import Timeline

NEW = -1  # the id of a note that the content does not have


@dataclass(frozen=True)
class LeadSheet:
    """A finished tune with its chords, and where each bar came from. Arrays have an entry for each bar."""

    timeline: Timeline
    grid: Grid
    feel: Feel
    tune: Notes  # a note that is the content's own has its id there
    chart: Progression
    harmony: Harmony
    form: Form
    backing_bars: Ints  # the content's bar that the band plays
    transpositions: Ints  # from that bar's key
    same_tune: Flags  # that bar had this very tune
    last_chord: int | None = None  # the tick from which the band holds its final chord
