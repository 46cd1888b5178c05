"""The content's band, rearranged: each bar of a take is played as a bar of the content was."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from melograft.engine.arranging.accompaniment import written_accompaniment
from melograft.engine.arranging.expression import Passage, joined_controls
from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.music.chart import chart_of, fitted, transposed
from melograft.engine.music.grid import Grid
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.rekey import nearest_interval
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part


@dataclass
class _Stretch:
    """Unbroken music of the content, and where it goes."""

    start: int
    end: int
    offset: int
    transposition: int
    change: tuple[Chord | None, Chord] | None  # the chord that it was played to, and the one that it must now suit
    held: bool  # the final chord


def band_of(sheet: Sheet) -> list[Part]:
    """All that is neither the tune nor what a graft writes afresh: its block chords and its own accompaniment."""
    band, written = [], written_accompaniment(sheet.song)
    for part in sheet.song.parts:
        notes = part.notes[~np.isin(part.notes.id, sheet.tune.id)]
        leftovers = len(notes) < 0.1 * len(part.notes)
        if len(notes) and not (is_block_chords(part, sheet) or leftovers or part in written):
            band.append(as_backing(replace(part, notes=notes)))
    return band


def is_block_chords(part: Part, sheet: Sheet) -> bool:
    return part.name.capitalize() == CHORDS_NAME and len(np.unique(part.notes.onset)) <= 1.5 * len(sheet.harmony.chords)


def as_backing(part: Part) -> Part:
    """Under a name that will not be taken for the take's own tune or chords."""
    name = part.name.capitalize()
    return replace(part, name=f"{name} backing") if name in (MELODY_NAME, CHORDS_NAME) else part


def rearranged(band: list[Part], content: Sheet, lead: LeadSheet) -> list[Part]:
    stretches = list(_stretches(content, lead))
    passages = [Passage(s.start, s.start + 1 if s.held else s.end, s.offset) for s in stretches]
    parts = (
        replace(part, notes=_notes(part, stretches, content, lead), controls=joined_controls(part, passages))
        for part in band
    )
    return [part for part in parts if len(part.notes)]


