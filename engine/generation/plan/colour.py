"""The colour of chords: the content's own sevenths and ninths on new chords, and richer or plainer ones on request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from melograft.engine.generation.tokens.bars import Bars, chord_code
from melograft.engine.generation.tokens.chord_names import NAMED_CHORDS
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import CHORD_STEPS, BarChords, transposed
from melograft.engine.music.harmony import Chord
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.qualities import MAJOR_SCALE, intervals_of

# Each quality's richer forms, of which the first that the scale has is taken.
type _Richer = dict[str, tuple[str, ...]]

_SEVENTHS: _Richer = {"maj": ("maj7", "7"), "min": ("min7",), "dim": ("hdim7",), "sus4": ("sus4(b7)",)}
_NINTHS: _Richer = {"maj7": ("maj9",), "7": ("9",), "min7": ("min9",)}
_ADDED_NINTHS: _Richer = {"maj": ("maj(9)",), "min": ("min(9)",)}
_TRIADS = ("maj", "min", "dim", "sus4")
_NAMES = {chord_code(chord): chord for chord in NAMED_CHORDS}


def written_chart(bars: Bars, content: Transcript, shifts: Ints, rng: np.random.Generator) -> list[BarChords]:
    """The chords of written bars. The network knows no ninths, so new chords get the content's share of each colour."""
    played = Counter(
        (c, shift) for chords, shift in zip(content.chart, content.shifts.tolist(), strict=True) for c in chords
    )
    own: Counter[Chord] = Counter()
    for (chord, shift), slots in played.items():
        if chord:
            own[chord.transposed(-shift)] += slots
    names = _NAMES | {chord_code(chord): chord for chord in own}
    chart = [[names[code] for code in bar["chords"][: -(-int(bar["steps"]) // CHORD_STEPS)].tolist()] for bar in bars]
    new = [chord for chord in dict.fromkeys(c for chords in chart for c in chords) if chord and chord not in own]
    coloured = {chord: chord for chord in new}
    for richer in (_SEVENTHS, _NINTHS, _ADDED_NINTHS):
        rich = {quality for qualities in richer.values() for quality in qualities}
        rich |= {"maj9", "9", "min9"} if richer is _SEVENTHS else set()
        share = sum(slots for chord, slots in own.items() if chord.quality in rich) / max(own.total(), 1)
        if share > (0.5 if richer is _SEVENTHS else 0):  # the network sees to a smaller share of sevenths
            coloured |= {chord: _richer(coloured[chord], richer) for chord in _some(new, share, rng)}
    return [
        transposed(tuple(c and coloured.get(c, c) for c in chords), shift)
        for chords, shift in zip(chart, shifts.tolist(), strict=True)
    ]


def recoloured(chart: Sequence[BarChords], amounts: Floats, shifts: Ints, rng: np.random.Generator) -> list[BarChords]:
    """Each bar with that share of its chords made richer, or with a negative amount plainer. Roots stay."""
    chart = list(chart)
    for amount in np.unique(amounts[amounts != 0]).tolist():
        bars = {bar: transposed(chart[bar], -int(shifts[bar])) for bar in np.flatnonzero(amounts == amount).tolist()}
        chords = dict.fromkeys(chord for chords in bars.values() for chord in chords if chord)
        changed = {chord: _richer(chord, _SEVENTHS | _NINTHS) if amount > 0 else _plainer(chord) for chord in chords}
        chosen = _some([chord for chord in chords if changed[chord] != chord], abs(amount), rng)
        for bar, own in bars.items():
            chart[bar] = transposed(tuple(changed[c] if c and c in chosen else c for c in own), int(shifts[bar]))
    return chart


def _some(chords: Sequence[Chord], share: float, rng: np.random.Generator) -> list[Chord]:
    return [chords[index] for index in rng.permutation(len(chords)).tolist()[: int(np.ceil(share * len(chords)))]]


def _richer(chord: Chord, forms: _Richer) -> Chord:
    """In C major or A minor."""
    options = (replace(chord, quality=quality) for quality in forms.get(chord.quality, ()))
    dominant = chord.quality == "maj" and not chord.tones <= set(MAJOR_SCALE) and chord.root in MAJOR_SCALE
    suitable = (
        c for c in options if c.tones - chord.tones <= set(MAJOR_SCALE) and not (dominant and c.quality == "maj7")
    )
    return next(suitable, chord)


def _plainer(chord: Chord) -> Chord:
    own = set(chord.intervals)
    quality = next((quality for quality in _TRIADS if own >= set(intervals_of(quality))), chord.quality)
    return Chord(chord.root, quality, chord.inversion * (chord.inversion in intervals_of(quality)))
