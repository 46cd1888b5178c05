"""A piano and a bass that play a take's chords, where no band does."""

from collections.abc import Iterator

import numpy as np

from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.music.chart import CHORD_STEPS, stretches
from melograft.engine.music.grid import BEAT
from melograft.engine.music.harmony import Chord
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.take import Pattern
from melograft.engine.music.voicing import voiced

_NAMES = ("Accompaniment", "Accompaniment bass")
_PIANO, _FINGERED_BASS = 0, 33
Stroke = tuple[int, int, list[int]]  # first step, last step, pitches


def written_accompaniment(song: Song) -> list[Part]:
    """The parts that `accompaniment` wrote. They come as a pair, so one such name alone is the composer's own."""
    parts = [part for part in song.parts if part.name in _NAMES]
    return parts if tuple(part.name for part in parts) == _NAMES else []


def accompaniment(lead: LeadSheet, pattern: Pattern) -> list[Part]:
    if pattern == Pattern.NONE:
        return []
    piano: list[Note] = []
    bass: list[Note] = []
    for bar, chords in enumerate(lead.chart):
        steps, split, compound = (int(of[bar]) for of in (lead.grid.steps, lead.grid.split, lead.grid.compound))
        start, end = lead.grid.lines[bar : bar + 2].tolist()
        ticks = start + lead.feel.swinging(np.arange(steps + 1) / BEAT) * BEAT / steps * (end - start)
        ticks = ticks.round().clip(0, end).astype(int).tolist()
        for chord, slots in stretches(chords):
            span = range(slots.start * CHORD_STEPS, min(slots.stop * CHORD_STEPS, steps))
            if not chord:
                continue
            low, *upper = voiced(chord)
            strokes = [(span.start, span.stop, upper)], [(span.start, span.stop, [low - 12 * (low > 45)])]
            if lead.last_chord is None or ticks[span.stop] <= lead.last_chord:
                # Three beats make one swing of the arm, not two.
                strong = [0] if steps == 3 * BEAT else [0, split]
                eighth = 4 if compound else 6
                strokes = list(_piano(pattern, upper, span, strong, eighth)), list(_bass(pattern, chord, span, strong))
            for notes, played, touch in zip((piano, bass), strokes, (52, 72), strict=True):
                for first, last, pitches in played:
                    velocity = touch + 6 * (first == 0) + 4 * (first % BEAT == 0)
                    if (length := ticks[last] - ticks[first]) > 0:
                        notes += [Note(ticks[first], length, pitch, velocity) for pitch in pitches]
    parts = map(Part, _NAMES, (Notes(piano), Notes(bass)), (_PIANO, _FINGERED_BASS), strict=True)
    return [part for part in parts if len(part.notes)]


def _piano(pattern: Pattern, upper: list[int], span: range, strong: list[int], eighth: int) -> Iterator[Stroke]:
    if pattern == Pattern.BALLAD:
        yield from ((first, last, upper) for first, last in _struck(span, range(0, span.stop, BEAT)))
    elif pattern == Pattern.ARPEGGIO:
        wave = [upper[-1] - 12, *upper, *upper[-2::-1]]
        for index, (first, last) in enumerate(_struck(span, range(0, span.stop, eighth))):
            yield first, last, [wave[index % len(wave)]]
    elif pattern == Pattern.PULSE:
        yield from (
            (first, max(last - 2, first + 1), upper) for first, last in _struck(span, range(0, span.stop, eighth))
        )
    else:
        pah = BEAT if span.stop > 2 * BEAT and eighth == 6 or len(strong) == 1 else eighth
        yield from (
            (step, min(step + pah * 2 // 3, span.stop), upper)
            for step in span
            if step % pah == 0 and step not in strong
        )


def _bass(pattern: Pattern, chord: Chord, span: range, strong: list[int]) -> Iterator[Stroke]:
    """The chord's bass where it changes; on a later strong beat its fifth, unless the pattern is a steady pulse."""
    low = voiced(chord)[0]
    low -= 12 * (low > 45)
    has_fifth = not chord.inversion and (chord.root + 7) % 12 in chord.tones and pattern != Pattern.PULSE
    beats = range(0, span.stop, BEAT) if pattern == Pattern.PULSE else strong
    for index, (first, last) in enumerate(_struck(span, beats)):
        fifth = low + 7 - 12 * (low > 39)
        yield (
            first,
            min(last, first + BEAT) if pattern == Pattern.OOM_PAH else last,
            [fifth if index and has_fifth else low],
        )


def _struck(span: range, steps: range | list[int]) -> list[tuple[int, int]]:
    """The span cut at those steps."""
    cuts = [span.start, *(step for step in steps if span.start < step < span.stop), span.stop]
    return list(zip(cuts, cuts[1:], strict=False))
