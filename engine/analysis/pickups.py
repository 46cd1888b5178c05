"""The notes before a bar line that belong to the phrase after it."""

import numpy as np

from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Song

_CLIP_BARS = 16


def pickup_ticks(song: Song, tune: Notes, bar: int) -> int:
    """How long before that bar's line the tune sets off after its deepest breath; always less than a bar."""
    if not 0 < bar < song.bar_count:
        return 0
    before, line, after = song.bar_lines[bar - 1 : bar + 2].tolist()
    quarter = song.ticks_per_quarter
    early, whole = song.timeline.early_ticks, after - line
    near = tune.starting_in(before - whole, after).as_line()
    # A file may open with a short bar that holds nothing but the pickup.
    earliest = before if bar == 1 and line < whole else before + early
    first, last = np.searchsorted(near.onset, (earliest, line - early)).tolist()
    if first >= last:
        return 0
    # The breath before a note: the wait since the last one began, with silence counted twice.
    waits = np.diff(near.onset, prepend=near.onset[0] - 2 * whole)
    breaths = waits + np.append(0, near.onset[1:] - near.end[:-1])
    deepest = first + int(breaths[first:last].argmax())
    if near.onset[first] == tune.onset[0] and last < len(near):  # the tune's very first notes
        return int(line - tune.onset[0])
    if near.end[last - 1] > line + quarter // 2 and deepest == last - 1:
        leads_on = line - near.onset[deepest] <= quarter and breaths[deepest] >= 2 * quarter
    else:
        leads_on = last < len(near) and breaths[deepest] >= 1.3 * breaths[last] and breaths[last] <= 3 * quarter
    return line - int(near.onset[deepest]) if leads_on and waits[deepest] >= 0.9 * quarter else 0


def upbeat_bars(song: Song, tune: Notes) -> int:
    """How many bars lead in, if the song opens with nothing but a pickup of at most half a bar; otherwise 0."""
    if not len(tune):
        return 0
    early, first = song.timeline.early_ticks, int(tune.onset[0])
    bar = int(song.bar_at(first + early)) + 1
    if bar >= song.bar_count or song.pitched_notes.onset[0] < song.bar_lines[bar - 1] - early:
        return 0
    # A clip comes in pairs of bars, so a first bar that the band plays and that makes up a pair is the phrase's own.
    accompanied, bars = song.pitched_notes.onset[0] < first - early, song.bar_count - bar + 1
    if accompanied and bars <= _CLIP_BARS and bars % 2 == 0 and not song.lead_in:
        return 0
    line, after = song.bar_lines[bar : bar + 2].tolist()
    return bar if line - first <= (after - line) / 2 + early and tune.onset[-1] >= line - early else 0
