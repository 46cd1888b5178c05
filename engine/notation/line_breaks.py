"""Where lines of music start. Left to fill each line in turn, an engraver strands a section's last bar."""

from itertools import accumulate, pairwise

from rich.cells import cell_len

from melograft.engine.notation.barring import WHOLE
from melograft.engine.notation.engraving import MARGIN, SPACING, SPACING_POWER
from melograft.engine.notation.notating import Bar, Notation

# About what the engraver gives each thing, in tenths of a millimetre. It breaks a line itself where they fall short.
_CLEF, _ACCIDENTAL, _BAR_LINE, _SIGNATURE = 85, 21, 30, 50
_HEAD, _LETTER, _CHORD_LETTER, _SILENT_BAR = 38, 18, 24, 200
_LEAST_LINE, _MOST_BARS = 3, 8  # a shorter section shares a line with the next


def section_breaks(bars: list[Bar]) -> list[int]:
    breaks = [0]
    for index, bar in enumerate(bars[:-1]):
        if bar.section and index - breaks[-1] >= _LEAST_LINE:
            breaks.append(index)
    return breaks[1:]


def line_breaks(notation: Notation, width: int) -> list[int]:
    """Each section starts a line, and its lines are about equally full, with four bars each where that suits."""
    bars, breaks = notation.bars, []
    for start, stop in pairwise([0, *section_breaks(bars), len(bars)]):
        room = width - 2 * MARGIN - _CLEF - _ACCIDENTAL * abs(bars[start].key.sharps) - _SIGNATURE * (start == 0)
        widths = [_width(notation, bar) for bar in bars[start:stop]]
        breaks += [start + cut for cut in _cuts(widths, room, pickup=bool(bars[start].start))]
    return breaks[1:]


def _cuts(widths: list[float], room: float, pickup: bool) -> list[int]:
    edges = list(accumulate(widths, initial=0.0))
    best = [(0.0, 0)]  # for each number of bars, the least cost and where its last line starts
    for stop in range(1, len(edges)):
        options = []
        for start in range(max(stop - _MOST_BARS, 0), stop):
            spare = 1 - (edges[stop] - edges[start]) / room
            if spare >= 0 or start == stop - 1:
                off_the_phrase = (0, 0.08, 0.03, 0.08)[(start - pickup) % 4] * (start > 0)
                options.append((best[start][0] + spare**2 + off_the_phrase, start))
        best.append(min(options))
    cuts = [len(widths)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[:0:-1]


def _width(notation: Notation, bar: Bar) -> float:
    width = 0.0 if bar.values else _SILENT_BAR
    for value in bar.values:
        needs = [_HEAD, 10 * SPACING * (1024 * (value.end - value.start) / WHOLE) ** SPACING_POWER]
        struck = value.note is not None and notation.notes[value.note].start == bar.line + value.start
        if struck and (sung := notation.words.get(value.note or 0)):
            needs.append(_LETTER * (cell_len(sung.syllable.text) + 1))
        width += max(needs)
    chords = sum(_CHORD_LETTER * (len(chord.symbol(bar.key)) + 1) for chord in bar.chords.values() if chord)
    return max(width, chords) + _BAR_LINE
