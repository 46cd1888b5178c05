"""Edits of notes, which are named by id. Notes that an edit does not name keep their ticks and velocities."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.editing.document import ids_of
from melograft.engine.editing.words import sung_to, with_words_following, with_words_pasted
from melograft.engine.errors import InvalidInput
from melograft.engine.files.midi_in import MOST_BARS
from melograft.engine.music.form import Form
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.words import Syllable

Reshape = Callable[[Notes], Notes]


class Clipping(NamedTuple):
    """Copied notes, timed from the start of what was selected."""

    notes: Notes
    end: int  # where the selection ended, which is where a duplicate starts
    ticks_per_quarter: int
    words: tuple[Syllable | None, ...]  # one for each note


def picked(song: Song, ids: Collection[int]) -> Notes:
    return Notes.joined(part.notes.with_ids(ids) for part in song.parts) if ids else Notes()


def moved(notes: Notes, ticks: int, semitones: int) -> Notes:
    """As a block, which stops at the start of the song and at the ends of the keyboard."""
    if not len(notes):
        return notes
    semitones = int(np.clip(semitones, -notes.pitch.min(), 127 - notes.pitch.max()))
    return notes.replaced(onset=notes.onset + max(ticks, -int(notes.onset[0])), pitch=notes.pitch + semitones)


def resized(notes: Notes, ticks: int, shortest: int) -> Notes:
    return notes.replaced(duration=(notes.duration + ticks).clip(notes.duration.clip(max=shortest)))


def trimmed(notes: Notes, ticks: int, shortest: int) -> Notes:
    """Move the starts and leave the ends."""
    onset = np.clip(notes.onset + ticks, 0, notes.end - np.minimum(notes.duration, shortest))
    return notes.replaced(onset=onset, duration=notes.end - onset)


def snapped(song: Song, ticks: ArrayLike, step: int, rounding: Callable[..., ArrayLike] = np.rint) -> Ints:
    """The grid starts afresh at each bar line, so that it holds after a bar of odd length."""
    start = song.bar_lines[song.bar_at(ticks)]
    steps = rounding((np.asarray(ticks) - start) / step)
    nearest = start + np.asarray(steps, np.int64) * step
    return np.asarray(nearest.clip(0))


def quantised(notes: Notes, song: Song, step: int) -> Notes:
    onset = snapped(song, notes.onset, step)
    return notes.replaced(onset=onset, duration=np.maximum(snapped(song, notes.end, step) - onset, step))


def rewritten(piece: Piece, ids: Collection[int], after: Notes) -> Piece:
    """The named notes become those of `after` with the same ids, each in its own part. The rest of them are erased."""
    named = np.fromiter(ids, np.int64)
    parts = list(piece.song.parts)
    for index, part in enumerate(parts):
        if (touched := np.isin(part.notes.id, named)).any():
            notes = Notes.joined([part.notes[~touched], after[np.isin(after.id, part.notes.id[touched])]])
            parts[index] = part.edited(notes)
    if all(new.notes == old.notes for new, old in zip(parts, piece.song.parts, strict=True)):
        return piece
    gone = frozenset(ids) - ids_of(after)
    sung = piece.sheet.melody.note_ids
    edited = _with_song(piece, replace(piece.song, parts=tuple(parts)), sung - gone if gone else sung)
    edited = replace(edited, locks=replace(piece.locks, notes=piece.locks.notes - gone))
    return edited if sung.isdisjoint(ids) else _retuned(with_words_following(piece, edited))


def reshaped(piece: Piece, ids: Collection[int], reshape: Reshape) -> Piece:
    return rewritten(piece, ids, reshape(picked(piece.song, ids)))


def erased(piece: Piece, ids: Collection[int]) -> Piece:
    return rewritten(piece, ids, Notes())


def added(piece: Piece, part: int, notes: Notes) -> Piece:
    """`notes` carry fresh ids. In the melody's part they join the tune, and in a song with no tune they start one."""
    parts, melody = list(piece.song.parts), piece.sheet.melody
    parts[part] = replace(parts[part], notes=Notes.joined([parts[part].notes, notes]))
    song = replace(piece.song, parts=tuple(parts))
    if parts[part].drums or melody.part not in (part, None) or Detection.MELODY in piece.pending:
        return _with_song(piece, song, melody.note_ids)
    piece = replace(piece, sheet=replace(piece.sheet, melody=replace(melody, part=part)))
    piece = _retuned(_with_song(piece, song, melody.note_ids | ids_of(notes)))
    # A phrase that was silent may be sung now.
    silent = {bar for phrase in piece.sheet.form.phrases if not phrase.sung for bar in phrase.span}
    return piece if silent.isdisjoint(song.bar_at(notes.onset).tolist()) else piece.outdated(Detection.PHRASES)


