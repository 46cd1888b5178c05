"""Move a sheet to another key or mode, band and all."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.qualities import USUAL_QUALITIES, intervals_of, quality_of
from melograft.engine.music.sheet import Sheet

# For each semitone above the tonic, how it moves in going to the parallel minor, or major.
_TO_MINOR = np.array([0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, -1])
_TO_MAJOR = np.array([0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0])
_DOMINANT, _LEADING_NOTE = 7, 11
_QUALITY_OF = {frozenset(intervals_of(quality)): quality for quality in USUAL_QUALITIES}


def nearest_interval(semitones: int) -> int:
    return (semitones + 5) % 12 - 5


def in_key(sheet: Sheet, old: Key, new: Key, chosen: Flags | None = None) -> Sheet:
    """The `chosen` bars, or all, moved as `old` is moved to `new`."""
    if old == new:
        return sheet
    song, interval = sheet.song, nearest_interval(new.tonic - old.tonic)
    inside = np.ones(song.bar_count, bool) if chosen is None else chosen
    harmony = sheet.harmony

    def in_mode(key: Key) -> Key:
        return key if old.minor == new.minor else replace(key, minor=new.minor)

    def moves_at(tick: int) -> Ints:
        """By pitch class. The dominant keeps its leading note in minor."""
        key, chord = harmony.key_at(tick), harmony.chord_at(tick)
        moves = (_TO_MINOR if new.minor else _TO_MAJOR) * (key != in_mode(key))
        if new.minor and chord and (chord.root - key.tonic) % 12 in (_DOMINANT, _LEADING_NOTE):
            moves[_LEADING_NOTE] = 0
        return np.asarray(np.roll(moves, key.tonic))

    changes = np.unique([0, *(tick for start, end, _ in (*harmony.keys, *harmony.chords) for tick in (start, end))])
    table = np.array([moves_at(tick) for tick in changes.tolist()]) + interval

    def moved(notes: Notes) -> Notes:
        stretch = np.searchsorted(changes, notes.onset + song.timeline.early_ticks, "right") - 1
        return notes.transposed(table[stretch, notes.pitch % 12] * inside[song.bar_of(notes)])

    def chord_at(tick: int, chord: Chord) -> Chord:
        return (chord if old.minor == new.minor else _altered(chord, moves_at(tick), new.minor)).transposed(interval)

    parts = tuple(part if part.drums else replace(part, notes=moved(part.notes)) for part in song.parts)
    keys = tuple(
        span._replace(key=in_mode(span.key).transposed(interval).spelled_like(new))
        if inside[song.bar_at(span.start)]
        else span
        for span in harmony.keys
    )
    chords = tuple(
        span._replace(chord=chord_at(span.start, span.chord)) if inside[song.bar_at(span.start)] else span
        for span in harmony.chords
    )
    song = replace(song, parts=parts, key_signature=keys[0].key if inside[0] else song.key_signature)
    return replace(sheet, song=song, harmony=replace(harmony, keys=keys, chords=chords))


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
