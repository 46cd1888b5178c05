"""The content's band, rearranged: each bar of a take is played as its home was."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from melograft.engine.generation.accompaniment import ACCOMPANIMENT_NAMES
from melograft.engine.generation.chart import fitted, transposed
from melograft.engine.generation.rekey import nearest_interval
from melograft.engine.generation.staging import Staging
from melograft.engine.music.controls import (
    BEND,
    CONTROLLER,
    EXPRESSION,
    PARAMETER_CONTROLLERS,
    PRESSURE,
    PROGRAM,
    SUSTAIN,
    VOLUME,
    Control,
    Controls,
)
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part

_MODULATION = 1
_AT_REST = {_MODULATION: 0, VOLUME: 100, EXPRESSION: 127, SUSTAIN: 0}
_PEDAL_UP = Control(0, CONTROLLER, SUSTAIN, 0)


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
    """All that is neither the tune nor what a take writes afresh: its block chords and accompaniment."""
    band = []
    for part in sheet.song.parts:
        notes = part.notes[~np.isin(part.notes.id, sheet.tune.id)]
        name = part.name.capitalize()
        blocks = name == CHORDS_NAME and len(np.unique(notes.onset)) <= 1.5 * len(sheet.harmony.chords)
        leftovers = len(notes) < 0.1 * len(part.notes)
        if len(notes) and not (blocks or leftovers or part.name in ACCOMPANIMENT_NAMES):
            band.append(
                replace(part, notes=notes, name=f"{name} backing" if name in (MELODY_NAME, CHORDS_NAME) else part.name)
            )
    return band


def rearranged(band: list[Part], staging: Staging) -> list[Part]:
    stretches = list(_stretches(staging))
    parts = (
        replace(part, notes=_notes(part, stretches, staging), controls=_controls(part, stretches)) for part in band
    )
    return [part for part in parts if len(part.notes)]


def _stretches(staging: Staging) -> Iterator[_Stretch]:
    score, current = staging.content, None
    for bar, (home, chords) in enumerate(zip(staging.bars["home"].tolist(), staging.chart, strict=True)):
        start, end = staging.lines[bar : bar + 2].tolist()
        offset = start - int(score.lines[home])
        transposition = nearest_interval(int(staging.shifts[bar] - score.shifts[home]))
        played = fitted(transposed(score.chart[home], transposition), int(staging.bars["steps"][bar]))
        for slot, (old, new) in enumerate(zip(played, chords, strict=True)):
            first, last = (start + (end - start) * i // len(chords) - offset for i in (slot, slot + 1))
            held = staging.last_chord is not None and first + offset >= staging.last_chord
            change = (old, new) if new and (old != new or held) else None
            stretch = _Stretch(
                first, last if held else min(last, int(score.lines[home + 1])), offset, transposition, change, held
            )
            if current and (current.held or replace(current, start=first, end=stretch.end) == stretch):
                current.end = stretch.end + offset - current.offset
            elif stretch.end > first:
                if current:
                    yield current
                current = stretch
    if current:
        yield current


def _notes(part: Part, stretches: list[_Stretch], staging: Staging) -> Notes:
    quarter, table, onsets, ends = (
        staging.timeline.ticks_per_quarter,
        part.notes.table,
        part.notes.onset,
        part.notes.end,
    )
    early = quarter // 10  # a note played a hair early belongs with what follows
    shadows = np.zeros(len(table), bool) if part.drums else _shadows(part.notes, staging)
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
        bar = np.searchsorted(staging.lines[1:-1], np.maximum(onsets[rows], start) + offset + early, "right")
        rows = rows[~shadows[rows] | staging.unchanged[bar]]
        piece = table[rows]
        piece[:, 0] = np.maximum(np.where((rows < first) | stretch.held, start, onsets[rows]) + offset, 0)
        released = end if stretch.held and not part.drums else np.minimum(ends[rows], end)
        piece[:, 1] = np.maximum(released + offset - piece[:, 0], 1)
        if not part.drums:
            piece[:, 2] += stretch.transposition
            if stretch.change:
                key = staging.harmony.key_at(start + offset)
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


def _shadows(notes: Notes, staging: Staging) -> Flags:
    """Notes that double or harmonise the old tune in its own rhythm, and so would fight a new one."""
    score = staging.content
    onsets, of_note = np.unique(np.rint(notes.onset / (score.sheet.song.ticks_per_quarter / 12)), return_inverse=True)
    ticks, tune = onsets * score.sheet.song.ticks_per_quarter / 12, score.notes
    near = score.sheet.song.ticks_per_quarter / 8
    match = np.minimum(np.searchsorted(tune.onset, ticks - near), len(tune) - 1)
    together = np.abs(tune.onset[match] - ticks) <= near
    bar = score.sheet.song.bar_at(ticks + near)
    shared, own, sung = (
        np.bincount(x, weights, len(score.bars))
        for x, weights in ((bar, together), (bar, None), (score.note_bars, None))
    )
    both = (own > 0) & (sung > 0)
    follows = 2 * shared[both].sum() > 0.8 * (own + sung)[both].sum()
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


def _controls(part: Part, stretches: list[_Stretch]) -> Controls:
    """At each join, the channel is put as the content had it there."""
    if not len(part.controls):
        return part.controls
    kinds, numbers = part.controls.table[:, 1:3].T
    at_rest = [
        (-1, CONTROLLER, number, value) for number, value in _AT_REST.items() if number in numbers[kinds == CONTROLLER]
    ]
    at_rest += [
        (-1, kind, *data)
        for kind, data in ((BEND, (0, 64)), (PRESSURE, (0, 0)), (PROGRAM, (part.program, 0)))
        if kind in kinds
    ]
    controls = Controls.joined([Controls(at_rest), part.controls])

    @cache
    def state(tick: int) -> list[Control]:
        return list(controls.state_at(max(tick, 0)).shifted(-max(tick, 0)))

    pieces, left, joined_at = [], set[Control](), None
    for stretch in stretches:
        start = max(stretch.start + stretch.offset, 0)
        lifted: list[Control] = [_PEDAL_UP] if joined_at is not None and (-1, *_PEDAL_UP[1:]) in at_rest else []
        pedals = [c for c in state(stretch.start) if lifted and c[1:3] == _PEDAL_UP[1:3]]
        changed = [c for c in state(stretch.start) if c not in left]
        if any(c.kind == CONTROLLER and c.first in PARAMETER_CONTROLLERS for c in changed):
            changed = state(stretch.start)
        joined_at, end = start, stretch.start + 1 if stretch.held else stretch.end
        pieces.append(Controls([*lifted, *pedals, *changed]).shifted(start))
        pieces.append(part.controls.starting_in(stretch.start, end).shifted(stretch.offset))
        left = set(state(end))
    return Controls.joined(pieces)
