"""Bars that come into a piece from another, or from itself in another key."""

from dataclasses import replace

from melograft.engine.editing.corrections import as_corrected
from melograft.engine.editing.sections import free_letters, rearranged
from melograft.engine.music.harmony import Key
from melograft.engine.music.joining.appending import appended
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.rekey import in_key, nearest_interval
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Locks
from melograft.engine.music.time import TempoChange


def with_bars_of(piece: Piece, place: range, other: Piece, bars: range) -> Piece:
    """The other's bars stand in for those of `place`, which may be empty.

    From a take of the same song they keep their relation to its key. From another song they take the key and tempo
    of where they land.
    """
    guest = rearranged(other, bars)
    sheet = guest.sheet
    if _song_title(other) == _song_title(piece):
        own, wanted = other.sheet.harmony.key, piece.sheet.harmony.key
    else:
        tick = max(int(piece.song.bar_lines[place.start]) - (not place), 0)
        own, wanted = sheet.harmony.key, piece.sheet.harmony.key_at(tick)
        timeline = replace(sheet.song.timeline, tempos=(TempoChange(0, piece.song.timeline.bpm_at(tick)),))
        sheet = replace(sheet, song=replace(sheet.song, timeline=timeline))
    if other.id != piece.id:
        sheet = _relettered(sheet.transposed(nearest_interval(wanted.major_tonic - own.major_tonic)), piece)
    return put(piece, place, replace(guest, sheet=sheet), range(guest.song.bar_count)[-len(bars) :])


def reshaped(piece: Piece, bars: range, sheet: Sheet) -> Piece:
    """`sheet` was grafted from those bars. It stands in for their phrases, under the name of the first."""
    first, sung = piece.sheet.form.phrase_at(bars.start), range(sheet.form.first_sung_bar, sheet.song.bar_count)
    phrases = (replace(x, role=first.role, name=first.name) for x in sheet.form.phrases)
    sheet = _relettered(replace(sheet, form=replace(sheet.form, phrases=tuple(phrases))), piece)
    return put(piece, bars, Piece(piece.id, sheet), sung)


def transposed(piece: Piece, bars: range, semitones: int) -> Piece:
    """The tune with its pickup, the chords, the key and the band."""
    return _with_own_bars(piece, bars, piece.sheet.transposed(semitones)) if semitones else piece


def moved_to_key(piece: Piece, bars: range, key: Key) -> Piece:
    """The mode may change too."""
    own = piece.sheet.harmony.key_at(piece.ticks_of(bars)[0])
    return piece if key == own else _with_own_bars(piece, bars, in_key(piece.sheet, own, key))


def _with_own_bars(piece: Piece, bars: range, sheet: Sheet) -> Piece:
    if len(bars) == piece.song.bar_count:
        return replace(piece, sheet=sheet)
    bars = range(max(bars.start, piece.song.lead_in), bars.stop)
    after = put(piece, bars, replace(piece, sheet=sheet), bars)
    if after.song.bar_count == piece.song.bar_count:  # no lead-in bar came or went, so its phrases stand
        sheet = replace(after.sheet, form=piece.sheet.form, song=replace(after.song, markers=piece.song.markers))
        after = replace(after, sheet=sheet, lineage=piece.lineage)
    return as_corrected(after, Detection.KEY)


def put(piece: Piece, place: range, guest: Piece, bars: range) -> Piece:
    """The guest's bars, just as they are, instead of those of `place`."""
    count, first_id = piece.song.bar_count, piece.song.next_id
    own, theirs = piece.locks, guest.locks
    notes = own.notes.union(note + first_id for note in theirs.notes)
    pairs = zip(own.by_bar, theirs.by_bar, strict=True)
    locks = Locks(notes, *(here.union(bar + count for bar in there) for here, there in pairs))
    both = replace(piece, sheet=appended(piece.sheet, guest.sheet), locks=locks)
    return rearranged(both, [*range(place.start), *(bar + count for bar in bars), *range(place.stop, count)])


def _song_title(piece: Piece) -> str:
    return piece.lineage.song_title if piece.lineage else piece.title


def _relettered(sheet: Sheet, piece: Piece) -> Sheet:
    """Another piece's A is not this one's, and its links mean nothing here."""
    free = free_letters(piece.sheet.form)
    letters = dict.fromkeys(phrase.letter for phrase in sheet.form.phrases if phrase.sung)
    new = {letter: free[min(index, len(free) - 1)] for index, letter in enumerate(letters)}
    phrases = (
        replace(x, label=x.label.replace(x.letter, new.get(x.letter, x.letter)), link=0) for x in sheet.form.phrases
    )
    return replace(sheet, form=replace(sheet.form, phrases=tuple(phrases)))
