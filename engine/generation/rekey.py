"""Move a sheet to another key or mode, band and all."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Notes
from melograft.engine.music.qualities import USUAL_QUALITIES, intervals_of, quality_of
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Progression

# For each semitone above the tonic, how it moves in going to the parallel minor, or major.
_TO_MINOR = np.array([0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, -1])
_TO_MAJOR = np.array([0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0])
_DOMINANT, _LEADING_NOTE = 7, 11
_QUALITY_OF = {frozenset(intervals_of(quality)): quality for quality in USUAL_QUALITIES}


def nearest_interval(semitones: int) -> int:
    return (semitones + 5) % 12 - 5


def in_briefed_key(sheet: Sheet, old: Key, brief: Brief, locked: frozenset[int] = frozenset()) -> Sheet:
    """In the key that is asked for, or that typed chords imply. Locked notes follow only a transposition asked for."""
    new = brief.key or (old if locked or isinstance(brief.chords, ChordSource) else _key_for(brief.chords, old))
    if old.minor != new.minor:
        sheet = _in_parallel_mode(sheet, new.minor, locked)
    return sheet.transposed(nearest_interval(new.tonic - old.tonic)) if new.tonic != old.tonic else sheet


def without_neighbour_keys(sheet: Sheet) -> Sheet:
    """A stretch in the relative or parallel key, or a fifth away, colours the main key and is not to be transposed."""
    main = sheet.harmony.key

    def is_near(key: Key) -> bool:
        return key.tonic == main.tonic or (key.major_tonic - main.major_tonic) % 12 in (0, 5, 7)

    keys = tuple(span._replace(key=main) if is_near(span.key) else span for span in sheet.harmony.keys)
    return replace(sheet, harmony=replace(sheet.harmony, keys=keys))


def _key_for(progression: Progression, key: Key) -> Key:
    """The key in which a tune in `key` could be sung over these chords: its own, unless they are plainly elsewhere."""
    tones = [tone for bar in progression for chord in bar if chord for tone in chord.tones]

    def suits(other: Key) -> float:
        scale = {*other.scale, (other.tonic - 1) % 12} if other.minor else set(other.scale)
        return sum(tone in scale for tone in tones) / max(len(tones), 1) + 0.1 * (other == key)

    return max(
        [key, replace(key, minor=not key.minor), *map(key.transposed, (7, 5, 2, 10, 9, 3, 4, 8, 11, 1, 6))], key=suits
    )


def _in_parallel_mode(sheet: Sheet, minor: bool, kept: frozenset[int]) -> Sheet:
    harmony = sheet.harmony

    def moves_at(tick: int) -> np.ndarray:
        """By pitch class. The dominant keeps its leading note in minor."""
        key, chord = harmony.key_at(tick), harmony.chord_at(tick)
        moves = (_TO_MINOR if minor else _TO_MAJOR) * (key.minor != minor)
        if minor and chord and (chord.root - key.tonic) % 12 in (_DOMINANT, _LEADING_NOTE):
            moves[_LEADING_NOTE] = 0
        return np.asarray(np.roll(moves, key.tonic))

    changes = np.unique([0, *(tick for start, end, _ in (*harmony.keys, *harmony.chords) for tick in (start, end))])
    table = np.array([moves_at(tick) for tick in changes.tolist()])

    def moved(notes: Notes) -> Notes:
        stretch = np.searchsorted(changes, notes.onset + sheet.song.ticks_per_quarter // 8, "right") - 1
        return notes.transposed(table[stretch, notes.pitch % 12] * ~np.isin(notes.id, list(kept)))

    parts = tuple(part if part.drums else replace(part, notes=moved(part.notes)) for part in sheet.song.parts)
    keys = tuple(span._replace(key=replace(span.key, minor=minor)) for span in harmony.keys)
    chords = tuple(span._replace(chord=_altered(span.chord, moves_at(span.start), minor)) for span in harmony.chords)
    return replace(sheet, song=replace(sheet.song, parts=parts), harmony=replace(harmony, keys=keys, chords=chords))


def _altered(chord: Chord, moves: np.ndarray, minor: bool) -> Chord:
    root, bass, *tones = (int(tone + moves[tone]) % 12 for tone in (chord.root, chord.bass, *chord.tones))
    if chord.quality not in USUAL_QUALITIES:
        own = ((chord.root + step) % 12 for step in chord.intervals)
        return Chord(root, quality_of(int(tone + moves[tone] - root) % 12 for tone in own), (bass - root) % 12)
    intervals = frozenset((tone - root) % 12 for tone in tones)
    quality = _QUALITY_OF.get(intervals) or ("min" if 3 in intervals else "maj")
    if quality == "dim" and not minor and chord.quality != "dim":  # minor's VII; major sings a dominant there
        root, quality = (root - 4) % 12, "7"
    return Chord(root, quality, (bass - root) % 12)
