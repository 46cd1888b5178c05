"""Random but valid musical values, for property tests."""

from hypothesis import strategies as st

from melograft.engine.music.controls import BEND, CONTROLLER, PRESSURE, Controls
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.qualities import USUAL_QUALITIES, quality_of
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

pitch_classes = st.integers(0, 11)
keys = st.builds(Key, pitch_classes, st.booleans())
qualities = st.sampled_from(USUAL_QUALITIES) | st.sets(st.integers(1, 11), min_size=1, max_size=7).map(quality_of)
chords = st.builds(Chord, pitch_classes, qualities, pitch_classes)
metres = st.sampled_from([Metre(2, 4), Metre(3, 4), Metre(4, 4), Metre(5, 4), Metre(6, 8), Metre(12, 8), Metre(2, 2)])
ticks = st.integers(0, 20_000)

_note = st.builds(Note, ticks, st.integers(1, 3000), st.integers(0, 127), st.integers(1, 127), st.just(0))
# MIDI cannot say which of two overlapping notes of one pitch ends first, so each pitch comes once.
notes = st.lists(_note, min_size=1, max_size=12, unique_by=lambda note: note.pitch).map(lambda x: Notes(x).numbered())
controls = st.lists(
    st.tuples(ticks, st.just(CONTROLLER), st.sampled_from([1, 7, 64]), st.integers(0, 127))
    | st.tuples(ticks, st.just(BEND), st.integers(0, 127), st.integers(0, 127))
    | st.tuples(ticks, st.just(PRESSURE), st.integers(0, 127), st.just(0)),
    max_size=6,
).map(Controls)


@st.composite
def timelines(draw):
    """Metres change on a sixteenth, which need not be a bar line."""
    places = st.lists(st.integers(1, 160), max_size=3, unique=True).map(lambda steps: [0, *sorted(steps)])
    steps = draw(places)
    signatures = draw(st.lists(metres, min_size=len(steps), max_size=len(steps), unique=True))
    tempos = [TempoChange(120 * step, draw(st.sampled_from([50.0, 100.0, 120.0, 200.0]))) for step in draw(places)]
    changes = (MetreChange(120 * step, metre) for step, metre in zip(steps, signatures, strict=True))
    return Timeline(480, tuple(changes), tuple(tempos))


_names = st.sampled_from(["", "Flute", "Flûte", "主旋律", "B♭ <Clarinet>"])
parts = st.builds(Part, _names, notes, st.integers(0, 127), st.booleans(), controls)
songs = st.builds(
    Song, st.just("test"), st.lists(parts, min_size=1, max_size=4).map(tuple), timelines(), key_signature=keys
).map(Song.numbered)
