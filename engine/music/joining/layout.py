"""A sheet's bars in another order, with all that is in them.

An order has one entry for each new bar: the sheet's bar that goes there, or EMPTY. Bars that stay neighbours are not
touched. At a join, notes end on the line, held ones of the band are struck again, and a pickup goes with its phrase.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.music.controls import CONTROLLER, SUSTAIN, Control, Controls
from melograft.engine.music.harmony import Harmony, KeySpan
from melograft.engine.music.joining.expression import at_rest, joined_controls
from melograft.engine.music.joining.forms import laid_form
from melograft.engine.music.joining.passages import Passage, laid, passages_of
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.sections import marked, unmarked
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import LEAD_IN_MARKER, Part, Song, Text
from melograft.engine.music.time import MetreChange, TempoChange, Timeline

EMPTY = -1
_NEVER = 2**48  # ticks


class Layout(NamedTuple):
    sheet: Sheet
    order: list[int]  # as it came out: a pickup may have gained or lost its lead-in bar
    old_ids: Ints
    new_ids: Ints  # a note that is used twice has a new id the second time

    def notes_from(self, ids: Collection[int]) -> frozenset[int]:
        return frozenset(self.new_ids[np.isin(self.old_ids, np.fromiter(ids, np.int64))].tolist())

    def bars_from(self, bars: Collection[int]) -> frozenset[int]:
        return frozenset(new for new, old in enumerate(self.order) if old in bars)


def laid_out(sheet: Sheet, order: Sequence[int], unsung: range = range(0)) -> Layout:
    """In the `unsung` places of the order, the band plays and the tune rests."""
    song = sheet.song
    if not order:
        raise InvalidInput("A song needs at least one bar.")
    sung = [EMPTY if place in unsung else bar for place, bar in enumerate(order)]
    order, sung, lead_in = _with_lead_in(sheet, list(order), sung)
    timeline, lines = _bars(song, order)
    band = passages_of(np.array(order), song.bar_lines, lines, song.ticks_per_quarter)
    tune, pickups = _tune_passages(sheet, passages_of(np.array(sung), song.bar_lines, lines, song.ticks_per_quarter))

    parts, old_ids, new_ids, next_id = [], [], [], song.next_id
    for part in song.parts:
        in_tune = np.isin(part.notes.id, sheet.tune.id)
        notes = _notes(song, part, in_tune, band, tune)
        again = np.ones(len(notes), bool)
        again[np.unique(notes.id, return_index=True)[1]] = False
        ids = np.where(again, next_id + np.cumsum(again) - 1, notes.id)
        next_id += int(again.sum())
        old_ids.append(notes.id)
        new_ids.append(ids)
        controls = _controls(song, part, tune if 2 * in_tune.sum() > len(in_tune) else band)
        own = part.note_controls.renumbered(notes.id, ids)
        parts.append(replace(part, notes=notes.replaced(id=ids), controls=controls, note_controls=own))

    harmony = _harmony(sheet.harmony, band, int(lines[-1]))
    new = replace(
        song,
        parts=tuple(parts),
        timeline=replace(timeline, tempos=_tempos(song.timeline, band)),
        lyrics=_texts(song.lyrics, tune, song.timeline.early_ticks),
        markers=_texts(tuple(x for x in unmarked(sheet).song.markers if x.text != LEAD_IN_MARKER), band, 0),
        key_signature=song.key_signature and harmony.key,
        least_ticks=int(lines[-1]),
    )
    form = laid_form(sheet.form, order, {int(np.searchsorted(lines, tick)): ticks for tick, ticks in pickups.items()})
    layout = Layout(sheet, order, np.concatenate(old_ids), np.concatenate(new_ids))
    melody = replace(sheet.melody, note_ids=layout.notes_from(sheet.melody.note_ids))
    new = new.marked_lead_in() if lead_in else new
    return layout._replace(sheet=marked(Sheet(new, melody, harmony, form, sheet.remarks)))


def _with_lead_in(sheet: Sheet, order: list[int], sung: list[int]) -> tuple[list[int], list[int], bool]:
    """The song opens with a lead-in bar for as long as it has a pickup or the band to put there."""
    if sheet.song.lead_in and order[0] == 0:
        end = int(sheet.song.bar_lines[1]) - sheet.song.timeline.early_ticks
        played = sum(len(part.notes.starting_in(0, end)) for part in sheet.song.parts)
        if order[1:2] in ([], [1]) or played > len(sheet.tune.starting_in(0, end)):
            return order, sung, True
        order, sung = order[1:], sung[1:]
    if sung[0] != EMPTY and len(_pickup(sheet, int(sheet.song.bar_lines[sung[0]]))):
        return [EMPTY, *order], [EMPTY, *sung], True
    return order, sung, False


def _pickup(sheet: Sheet, line: int) -> Ints:
    """The onsets of the notes that lead into a phrase that starts at that tick."""
    song, early = sheet.song, sheet.song.timeline.early_ticks
    bar = int(np.searchsorted(song.bar_lines, line))
    ticks = next((phrase.pickup_ticks for phrase in sheet.form.phrases if phrase.first_bar == bar), 0)
    return sheet.tune.starting_in(line - ticks - early, line - early).onset


def _bars(song: Song, order: list[int]) -> tuple[Timeline, Ints]:
    """The new metres and bar lines. An empty bar has the metre of the one before it."""
    quarter, lengths = song.ticks_per_quarter, np.diff(song.bar_lines).tolist()
    changes: list[MetreChange] = []
    lines, was_short = [0], False
    latest = next((bar for bar in order if bar != EMPTY), 0)
    for bar in order:
        latest = latest if bar == EMPTY else bar
        metre = song.timeline.metre_at(int(song.bar_lines[latest]))
        if was_short or not changes or changes[-1].metre != metre:
            changes.append(MetreChange(lines[-1], metre))
        ticks = metre.bar_ticks(quarter) if bar == EMPTY else lengths[bar]
        lines.append(lines[-1] + ticks)
        was_short = ticks < metre.bar_ticks(quarter)
    changes += [MetreChange(lines[-1], changes[-1].metre)] * was_short
    return replace(song.timeline, metres=tuple(changes)), np.array(lines)


def _tune_passages(sheet: Sheet, passages: list[Passage]) -> tuple[list[Passage], dict[int, int]]:
    """Each starts with its pickup and ends before the next one; and those pickups' lengths, by their new bar line.

    A pickup gives way as far as the tune before it is still striking notes.
    """
    early = sheet.song.timeline.early_ticks
    found: list[Passage] = []
    pickups, free = {}, 0
    for start, end, offset in passages:
        onsets = _pickup(sheet, start)
        first = int(onsets[onsets + offset >= free].min(initial=start))
        pickups[start + offset] = start - first
        if found:
            found[-1] = found[-1]._replace(end=min(found[-1].end, first + offset - found[-1].offset))
        found.append(Passage(first, max(int(_pickup(sheet, end).min(initial=end)), start), offset))
        struck = sheet.tune.starting_in(first - early, found[-1].end - early).onset
        free = max(int(struck.max(initial=0)) + early + 1, start + 1) + offset
    return found, pickups


def _notes(song: Song, part: Part, in_tune: Flags, band: list[Passage], tune: list[Passage]) -> Notes:
    early, table = song.timeline.early_ticks, part.notes.table

    def played(rows: Ints, passages: list[Passage], held: int) -> Ints:
        # Nothing follows the song's last notes, so they cannot be early for it.
        to_the_end = [each._replace(end=each.end + early * (each.end == song.bar_lines[-1])) for each in passages]
        return laid(rows, to_the_end, early, held)[0]

    held = _NEVER if part.drums else song.ticks_per_quarter // 2
    rows = np.concatenate([played(table[in_tune], tune, _NEVER), played(table[~in_tune], band, held)])
    # A note that comes in early must not find its key still held from before the join.
    rows = rows[np.lexsort((rows[:, 0], rows[:, 2]))]
    onset, duration, pitch = rows.T[:3]
    room = np.where(np.diff(pitch, append=-1) == 0, np.diff(onset, append=0), 0)
    for join in (start + offset for start, _, offset in (*band[1:], *tune[1:])):
        cut = (room > 0) & (onset < join - early) & (onset + room >= join - early) & (onset + duration <= join)
        duration[cut] = np.minimum(duration, room)[cut]
    return Notes(rows)


def _controls(song: Song, part: Part, passages: list[Passage]) -> Controls:
    """The pedal is lifted before a rest. What follows the song's last bar stays, if that is still last."""
    if not passages:
        return part.controls.state_at(int(part.notes.onset[:1].sum()) + 1).between(_NEVER, _NEVER)
    table = part.controls.table
    pedal = table[(table[:, 1] == CONTROLLER) & (table[:, 2] == SUSTAIN)]
    if passages[-1].end == song.bar_lines[-1]:
        passages = [*passages[:-1], passages[-1]._replace(end=_NEVER)]
    starts = {start + offset for start, _, offset in passages}
    lifts = [
        Control(end + offset, CONTROLLER, SUSTAIN, 0)
        for _, end, offset in passages
        if end < _NEVER and end + offset not in starts and pedal[pedal[:, 0] < end, 3][-1:].any()
    ]
    # They open by putting the channel at rest, which the song's own start does not need.
    needless = len(at_rest(part)) * (passages[0].start == 0)
    return Controls.joined([Controls(joined_controls(part, passages).table[needless:]), Controls(lifts)])


