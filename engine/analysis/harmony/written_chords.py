"""Chords that a file spells out, as blocks in a part named Chords."""

from functools import cache
from itertools import pairwise

import numpy as np

from melograft.engine.music.harmony import Chord, ChordSpan
from melograft.engine.music.notes import Notes
from melograft.engine.music.qualities import USUAL_QUALITIES, changes_in, quality_of
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Song
from melograft.engine.music.voicing import HIGHEST_BASS

# A band's notes are chord tones about four times in five, and unrelated notes one time in four.
LEAST_AGREEMENT = 0.45
_CHANGES_HEARD = 200


def written_chords(song: Song) -> tuple[ChordSpan, ...]:
    """Empty unless such a part holds block chords that the rest of the band does not contradict."""
    parts = [part for part in song.parts if not part.drums and len(part.notes)]
    named = next((part for part in parts if part.name.casefold() == CHORDS_NAME.casefold()), None)
    if named is None:
        return ()
    chords = block_chords(named.notes, song.ticks_per_quarter)
    band = Notes.joined(p.notes for p in parts if p is not named and p.name.casefold() != MELODY_NAME.casefold())
    if not chords or _agreement(named.notes, chords)[1] < 0.8:
        return ()
    # A lone line may be the tune under another name, and a tune may clash or start before the chords.
    if len(band.as_line()) < 0.9 * len(band):
        covered, agreeing = _agreement(band, chords)
        if covered < 0.5 or agreeing < LEAST_AGREEMENT * covered:
            return ()
    return () if _leaves_the_bass(named.notes, chords, band, song.ticks_per_quarter) else _held(chords, song)


def block_chords(notes: Notes, ticks_per_quarter: int) -> list[ChordSpan]:
    """A span for each group of notes that are struck together and make a chord."""
    firsts = np.flatnonzero(np.diff(notes.onset, prepend=-ticks_per_quarter) > ticks_per_quarter // 16)
    starts = notes.onset[firsts]
    ends = np.maximum.reduceat(notes.end, firsts)
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    tones = np.bitwise_or.reduceat(1 << notes.pitch % 12, firsts)
    basses = np.minimum.reduceat(notes.pitch, firsts) % 12
    counts = np.diff(firsts, append=len(notes))
    chords = map(_chord_of, tones.tolist(), basses.tolist(), (counts > np.bitwise_count(tones)).tolist(), strict=True)
    return [ChordSpan(a, b, chord) for a, b, chord in zip(starts.tolist(), ends.tolist(), chords, strict=True) if chord]


def sound_of(chord: Chord) -> tuple[int, int]:
    """Its tones as bits, and its bass: all that the notes can tell of it."""
    return chord.tone_bits, chord.bass


@cache
def _chord_of(tones: int, bass: int, doubled: bool) -> Chord | None:
    """The plainest name for that sound. A rare one needs a doubled tone, which a few passing notes would lack."""
    usual = _usual_chords().get((tones, bass))
    if usual and (usual.inversion in usual.intervals or len(usual.intervals) < 4) or tones.bit_count() < 2:
        return usual
    rare = []
    for root in (tone for tone in range(12) if tones >> tone & 1):
        inversion, intervals = (bass - root) % 12, {(tone - root) % 12 for tone in range(12) if tones >> tone & 1}
        rare += [Chord(root, quality_of(steps), inversion) for steps in (intervals, intervals - {inversion})]
    chord = min((x for x in rare if len(x.intervals) > 1), key=_oddness)
    if usual and _oddness(usual) < _oddness(chord):
        return usual
    return chord if doubled or usual or _oddness(chord) <= 2 and len(chord.intervals) > 3 else None


def _oddness(chord: Chord) -> float:
    """G7b9 is plainer than G#dim7/G, and G9sus4 than Dm7/G."""
    return changes_in(chord.quality) + (
        0 if not chord.inversion else 1.1 if chord.inversion in chord.intervals else 1.5
    )


@cache
def _usual_chords() -> dict[tuple[int, int], Chord]:
    """By their sound: root position, then an inversion, then a chord over a foreign bass."""

    def oddness(chord: Chord) -> int:
        # A ninth in the bass counts as foreign: F/G, and not Fadd9/G.
        return (chord.inversion != 0) + (chord.inversion not in {*chord.intervals} - {2})

    chords = [Chord(root, quality, bass) for quality in USUAL_QUALITIES for root in range(12) for bass in range(12)]
    return {sound_of(chord): chord for chord in reversed(sorted(chords, key=oddness))}


def _agreement(notes: Notes, chords: list[ChordSpan]) -> tuple[float, float]:
    """The shares of the notes' time that lie under a chord, and on one of its tones."""
    starts, ends, tones = np.array([(start, end, sound_of(chord)[0]) for start, end, chord in chords]).T
    middle = notes.onset + notes.duration // 2
    under = np.searchsorted(starts, middle, "right") - 1
    covered = under >= 0
    covered &= middle < ends[under] + 3 * (ends - starts)[under]  # a stab stands for longer than it sounds
    agreeing = covered & (tones[under] >> notes.pitch % 12 & 1 == 1)
    return float(np.average(covered, weights=notes.duration)), float(np.average(agreeing, weights=notes.duration))


def _leaves_the_bass(notes: Notes, chords: list[ChordSpan], band: Notes, quarter: int) -> bool:
    """A hand that comps over a bass player takes any inversion, and often no root, so it does not spell the chords."""
    starts = np.array([span.start for span in chords])
    firsts = np.searchsorted(notes.onset, starts)
    lowest = np.minimum.reduceat(notes.pitch, firsts)
    changes = np.array([True, *(a.chord != b.chord for a, b in pairwise(chords))])
    if lowest.max() <= HIGHEST_BASS and changes.mean() > 0.5:
        return False
    # The lowest note of the band within a beat of each change, whether struck or still held.
    low = band[band.pitch < np.median(lowest) + 5]
    below = np.full(len(starts), 128)
    for index in np.flatnonzero(changes)[:_CHANGES_HEARD].tolist():
        near = (low.onset < starts[index] + quarter) & (low.end > starts[index] + quarter // 4)
        below[index] = low.pitch[near].min(initial=128)
    under = below < lowest
    other = under & ((below - lowest) % 12 != 0)
    tolerated = 0.4 if lowest.max() <= HIGHEST_BASS else 0.1
    return bool(under.sum() >= min(int(changes.sum()), _CHANGES_HEARD) / 3 and other.sum() > tolerated * under.sum())


def _held(chords: list[ChordSpan], song: Song) -> tuple[ChordSpan, ...]:
    """Stabs and lifted hands leave gaps that are not silences, and strike again what is still one chord."""
    quarter = song.ticks_per_quarter
    spans = [chords[0]]
    for before, span in zip(chords, chords[1:], strict=False):
        gap, stab = span.start - before.end, before.end - before.start < quarter
        if gap < (4 * quarter if stab else quarter):
            spans[-1] = spans[-1]._replace(end=span.start)
            if span.chord == before.chord and (gap or stab):
                span = span._replace(start=spans.pop().start)
        spans.append(span)
    return tuple(spans)
