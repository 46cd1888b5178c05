"""Chords written out as notes."""

from melograft.engine.music.harmony import Chord, Harmony
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.qualities import tensions_of
from melograft.engine.music.song import CHORDS_NAME, Part

_LOWEST_BASS, _LOWEST_UPPER = 40, 54
HIGHEST_BASS = _LOWEST_BASS + 11


def voiced(chord: Chord) -> list[int]:
    """The bass, then the chord within one fixed octave, so that its voices move by small steps."""
    bass = _LOWEST_BASS + (chord.bass - _LOWEST_BASS) % 12
    upper = {_LOWEST_UPPER + (tone - _LOWEST_UPPER) % 12 for tone in chord.tones}
    # A tension a semitone from another voice is mud there, and colour an octave higher.
    tensions = {(chord.root + step) % 12 for step in tensions_of(chord.quality)}
    return [bass, *sorted(x + 12 * (x % 12 in tensions and bool({x - 1, x + 1} & upper)) for x in upper)]


def chords_part(harmony: Harmony, first_id: int = 0) -> Part:
    """Block chords, bass lowest."""
    notes = [Note(start, end - start, pitch, 64) for start, end, chord in harmony.chords for pitch in voiced(chord)]
    return Part(CHORDS_NAME, Notes(notes).numbered(first_id))