def copied(piece: Piece, ids: Collection[int], bars: range | None, step: int) -> Clipping | None:
    song, notes = piece.song, picked(piece.song, ids)
    if not len(notes):
        return None
    if bars:
        start, end = piece.ticks_of(bars)
    else:
        start = int(snapped(song, notes.onset[0], step, np.floor))
        end = int(snapped(song, notes.end.max(), step, np.ceil))
    return Clipping(notes.shifted(-start), end, song.ticks_per_quarter, sung_to(piece.sheet, notes))


def placed(clipping: Clipping, song: Song, tick: int) -> Notes:
    """The clipping as new notes for `song`, from `tick` on."""
    notes = rescaled(clipping.notes, song.ticks_per_quarter / clipping.ticks_per_quarter)
    return notes.shifted(tick).numbered(song.next_id)


def pasted(piece: Piece, part: int, clipping: Clipping, notes: Notes, instead_of: Collection[int]) -> Piece:
    """`notes` are the clipping's, as `placed` gives them."""
    after = with_words_following(piece, added(erased(piece, instead_of), part, notes))
    return with_words_pasted(after, notes, clipping.words)


def rescaled(notes: Notes, factor: float) -> Notes:
    onset = np.rint(notes.onset * factor)
    return notes.replaced(onset=onset, duration=(np.rint(notes.end * factor) - onset).clip(1))


def passed_on(piece: Piece, bars: range) -> Piece:
    """Copy the tune of these bars to the same place in each phrase with the same letter, except into locked bars.

    Only the chosen bars travel, so an A' keeps its own ending unless the ending is chosen.
    """
    song, phrases, tune = piece.song, piece.sheet.form.phrases, piece.sheet.tune
    old: set[int] = set()
    new: list[Notes] = []
    for source in (phrase for phrase in phrases if phrase.sung):
        first, stop = max(bars.start, source.first_bar), min(bars.stop, source.span.stop)
        repeats = [each for each in phrases if each.letter == source.letter and not _overlap(each.span, bars)]
        for repeat in repeats if first < stop else ():
            gap = repeat.first_bar - source.first_bar
            for bar in range(first, min(stop, repeat.span.stop - gap)):
                if bar + gap in piece.locks.bars:
                    continue
                here, there = (piece.sheet.sung_ticks(range(each, each + 1)) for each in (bar, bar + gap))
                shift = int(song.bar_lines[bar + gap] - song.bar_lines[bar])
                start, end = max(here[0] + shift, there[0]), min(here[1] + shift, there[1])
                old |= ids_of(tune.starting_in(start, end))
                new.append(tune.starting_in(start - shift, end - shift).shifted(shift))
    if not new:
        raise InvalidInput("No other phrase has the same letter and unlocked bars, so there is nothing to pass on to.")
    notes = Notes.joined(new).numbered(song.next_id)
    return with_words_following(piece, added(erased(piece, old), piece.sheet.melody.part or 0, notes))


def _retuned(piece: Piece) -> Piece:
    """Chords that were only proposed for a bare melody follow it."""
    sheet = piece.sheet
    is_bare = sheet.harmony.proposed and 0 < len(sheet.tune) == len(sheet.song.pitched_notes)
    return piece.outdated(Detection.ECHOES, *[Detection.CHORDS] * is_bare)


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _with_song(piece: Piece, song: Song, sung: frozenset[int]) -> Piece:
    """A song never shrinks under an edit. Where it grows, its last phrase and key grow with it."""
    song = replace(song, least_ticks=piece.song.end)
    if song.timeline.bar_count(song.end) > MOST_BARS:
        raise InvalidInput(f"A song can have at most {MOST_BARS:,} bars.")
    return replace(piece, sheet=covering(replace(piece.sheet, melody=replace(piece.sheet.melody, note_ids=sung)), song))


def covering(sheet: Sheet, song: Song) -> Sheet:
    """The sheet for a song that has become longer or shorter."""
    form, harmony, end = sheet.form, sheet.harmony, int(song.bar_lines[-1])
    if form.bar_count != song.bar_count:
        form = form.of_bars(range(song.bar_count))
        *earlier, last = form.phrases
        form = Form((*earlier, replace(last, bars=song.bar_count - last.first_bar)), form.echoes)
    if harmony.keys[-1].end != end:
        harmony = harmony.between(0, end)
        harmony = replace(harmony, keys=(*harmony.keys[:-1], harmony.keys[-1]._replace(end=end)))
    return replace(sheet, song=song, form=form, harmony=harmony)