def _stretches(content: Sheet, lead: LeadSheet) -> Iterator[_Stretch]:
    grid, current = Grid.of(content.song), None
    chart = chart_of(content.harmony, grid)
    for bar, (source, chords) in enumerate(zip(lead.backing_bars.tolist(), lead.chart, strict=True)):
        start, end = lead.grid.lines[bar : bar + 2].tolist()
        offset = start - int(grid.lines[source])
        transposition = nearest_interval(int(lead.transpositions[bar]))
        played = fitted(transposed(chart[source], transposition), int(lead.grid.steps[bar]))
        for slot, (old, new) in enumerate(zip(played, chords, strict=True)):
            first, last = (start + (end - start) * i // len(chords) - offset for i in (slot, slot + 1))
            held = lead.last_chord is not None and first + offset >= lead.last_chord
            change = (old, new) if new and (old != new or held) else None
            stretch = _Stretch(
                first, last if held else min(last, int(grid.lines[source + 1])), offset, transposition, change, held
            )
            if current and (current.held or replace(current, start=first, end=stretch.end) == stretch):
                current.end = stretch.end + offset - current.offset
            elif stretch.end > first:
                if current:
                    yield current
                current = stretch
    if current:
        yield current


def _notes(part: Part, stretches: list[_Stretch], content: Sheet, lead: LeadSheet) -> Notes:
    quarter, table, onsets, ends = (
        lead.timeline.ticks_per_quarter,
        part.notes.table,
        part.notes.onset,
        part.notes.end,
    )
    early = quarter // 10  # a note played a hair early belongs with what follows
    doubles = np.zeros(len(table), bool) if part.drums else doubling(part.notes, content)
    pieces = []
    for stretch in stretches:
        start, end, offset = stretch.start, stretch.end, stretch.offset
        first, last = np.searchsorted(onsets, (start - early, end if stretch is stretches[-1] else end - early))
        # What is still sounding at a join is struck again, or pads and basses would drop out.
        carried = np.flatnonzero(ends[: 0 if part.drums else first] > start + quarter // 2)
        if stretch.held and first < last:  # one stroke each: on the beat, or the part's next if it has none there
            stroke = start if part.drums or len(carried) else onsets[first]
            last = np.searchsorted(onsets, stroke + early)
        rows = np.append(carried, np.arange(first, last))
        bar = np.searchsorted(lead.grid.lines[1:-1], np.maximum(onsets[rows], start) + offset + early, "right")
        rows = rows[~doubles[rows] | lead.same_tune[bar]]
        piece = table[rows]
        piece[:, 0] = np.maximum(np.where((rows < first) | stretch.held, start, onsets[rows]) + offset, 0)
        released = end if stretch.held and not part.drums else np.minimum(ends[rows], end)
        piece[:, 1] = np.maximum(released + offset - piece[:, 0], 1)
        if not part.drums:
            piece[:, 2] += stretch.transposition
            if stretch.change:
                key = lead.harmony.key_at(start + offset)
                piece[:, 2] += _chord_moves(*stretch.change, key, stretch.held)[piece[:, 2] % 12]
        pieces.append(piece)
    joined = np.concatenate(pieces)
    return _without_overlaps(joined[(joined[:, 2] >= 0) & (joined[:, 2] < 128)])


def _without_overlaps(table: Ints) -> Notes:
    """A pitch is let go before it is struck again, so that no join can leave it hanging."""
    table = table[np.lexsort((table[:, 0], table[:, 2]))]
    room = np.where(np.diff(table[:, 2]) == 0, np.diff(table[:, 0]), table[:-1, 1])
    table[:-1, 1] = np.minimum(table[:-1, 1], room)
    return Notes(table[table[:, 1] > 0])


def doubling(notes: Notes, content: Sheet, in_harmony: bool = True) -> Flags:
    """Notes that double the old tune, or sing `in_harmony` with it, and so would fight a new one."""
    song = content.song
    onsets, of_note = np.unique(np.rint(notes.onset / (song.ticks_per_quarter / 12)), return_inverse=True)
    ticks, tune = onsets * song.ticks_per_quarter / 12, content.top_line
    near = song.ticks_per_quarter / 8
    match = np.minimum(np.searchsorted(tune.onset, ticks - near), len(tune) - 1)
    together = np.abs(tune.onset[match] - ticks) <= near
    bar = song.bar_at(ticks + near)
    shared, own, sung = (
        np.bincount(x, weights, song.bar_count)
        for x, weights in ((bar, together), (bar, None), (song.bar_of(tune), None))
    )
    both = (own > 0) & (sung > 0)
    follows = in_harmony and shared[both].sum() > 0.85 * np.maximum(own, sung)[both].sum()
    unison = np.bincount(
        bar[of_note], together[of_note] & ((notes.pitch - tune.pitch[match[of_note]]) % 12 == 0), len(own)
    )
    return np.asarray(
        (both & (follows | (sung >= 3) & (unison >= 0.9 * np.maximum(own, sung)) & (shared >= 0.9 * own)))[bar[of_note]]
    )


@cache
def _chord_moves(old: Chord | None, new: Chord, key: Key, only_chord_tones: bool) -> Ints:
    """For each pitch class, its move to the like place in the new chord; passing notes stay in the scale."""
    interval = nearest_interval(new.root - old.root) if old else 0
    moves = []
    for tone in range(12):
        goals = new.tones if only_chord_tones or not old or tone in old.tones else new.tones | set(key.scale)
        moves.append(interval + min((nearest_interval(goal - tone - interval) for goal in sorted(goals)), key=abs))
    if old:
        moves[old.bass] = nearest_interval(new.bass - old.bass) if old.inversion else interval
    return np.array(moves)
