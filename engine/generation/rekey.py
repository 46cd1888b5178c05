"""Move a sheet to another key or mode, band and all."""

from dataclasses import replace

import numpy as np

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.chart import triad
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.qualities import USUAL_QUALITIES, intervals_of, quality_of
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, Progression

# For each semitone above the tonic, how it moves in going to the parallel minor, or major.
_TO_MINOR = np.array([0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, -1])
_TO_MAJOR = np.array([0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0])
_DOMINANT, _LEADING_NOTE = 7, 11
_SLIGHTLY, _PLAINLY = 0.1, 0.26
_QUALITY_OF = {frozenset(intervals_of(quality)): quality for quality in USUAL_QUALITIES}


def nearest_interval(semitones: int) -> int:
    return (semitones + 5) % 12 - 5


def briefed_key(brief: Brief, own: Key, may_move: bool = True) -> Key:
    """The key that is asked for. With none, a tune that `may_move` goes to typed chords that are plainly elsewhere."""
    return brief.key or (
        _key_for(brief.chords, own, _SLIGHTLY) if may_move and isinstance(brief.chords, tuple) else own
    )


def check_chords_suit(chords: Progression, key: Key) -> None:
    """Borrowed chords are welcome beside the key's own tonic chord."""
    tonic = triad(key, 0)
    at_home = any(chord and chord.root == tonic.root and tonic.tones <= chord.tones for bar in chords for chord in bar)
    if not at_home and (other := _key_for(chords, key, _PLAINLY)) != key:
        raise ImpossibleLimits(f"The typed chords are in {other}, not in {key}. Change the chords or the key.")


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
        stretch = np.searchsorted(changes, notes.onset + song.ticks_per_quarter // 8, "right") - 1
        return notes.transposed(table[stretch, notes.pitch % 12] * inside[song.bar_of(notes)])

    def chord_at(tick: int, chord: Chord) -> Chord:
        return (chord if old.minor == new.minor else _altered(chord, moves_at(tick), new.minor)).transposed(interval)

    parts = tuple(part if part.drums else replace(part, notes=moved(part.notes)) for part in song.parts)
    keys = tuple(
        span._replace(key=in_mode(span.key).transposed(interval)) if inside[song.bar_at(span.start)] else span
        for span in harmony.keys
    )
    chords = tuple(
        span._replace(chord=chord_at(span.start, span.chord)) if inside[song.bar_at(span.start)] else span
        for span in harmony.chords
    )
    song = replace(song, parts=parts, key_signature=keys[0].key if inside[0] else song.key_signature)
    return replace(sheet, song=song, harmony=replace(harmony, keys=keys, chords=chords))


def without_neighbour_keys(sheet: Sheet) -> Sheet:
    """A stretch in the relative or parallel key, or a fifth away, colours the main key and is not to be transposed."""
    main = sheet.harmony.key

    def is_near(key: Key) -> bool:
        return key.tonic == main.tonic or (key.major_tonic - main.major_tonic) % 12 in (0, 5, 7)

    keys = tuple(span._replace(key=main) if is_near(span.key) else span for span in sheet.harmony.keys)
    return replace(sheet, harmony=replace(sheet.harmony, keys=keys))


def _key_for(progression: Progression, key: Key, margin: float) -> Key:
    """`key`, unless another holds more of the chords' tones by that share."""
    tones = [tone for bar in progression for chord in bar if chord for tone in chord.tones]

    def suits(other: Key) -> float:
        scale = {*other.scale, (other.tonic - 1) % 12} if other.minor else set(other.scale)
        return sum(tone in scale for tone in tones) / max(len(tones), 1) + margin * (other == key)

    return max(
        [key, replace(key, minor=not key.minor), *map(key.transposed, (7, 5, 2, 10, 9, 3, 4, 8, 11, 1, 6))], key=suits
    )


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
