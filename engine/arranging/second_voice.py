"""A harmony above or below a tune, in its rhythm."""

from melograft.engine.music.chart import triad
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Note, Notes

_INTERVALS = (3, 4, 8, 9, 5, 7)  # thirds, then sixths, and a fourth or fifth only where those will not do
_BEYOND = 5  # how far outside the tune's range its harmony may go, so that a like voice can sing it
_SOFTER = 0.85


def second_voice(tune: Notes, harmony: Harmony, quarter: int, above: bool) -> Notes:
    """On the chord, except where the tune passes quickly between its tones. With no room left, it sings in unison."""
    if not len(tune):
        return tune
    reach = range(max(int(tune.pitch.min()) - _BEYOND, 0), min(int(tune.pitch.max()) + _BEYOND, 127) + 1)

    def pitch_for(note: Note) -> int:
        tick = note.onset + min(note.duration // 2, quarter // 2)  # a pushed note belongs to the next chord
        key = harmony.key_at(tick)
        chord = harmony.chord_at(tick) or triad(key, 0)
        passing = note.pitch % 12 not in chord.tones and note.duration < quarter
        tones = chord.scale_in(key) if passing else chord.tones
        options = (note.pitch + (interval if above else -interval) for interval in _INTERVALS)
        return next((pitch for pitch in options if pitch % 12 in tones and pitch in reach), note.pitch)

    return tune.replaced(pitch=list(map(pitch_for, tune)), velocity=(tune.velocity * _SOFTER).clip(1))
