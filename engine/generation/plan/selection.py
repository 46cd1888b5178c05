"""The bars that a variation may change, and the key and chords that are given for them."""

from collections.abc import Collection
from dataclasses import replace
from itertools import cycle

import numpy as np

from melograft.engine.errors import ImpossibleLimits, InvalidInput
from melograft.engine.generation.plan.key import briefed_key
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import chord_spans, cycled, fitted
from melograft.engine.music.harmony import ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.rekey import in_key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Progression


def chosen_bars(sheet: Sheet, locks: Locks, only: Collection[int] | None) -> Flags:
    song = sheet.song
    for bar in (*locks.bars, *locks.rhythm, *locks.pitches, *(only or ())):
        if not 0 <= bar < song.bar_count:
            raise InvalidInput(f"{song.title} has {song.bar_count} bars, so it has no bar {bar + 1}.")
    return np.ones(song.bar_count, bool) if only is None else np.isin(np.arange(song.bar_count), list(only))


def key_of(sheet: Sheet, chosen: Flags) -> Key:
    return sheet.harmony.key if chosen.all() else sheet.harmony.key_at(int(sheet.song.bar_lines[chosen.argmax()]))


def in_briefed_key(sheet: Sheet, brief: Brief, chosen: Flags, locked: frozenset[int]) -> Sheet:
    """`locked` notes go along with a transposition, but would be other notes in another mode."""
    whole, song = bool(chosen.all()), sheet.song
    own = key_of(sheet, chosen)
    key = briefed_key(brief, own, may_move=whole and not locked)
    if key == own and isinstance(brief.chords, ChordSource):
        return sheet
    moved = in_key(_parted(sheet, song.bar_lines[1:-1][np.diff(chosen)].tolist()), own, key, chosen)
    pitches = {note.id: note.pitch for note in moved.tune.with_ids(locked)}
    for note in sheet.tune.with_ids(locked):
        if (pitches[note.id] - note.pitch - key.tonic + own.tonic) % 12:
            bar = int(song.bar_at(note.onset)) + 1 - song.lead_in
            raise ImpossibleLimits(
                f"The locked {own.pitch_name(note.pitch)} in bar {bar} cannot stay in {key}. "
                "Unlock it, or give the key to other bars alone."
            )
    return moved


def typed_chart(typed: Progression, transcript: Transcript, chosen: Flags) -> Progression:
    """Typed chords start with the first sung phrase, or with the chosen bars unless the song has them already."""
    sheet, steps = transcript.sheet, transcript.bars["steps"].tolist()
    start = sheet.form.first_sung_bar
    chart = list(map(fitted, cycled(typed, len(chosen), start), steps, strict=True))
    if chosen.all():
        if sheet.opens_with_pickup and start == 1:
            chart[0] = fitted((None,), steps[0])
        return tuple(chart)
    if tuple(chart[start:]) == transcript.chart[start:]:
        return transcript.chart
    chart = list(transcript.chart)
    for bar, chords in zip(np.flatnonzero(chosen).tolist(), cycle(typed), strict=False):
        chart[bar] = fitted(chords, steps[bar])
    return tuple(chart)


def charted_harmony(chart: Progression, transcript: Transcript, chosen: Flags) -> Harmony:
    """The chart's chords in the chosen bars, and the song's own in the rest."""
    sheet, harmony = transcript.sheet, transcript.sheet.harmony
    spans = [span for span in harmony.chords if not chosen[sheet.song.bar_at(span.start)]]
    spans += [span for span in chord_spans(chart, transcript.grid.lines) if chosen[sheet.song.bar_at(span.start)]]
    return Harmony(
        harmony.keys, tuple(sorted(spans, key=lambda span: span.start)), harmony.proposed and not chosen.all()
    )


def _parted(sheet: Sheet, edges: list[int]) -> Sheet:
    """Keys, chords and the band's held notes start afresh at those ticks, so that one side can change alone."""
    song, harmony, next_id = sheet.song, sheet.harmony, sheet.song.next_id
    parts, overhang = list(song.parts), song.ticks_per_quarter // 2
    for edge in edges:
        for index, part in enumerate(parts):
            notes = part.notes
            held = (notes.onset < edge - overhang // 4) & (notes.end > edge + overhang)
            held &= ~np.isin(notes.id, sheet.tune.id) & (not part.drums)
            again = notes[held].replaced(onset=edge, duration=notes.end[held] - edge).numbered(next_id)
            cut = notes.replaced(duration=np.where(held, edge - notes.onset, notes.duration))
            parts[index], next_id = replace(part, notes=Notes.joined([cut, again])), next_id + len(again)
        harmony = replace(harmony, keys=_split(harmony.keys, edge), chords=_split(harmony.chords, edge))
    return replace(sheet, song=replace(song, parts=tuple(parts)), harmony=harmony)


def _split[Span: (KeySpan, ChordSpan)](spans: tuple[Span, ...], tick: int) -> tuple[Span, ...]:
    halves = ((s._replace(end=tick), s._replace(start=tick)) if s.start < tick < s.end else (s,) for s in spans)
    return tuple(half for both in halves for half in both)
