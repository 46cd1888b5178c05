"""Takes for some bars of a song, and keeping one of them in it."""

from dataclasses import replace

import numpy as np

from melograft.engine.editing import links
from melograft.engine.editing.borrowing import put
from melograft.engine.editing.corrections import overlaid, with_chord_spans
from melograft.engine.editing.document import ids_of
from melograft.engine.editing.takes import kept, without_run
from melograft.engine.editing.words import with_words_following
from melograft.engine.music.controls import Controls
from melograft.engine.music.harmony import ChordSpan, KeySpan
from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.project import Detection, Excerpt, Piece, Project


def can_keep(project: Project, take: Piece) -> bool:
    made = take.lineage
    piece = made and project.piece(made.content)
    return bool(piece and made and made.replaces and made.replaces.stop <= piece.song.bar_count)


def with_take_kept(project: Project, take: Piece) -> Project:
    """Its bars go into the song that they were written for, and the unstarred takes of that run go."""
    made = take.lineage
    piece = made and project.piece(made.content)
    assert piece and made and made.bars and made.replaces
    if _layout(piece) == _layout(take):
        after = links.mirrored(piece, with_words_following(piece, _overlaid(piece, take, made.bars)))
        project = project.changed(piece.id, lambda _: after)
    else:
        project = with_rearranged(project, put(piece, made.replaces, take, made.bars))
    return without_run(replace(project, shown=piece.id), made.batch)


def with_rearranged(project: Project, piece: Piece) -> Project:
    """`piece` with other bars than it had, so that nothing else can go on naming them by number."""
    if project.piece(piece.id) in (piece, None):
        return project
    content, reference = project.content, project.reference
    if content and content.piece == piece.id:
        content = Excerpt(piece.id)
    if isinstance(reference, Excerpt) and reference.piece == piece.id and reference.bars:
        reference = kept(project, reference)

    def settled(each: Piece) -> Piece:
        if each.lineage and each.lineage.replaces and piece.id in (each.id, each.lineage.content):
            return replace(each, lineage=replace(each.lineage, bars=None, replaces=None))
        return each

    pieces = (settled(piece if each.id == piece.id else each) for each in project.pieces)
    return replace(project, pieces=tuple(pieces), content=content, reference=reference)


def _layout(piece: Piece) -> object:
    phrases = [phrase.span for phrase in piece.sheet.form.phrases]
    return piece.song.bar_lines.tolist(), phrases, [(part.program, part.drums) for part in piece.song.parts]


def _overlaid(piece: Piece, take: Piece, bars: range) -> Piece:
    """Nothing is cut, so the song sounds as the take did, and edits made meanwhile in other bars stay."""
    sheet, (start, end) = piece.sheet, piece.ticks_of(bars)
    early = piece.song.timeline.early_ticks

    def sounding(notes: Notes) -> Flags:
        return (notes.end > start) & (notes.onset < end - early)

    parts, sung, next_id = [], sheet.melody.note_ids, piece.song.next_id
    for part, theirs in zip(piece.song.parts, take.song.parts, strict=True):
        old, new = part.notes[sounding(part.notes)], theirs.notes[sounding(theirs.notes)]
        is_new = ~np.isin(new.id, old.id)
        ids = np.where(is_new, next_id + np.cumsum(is_new) - 1, new.id)
        next_id += int(is_new.sum())
        sung = sung - ids_of(old) | frozenset(ids[np.isin(new.id, take.sheet.tune.id)].tolist())
        notes = Notes.joined([part.notes[~sounding(part.notes)], new.replaced(id=ids)])
        own = part.controls.table
        outside = Controls(own[(own[:, 0] < start) | (own[:, 0] > end)])
        parts.append(
            replace(part, notes=notes, controls=Controls.joined([outside, theirs.controls.starting_in(start, end + 1)]))
        )

    harmony, keys = take.sheet.harmony.between(start, end), sheet.harmony.keys
    for first, last, key in harmony.keys:
        keys = overlaid(keys, first + start, last + start, KeySpan(first + start, last + start, key))
    pairs = zip(sheet.form.phrases, take.sheet.form.phrases, strict=True)
    phrases = (replace(own, pickup_ticks=x.pickup_ticks) if own.first_bar - 1 in bars else own for own, x in pairs)
    sheet = replace(
        sheet,
        song=replace(piece.song, parts=tuple(parts), least_ticks=piece.song.end),
        melody=replace(sheet.melody, note_ids=sung),
        harmony=replace(sheet.harmony, keys=keys),
        form=replace(sheet.form, phrases=tuple(phrases)),
    )
    after = replace(piece, sheet=sheet, locks=replace(piece.locks, notes=piece.locks.notes & sung))
    if harmony.chords != piece.sheet.harmony.between(start, end).chords:
        chords = [ChordSpan(first + start, last + start, chord) for first, last, chord in harmony.chords]
        after = with_chord_spans(after, start, end, chords)
    return after.outdated(Detection.ECHOES)
