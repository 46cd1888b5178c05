"""Whatever the notes and metres, a take is whole."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.analysis.sheet import analyse
from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.take import Brief, ChordSource
from melograft.engine.music.time import Metre, MetreChange, Timeline

_METRES = st.sampled_from([Metre(4, 4), Metre(3, 4), Metre(7, 8), Metre(1, 4), Metre(3, 8), Metre(9, 4), Metre(13, 16)])
_NOTES = st.tuples(st.sampled_from([30, 160, 240, 480, 4000]), st.sampled_from([10, 480, 3000]), st.integers(50, 80))


@st.composite
def sheets(draw):
    waits, durations, pitches = zip(*draw(st.lists(_NOTES, min_size=1, max_size=20)), strict=True)
    notes = Notes(list(map(Note, np.cumsum(waits) - waits[0], durations, pitches, strict=True)))
    changes = sorted({0, *draw(st.lists(st.sampled_from([480, 1000, 1920, 2880]), max_size=2))})
    timeline = Timeline(480, tuple(MetreChange(tick, draw(_METRES)) for tick in changes))
    return analyse(Song("Odd", (Part("Melody", notes),), timeline).numbered())


@settings(max_examples=25)
@given(sheets(), sheets(), st.sampled_from(ChordSource))
def test_a_take_has_a_tune_the_forms_bars_and_no_id_twice(content, reference, chords):
    for take in (*graft(content, reference, Brief(chords=chords)), *vary(reference)):
        song = take.sheet.song
        ids = np.concatenate([part.notes.id for part in song.parts])
        assert len(take.sheet.tune) and len(set(ids)) == len(ids)
        assert (
            song.bar_count == take.sheet.form.bar_count == len(take.origins) == reference.song.bar_count + song.lead_in
        )
