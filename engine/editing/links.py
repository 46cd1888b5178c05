"""Linked repeats: an edit of the notes or chords of one phrase is made in the others too, each in its own key."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from melograft.engine.editing import chords
from melograft.engine.editing.corrections import with_chord_spans, with_phrases
from melograft.engine.editing.document import ids_of
from melograft.engine.editing.words import with_words_following
from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.harmony import ChordSpan
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.rekey import nearest_interval
from melograft.engine.music.sheet import Sheet


def groups(form: Form) -> list[list[Phrase]]:
    """The phrases of each link that has more than one."""
    found = defaultdict(list)
    for phrase in form.phrases:
        found[phrase.link].append(phrase)
    return [group for link, group in found.items() if link and len(group) > 1]


def is_linked(form: Form, bars: range) -> bool:
    return any(_touches(phrase, bars) for group in groups(form) for phrase in group)


def linked(piece: Piece, bars: range) -> Piece:
    """Link each phrase in these bars to all that have its label. Later edits pass between them; no note changes now."""
    phrases = piece.sheet.form.phrases
    labels = sorted({phrase.label for phrase in phrases if _touches(phrase, bars)})
    numbers = {label: _next_link(phrases) + index for index, label in enumerate(labels)}
    after = with_phrases(piece, [replace(phrase, link=numbers.get(phrase.label, phrase.link)) for phrase in phrases])
    if not is_linked(after.sheet.form, bars):
        raise InvalidInput("No other section has the same letter, so there is nothing to link this one to.")
    return after


def unlinked(piece: Piece, bars: range) -> Piece:
    return with_phrases(piece, [replace(x, link=0) if _touches(x, bars) else x for x in piece.sheet.form.phrases])


def ready_to_copy(piece: Piece, bars: range) -> Piece:
    """Each phrase in these bars has a link for its copy to share."""
    phrases = piece.sheet.form.phrases
    first = _next_link(phrases)
    numbered = (replace(x, link=x.link or first + index) if _touches(x, bars) else x for index, x in enumerate(phrases))
    return with_phrases(piece, list(numbered))


def with_choruses_linked(piece: Piece) -> Piece:
    """For a new take: those that have the same tune, but for a last bar that leads on or ends the song."""
    sheet, numbers = piece.sheet, dict[object, int]()

    def link(phrase: Phrase) -> int:
        bars = phrase.span[:-1] if phrase.bars > 2 else phrase.span
        start, end = piece.ticks_of(bars)
        tune = sheet.tune.starting_in(start, min(end, sheet.sung_ticks(bars)[1]))
        same = phrase.label, phrase.bars, (tune.onset - start).tobytes(), tune.pitch.tobytes()
        return numbers.setdefault(same, len(numbers) + 1) if phrase.role is Role.CHORUS else 0

    form = replace(sheet.form, phrases=tuple(replace(phrase, link=link(phrase)) for phrase in sheet.form.phrases))
    return with_phrases(piece, list(form.phrases)) if groups(form) or groups(sheet.form) else piece


def mirrored(before: Piece, after: Piece) -> Piece:
    """`after`, with what was changed in one phrase of a link changed in the rest, except in their locked bars.

    A link in which several phrases were edited at once is left as it is.
    """
    old, new = before.sheet, after.sheet
    same_bars = np.array_equal(old.song.bar_lines, new.song.bar_lines) and len(old.song.parts) <= len(new.song.parts)
    if not (groups(new.form) and same_bars and old.harmony.keys == new.harmony.keys):
        return after
    pairs = enumerate(zip(old.song.parts, new.song.parts, strict=False))
    changes = {
        index: (_only_in(was.notes, now.notes), _only_in(now.notes, was.notes))
        for index, (was, now) in pairs
        if was.notes != now.notes
    }
    touched, rechorded = Notes.joined(notes for both in changes.values() for notes in both), _rechorded(old, new)
    band_moved = bool(rechorded) and old.song.pitched_notes != new.song.pitched_notes
    if band_moved:  # each repeat may have a band of its own, which is moved and not copied
        sung = old.melody.note_ids | new.melody.note_ids
        changes = {index: (gone.with_ids(sung), come.with_ids(sung)) for index, (gone, come) in changes.items()}
        touched = touched.with_ids(sung)

    def is_edited(phrase: Phrase) -> bool:
        has_new_chords = any(_overlap(span, after.ticks_of(phrase.span)) for span in rechorded)
        return has_new_chords or len(touched.starting_in(*_ticks(new, phrase.span))) > 0

    routes = [
        _Route.between(old, edited[0], repeat)
        for group in groups(new.form)
        if len(edited := list(filter(is_edited, group))) == 1
        for repeat in group
        if repeat is not edited[0]
    ]
    for route in routes if len(touched) else ():
        after = with_words_following(after, _with_notes_passed(after, route, changes))
    if not (routes and rechorded):
        return after
    rechord = partial(_with_chords_passed, routes=routes, stretches=rechorded)
    return chords.played(after, rechord) if band_moved else rechord(after)


class _Route(NamedTuple):
    """From some bars to their place in a repeat."""

    bars: range
    ticks: int
    semitones: int

    @classmethod
    def between(cls, sheet: Sheet, source: Phrase, repeat: Phrase) -> _Route:
        ticks = sheet.song.bar_lines[repeat.first_bar] - sheet.song.bar_lines[source.first_bar]
        return cls(source.span[: repeat.bars], int(ticks), _interval(sheet, source, repeat))


def _with_notes_passed(piece: Piece, route: _Route, changes: dict[int, tuple[Notes, Notes]]) -> Piece:
    """`changes` has the notes that went and came, by part. One that the repeat lacks is not changed in it."""
    sheet, song, early = piece.sheet, piece.song, piece.song.timeline.early_ticks
    start, end = _ticks(sheet, route.bars)
    start, end = max(start, -route.ticks), min(end, int(song.bar_lines[-1]) - route.ticks)

    def carried(notes: Notes, drums: bool) -> Notes:
        notes = notes.starting_in(start, end).shifted(route.ticks).transposed(0 if drums else route.semitones)
        notes = notes.replaced(duration=np.minimum(notes.duration, song.bar_lines[-1] - notes.onset))
        return notes[~np.isin(song.bar_of(notes), list(piece.locks.bars))]

    parts, sung, next_id = list(song.parts), sheet.melody.note_ids, song.next_id
    for index, both in changes.items():
        part = parts[index]
        gone, come = (carried(notes, part.drums) for notes in both)
        come = come[~np.isin(come.id, gone.id[~_played_as(gone, part.notes, early)])]
        replaced = _played_as(part.notes, Notes.joined([gone, come]), early)
        copy, next_id = replace(part, notes=come).numbered(next_id), next_id + len(come)
        own = NoteControls.joined([part.note_controls, copy.note_controls])
        parts[index] = replace(part, notes=Notes.joined([part.notes[~replaced], copy.notes]), note_controls=own)
        sung = sung - ids_of(part.notes[replaced]) | ids_of(copy.notes[np.isin(come.id, sheet.tune.id)])
    sheet = replace(sheet, song=replace(song, parts=tuple(parts)), melody=replace(sheet.melody, note_ids=sung))
    locks = replace(piece.locks, notes=piece.locks.notes & sung)
    return replace(piece, sheet=sheet, locks=locks).outdated(Detection.ECHOES)


def _with_chords_passed(piece: Piece, routes: list[_Route], stretches: list[tuple[int, int]]) -> Piece:
    harmony = piece.sheet.harmony
    for bars, ticks, semitones in routes:
        start, end = piece.ticks_of(bars)
        end = min(end, int(piece.song.bar_lines[-1]) - ticks)
        for first, last in ((max(first, start), min(last, end)) for first, last in stretches):
            if first < last and int(piece.song.bar_at(at := first + ticks)) not in piece.locks.bars:
                spans = harmony.between(first, last).transposed(semitones).chords
                piece = with_chord_spans(piece, at, last + ticks, [ChordSpan(a + at, b + at, x) for a, b, x in spans])
    return piece


def _ticks(sheet: Sheet, bars: range) -> tuple[int, int]:
    start, end = sheet.sung_ticks(bars)
    return start - sheet.song.timeline.early_ticks, end - sheet.song.timeline.early_ticks


def _only_in(notes: Notes, others: Notes) -> Notes:
    return notes[~np.isin(notes.table.view("V40").ravel(), others.table.view("V40").ravel())]


def _played_as(notes: Notes, models: Notes, loosely: int) -> Flags:
    """Which of the notes have the pitch of one of the models, at about its time."""
    places = np.sort(models.pitch * 2**42 + models.onset)
    own = notes.pitch * 2**42 + notes.onset
    return np.searchsorted(places, own - loosely) < np.searchsorted(places, own + loosely, "right")


def _rechorded(old: Sheet, new: Sheet) -> list[tuple[int, int]]:
    """The stretches of ticks whose chord is another."""
    changed = set(old.harmony.chords) ^ set(new.harmony.chords)
    edges = sorted({tick for start, end, _ in changed for tick in (start, end)})
    stretches = zip(edges, edges[1:], strict=False)
    return [(start, end) for start, end in stretches if old.harmony.chord_at(start) != new.harmony.chord_at(start)]


def _interval(sheet: Sheet, source: Phrase, repeat: Phrase) -> int:
    """From one's key to the other's, in the octave that their tunes suggest."""
    spans = [_ticks(sheet, phrase.span) for phrase in (source, repeat)]
    here, there = (sheet.harmony.key_at(int(sheet.song.bar_lines[x.first_bar])).major_tonic for x in (source, repeat))
    semitones = nearest_interval(there - here)
    low, high = (sheet.tune.starting_in(*span).pitch for span in spans)
    return semitones + 12 * round((high.mean() - low.mean() - semitones) / 12) if len(low) and len(high) else semitones


def _next_link(phrases: tuple[Phrase, ...]) -> int:
    return max(phrase.link for phrase in phrases) + 1


def _touches(phrase: Phrase, bars: range) -> bool:
    return _overlap((phrase.first_bar, phrase.span.stop), (bars.start, bars.stop))


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]
