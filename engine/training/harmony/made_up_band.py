"""Made-up backing for known chords, since the labelled songs are all for piano or a single voice."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from melograft.engine.music.harmony import Chord, ChordSpan, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.training.data.known_harmony import KnownHarmony

RICHER = {
    "maj": ("7", "7", "7", "maj7", "maj7", "maj6", "sus4", "sus2", "aug", "sus4(b7)", "min", "dim7"),
    "min": ("min7", "min7", "min7", "min7", "min6", "hdim7", "dim", "minmaj7", "7", "maj"),
}


def with_richer_chords(labelled: KnownHarmony, rng: np.random.Generator) -> KnownHarmony:
    """Sevenths, sixths and inversions are rare in the labels, and common in a band."""
    share = rng.uniform(0, 0.6)

    def richer(span: ChordSpan) -> ChordSpan:
        chord = span.chord
        if chord.inversion or chord.quality not in RICHER or rng.random() > share:
            return span
        scale = set(next((key for _, end, key in labelled.keys if span.start < end), Key(chord.root)).scale)
        quality = str(rng.choice(RICHER[chord.quality]))
        choices = [
            Chord(chord.root, quality),
            replace(chord, inversion=int(rng.choice([*chord.intervals, 2]))),
        ]
        choice = choices[rng.random() < 0.25]
        return span._replace(chord=choice) if choice.tones <= scale | chord.tones or rng.random() < 0.3 else span

    return replace(labelled, chords=tuple(map(richer, labelled.chords)))


def with_blocks(labelled: KnownHarmony, rng: np.random.Generator) -> KnownHarmony:
    """A lead sheet as the app and most notation programs write one."""
    floor = int(rng.integers(36, 50))
    notes = [
        Note(start, end - start, pitch)
        for start, end, chord in labelled.chords
        for pitch in (_above(chord.bass, floor), *_voicing(chord, _above(chord.bass, floor) + 1))
    ]
    return replace(labelled, song=_with_notes(labelled.song, notes))


def with_band(labelled: KnownHarmony, rng: np.random.Generator, complete: bool = True) -> KnownHarmony:
    """A bass line and comping, in a new style every 16 chords. If `complete`, someone always comps."""
    song, notes = labelled.song, []
    for first in range(0, len(labelled.chords), 16):
        chords = labelled.chords[first : first + 16]
        if rng.random() < 0.85:
            notes += _bass_line(chords, song.ticks_per_quarter // 2, rng)
        for _ in range(int(rng.integers(complete, 3))):
            notes += _comping(chords, song.ticks_per_quarter // 2, rng)
        if labelled.keys and rng.random() < 0.5:
            notes += _counter_line(chords, labelled.keys[0].key, song.ticks_per_quarter // 2, rng)
    if rng.random() < 0.5:
        interval = int(rng.choice([-12, 12]))
        notes += list(song.parts[0].notes.transposed(interval))
    return replace(labelled, song=_with_notes(song, notes))


def as_a_hymn(labelled: KnownHarmony, rng: np.random.Generator) -> KnownHarmony:
    """Its chords alone, a beat or two each, with passing notes. The labelled songs seldom change chord so fast."""
    quarter, key = labelled.song.ticks_per_quarter, labelled.keys[0].key
    chords = [chord for chord, _ in groupby(span.chord for span in labelled.chords)]
    lengths = rng.choice([1, 2, 3], len(chords), p=[0.8, 0.15, 0.05]) * quarter
    floor, busy = int(rng.integers(52, 62)), rng.uniform(0, 0.3)
    spans, notes = [], []
    for chord, length, end in zip(chords, lengths.tolist(), lengths.cumsum().tolist(), strict=True):
        if not chord.inversion and rng.random() < 0.25:
            chord = replace(chord, inversion=chord.intervals[1])
        spans.append(ChordSpan(end - length, end, chord))
        for pitch in (_above(chord.bass, floor - 14), *_voicing(chord, floor + int(rng.integers(5)))):
            beside = [other for other in range(pitch - 2, pitch + 3) if other != pitch and other % 12 in key.scale]
            passing = quarter // 2 * (rng.random() < busy)
            notes.append(Note(end - length, length - passing, pitch))
            notes += [Note(end - passing, passing, int(rng.choice(beside)))] if passing else []
    song = Song(labelled.song.title, (Part("", Notes(notes)),), labelled.song.timeline)
    return KnownHarmony(song, tuple(spans), (KeySpan(0, song.end, key),), labelled.held_out)


def _with_notes(song: Song, notes: list[Note]) -> Song:
    return replace(song, parts=(*song.parts, Part("", Notes(notes))))


def _above(pitch_class: int, floor: int) -> int:
    return floor + (pitch_class - floor) % 12


def _voicing(chord: Chord, floor: int) -> list[int]:
    return sorted(_above(chord.root + step, floor) for step in chord.intervals)


def _strikes(span: ChordSpan, rhythm: list[int], eighth: int, legato: float) -> list[tuple[int, int]]:
    """The onsets and lengths of a rhythm, given in eighths, that repeats every eight of them."""
    onsets = [bar + step * eighth for bar in range(span.start, span.end, 8 * eighth) for step in rhythm]
    onsets = [onset for onset in onsets if onset < span.end]
    return [(a, max(1, int(legato * (b - a)))) for a, b in zip(onsets, [*onsets[1:], span.end], strict=False)]


def _bass_line(chords: tuple[ChordSpan, ...], eighth: int, rng: np.random.Generator) -> list[Note]:
    rhythms = ([0], [0, 4], [0, 3, 4], [0, 3, 4, 7], [0, 2, 4, 6], [0, 3, 6], [*range(8)], [0, 3, 5, 6, 7])
    rhythm, floor, legato = rhythms[rng.integers(len(rhythms))], int(rng.integers(26, 38)), rng.uniform(0.5, 1)
    wander, passing = rng.choice([0, 0.3, 0.8]), rng.choice([0, 0.5])
    notes = []
    for span, following in zip(chords, (*chords[1:], chords[0]), strict=True):
        chord, strikes = span.chord, _strikes(span, rhythm, eighth, legato)
        tones = chord.intervals
        for index, (onset, length) in enumerate(strikes):
            pitch = _above(chord.bass, floor)
            if 1 < index == len(strikes) - 1 and rng.random() < passing:
                pitch = _above(following.chord.bass, floor) + (-2, -1, 1, 2)[rng.integers(4)]
            elif index and not chord.inversion and rng.random() < wander:
                pitch += (tones[1], tones[2 % len(tones)], tones[2 % len(tones)] - 12, 12)[rng.integers(4)]
            notes.append(Note(onset, length, pitch))
    return notes


def _counter_line(chords: tuple[ChordSpan, ...], key: Key, eighth: int, rng: np.random.Generator) -> list[Note]:
    """Fills and riffs that wander through the scale, mostly landing on chord tones."""
    floor, density, notes = int(rng.integers(52, 72)), rng.uniform(0.15, 0.8), []
    for start, end, chord in chords:
        for onset in range(start, end, eighth):
            if rng.random() < density:
                choices = sorted(chord.tones) if rng.random() < 0.45 else key.scale
                pitch = _above(choices[rng.integers(len(choices))], floor)
                notes.append(Note(onset, int(eighth * rng.uniform(0.4, 2)), pitch))
    return notes


def _comping(chords: tuple[ChordSpan, ...], eighth: int, rng: np.random.Generator) -> list[Note]:
    rhythms = ([0], [0], [0, 2, 4, 6], [2, 6], [1, 3, 5, 7], [0, 3, 6], [0, 2, 3, 5, 6, 7], [*range(8)])
    broken = rng.random() < 0.25
    rhythm = rhythms[-1 if broken else rng.integers(len(rhythms))]
    floor, legato = int(rng.integers(46, 68)), 1 if len(rhythm) == 1 else rng.uniform(0.25, 1)
    power = rng.random() < 0.15
    notes = []
    for span in chords:
        voicing = _voicing(span.chord, floor)
        if power and span.chord in (Chord(span.chord.root), Chord(span.chord.root, "min")):
            voicing = [_above(span.chord.root, 40) + step for step in (0, 7, 12)]
        strikes = _strikes(span, rhythm, eighth, legato) or [(span.start, span.end - span.start)]
        for index, (onset, length) in enumerate(strikes):
            pitches = [voicing[index % len(voicing)]] if broken and len(strikes) >= len(voicing) else voicing
            notes += [Note(onset, length, pitch) for pitch in pitches]
    return notes