def _texts(texts: tuple[Text, ...], passages: list[Passage], early: int) -> tuple[Text, ...]:
    return tuple(
        Text(max(tick + offset, 0), text)
        for start, end, offset in passages
        for tick, text in texts
        if start - early <= tick < end - early
    )


def _tempos(timeline: Timeline, passages: list[Passage]) -> tuple[TempoChange, ...]:
    changes = [
        TempoChange(start + offset + tick, bpm)
        for start, end, offset in passages
        for tick, bpm in timeline.between(start, end).tempos
    ]
    first, *later = _changes(changes or timeline.tempos[:1])
    return (first._replace(tick=0), *later)


def _harmony(harmony: Harmony, passages: list[Passage], ticks: int) -> Harmony:
    """Empty bars have no chord, and stay in the key that they follow."""
    pieces = [(harmony.between(start, end), start + offset) for start, end, offset in passages]
    chords = (span._replace(start=span.start + at, end=span.end + at) for each, at in pieces for span in each.chords)
    starts = [(span.start + at, span.key) for each, at in pieces for span in each.keys]
    changes = list(_changes(starts or [(0, harmony.key)]))
    edges = pairwise([0, *(tick for tick, _ in changes[1:]), ticks])
    keys = (KeySpan(start, end, key) for (start, end), (_, key) in zip(edges, changes, strict=True))
    return replace(harmony, keys=tuple(keys), chords=tuple(chords))


def _changes[Change: tuple[int, object]](changes: Iterable[Change]) -> Iterator[Change]:
    """Without those that say what is in force already."""
    return (next(same) for _, same in groupby(changes, lambda change: change[1]))
