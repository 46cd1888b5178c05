"""Linked repeats: an edit of the notes or chords of one phrase is made in the others too, each in its own key."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from melograft.engine.editing.corrections import with_chord_spans, with_phrases
from melograft.engine.editing.document import ids_of
from melograft.engine.editing.words import with_words_following
from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.harmony import ChordSpan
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
    """For a new take: those that have the same tune, and no other phrases."""
    sheet, numbers = piece.sheet, dict[object, int]()

    def link(phrase: Phrase) -> int:
        start, end = piece.ticks_of(phrase.span)
        tune = sheet.tune.starting_in(start, min(end, sheet.sung_ticks(phrase.span)[1]))
        same = phrase.label, phrase.bars, (tune.onset - start).tobytes(), tune.pitch.tobytes()
        return numbers.setdefault(same, len(numbers) + 1) if phrase.role is Role.CHORUS else 0

    form = replace(sheet.form, phrases=tuple(replace(phrase, link=link(phrase)) for phrase in sheet.form.phrases))
    return with_phrases(piece, list(form.phrases)) if groups(form) or groups(sheet.form) else piece


def mirrored(before: Piece, after: Piece) -> Piece:
    """`after`, with what was changed in one phrase of a link changed in the rest, except in their locked bars.

    A link in which several phrases were edited at once is left as it is.
    """
    old, new = before.sheet, after.sheet
    same_bars = np.array_equal(old.song.bar_lines, new.song.bar_lines) and len(old.song.parts) == len(new.song.parts)
    if not (groups(new.form) and same_bars and old.harmony.keys == new.harmony.keys):
        return after
    pairs = zip(old.song.parts, new.song.parts, strict=True)
    changes = {
        index: (_only_in(was.notes, now.notes), _only_in(now.notes, was.notes))
        for index, (was, now) in enumerate(pairs)
        if was.notes != now.notes
    }
    touched = Notes.joined(notes for both in changes.values() for notes in both)
    rechorded, own = _rechorded(old, new), after
    for group in groups(new.form):
        edited = [
            phrase
            for phrase in group
            if len(touched.starting_in(*_ticks(new, phrase.span)))
            or any(_overlap(span, after.ticks_of(phrase.span)) for span in rechorded)
        ]
        for repeat in group if len(edited) == 1 else ():
            if repeat is not edited[0]:
                after = _passed_on(before, after, edited[0], repeat, changes, rechorded)
    return with_words_following(own, after)


def _passed_on(
    before: Piece,
    piece: Piece,
    source: Phrase,
    repeat: Phrase,
    changes: dict[int, tuple[Notes, Notes]],
    rechorded: list[tuple[int, int]],
) -> Piece:
    sheet, song = piece.sheet, piece.song
    bars = source.span[: repeat.bars]
    shift = int(song.bar_lines[repeat.first_bar] - song.bar_lines[source.first_bar])
    start, end = _ticks(sheet, bars)
    start, end = max(start, -shift), min(end, int(song.bar_lines[repeat.span.stop]) - shift)
    semitones = _interval(before.sheet, source, repeat)

    def carried(notes: Notes, drums: bool) -> Notes:
        notes = notes.starting_in(start, end).shifted(shift).transposed(0 if drums else semitones)
        notes = notes.replaced(duration=np.minimum(notes.duration, song.bar_lines[-1] - notes.onset))
        return notes[~np.isin(song.bar_of(notes), list(piece.locks.bars))]

    parts, sung, next_id = list(song.parts), sheet.melody.note_ids, song.next_id
    for index, both in changes.items():
        part = parts[index]
        gone, come = (carried(notes, part.drums) for notes in both)
        near = part.notes.starting_in(start + shift - song.ticks_per_quarter, end + shift + song.ticks_per_quarter)
        old = ids_of(near[_played_as(near, Notes.joined([gone, come]), song.timeline.early_ticks)])
        in_tune = np.isin(come.id, sheet.tune.id)
        come, next_id = come.numbered(next_id), next_id + len(come)
        parts[index] = replace(part, notes=Notes.joined([part.notes[~np.isin(part.notes.id, list(old))], come]))
        sung = sung - old | ids_of(come[in_tune])
    if changes:
        song, melody = replace(song, parts=tuple(parts)), replace(sheet.melody, note_ids=sung)
        piece = replace(piece, sheet=replace(sheet, song=song, melody=melody)).outdated(Detection.ECHOES)
    start, end = piece.ticks_of(bars)
    for first, last in ((max(first, start), min(last, end)) for first, last in rechorded):
        if first < last and int(song.bar_at(first + shift)) not in piece.locks.bars:
            chords = sheet.harmony.between(first, last).transposed(semitones).chords
            spans = [ChordSpan(a + first + shift, b + first + shift, chord) for a, b, chord in chords]
            piece = with_chord_spans(piece, first + shift, last + shift, spans)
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
