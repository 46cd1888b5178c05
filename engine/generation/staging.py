"""Where a finished draft stands in real time and pitch: what the tune, the backing and the accompaniment all need."""

from dataclasses import dataclass

from melograft.engine.generation.bars import Bars
from melograft.engine.generation.score import Score
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Flags, Ints
from melograft.engine.music.take import Progression
from melograft.engine.music.time import Timeline


@dataclass(frozen=True)
class Staging:
    """Each array has an entry for each bar of the take."""

    content: Score
    bars: Bars
    lines: Ints
    timeline: Timeline
    shifts: Ints  # from the model's pitches to the tune's
    chart: Progression
    harmony: Harmony
    donors: Ints  # the content's bar whose timing and touch a bar's notes take, where they fall as its do
    unchanged: Flags  # the bar has its home's own tune
    last_chord: int | None = None  # the tick from which the band holds its final chord
