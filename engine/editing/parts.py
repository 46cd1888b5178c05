"""Adding, copying, renaming, switching and deleting a piece's parts."""

from dataclasses import replace

import numpy as np

from melograft.engine.arranging.second_voice import second_voice
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.music.instruments import part_name
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Part

_VOICE = 53


def with_part(piece: Piece, part: Part, strip: Strip = Strip()) -> Piece:
    """After the others, with fresh ids for its notes."""
    song = piece.song
    (part,) = replace(song, parts=(part,)).numbered(song.next_id).parts
    parts = (*song.parts, replace(part, track=max(each.track for each in song.parts) + 1))
    mix = piece.mix if strip == Strip() else piece.mix.with_strip(len(song.parts), strip)
    return replace(piece.with_song(replace(song, parts=parts)), mix=mix)


def duplicated(piece: Piece, index: int) -> Piece:
    part = piece.song.parts[index]
    return with_part(piece, replace(part, name=f"{part_name(part)} copy"), piece.mix.strip(index))


def renamed(piece: Piece, index: int, name: str) -> Piece:
    return _with_changed(piece, index, replace(piece.song.parts[index], name=name))


def switched(piece: Piece, index: int, drums: bool) -> Piece:
    """Drums or pitched, whatever the file seemed to say. All that was detected with the other in mind is read again."""
    part, melody = piece.song.parts[index], piece.sheet.melody
    if part.drums == drums:
        return piece
    piece = _with_changed(piece, index, part.switched(drums))
    if drums:
        sung = melody.note_ids - frozenset(part.notes.id.tolist())
        chances = tuple(chance * (other != index) for other, chance in enumerate(melody.confidences))
        left = Melody(sung, _main_part(piece.song.parts, sung), chances)
        corrected = piece.corrected - {Detection.MELODY} if melody.part == index else piece.corrected
        piece = replace(piece, sheet=replace(piece.sheet, melody=left), corrected=corrected)
    return piece.outdated(Detection.ECHOES) if piece.lineage else piece.outdated(*Detection)


def without_part(piece: Piece, index: int) -> Piece:
    song, melody = piece.song, piece.sheet.melody
    if len(song.parts) == 1:
        raise InvalidInput("A song needs one part at least. Erase its notes, or remove the song.")

    def others[Item](items: tuple[Item, ...]) -> tuple[Item, ...]:
        return items[:index] + items[index + 1 :]

    gone, parts = frozenset(song.parts[index].notes.id.tolist()), others(song.parts)
    sung = melody.note_ids - gone
    left = Melody(sung, _main_part(parts, sung), others(melody.confidences))
    sheet = replace(piece.sheet, song=replace(song, parts=parts, least_ticks=song.end), melody=left)
    locks = replace(piece.locks, notes=piece.locks.notes - gone)
    piece = replace(piece, sheet=sheet, mix=Mix(others(piece.mix.strips)), locks=locks)
    return piece if sung == melody.note_ids else piece.outdated(Detection.ECHOES)


def with_harmony(piece: Piece, bars: range, above: bool) -> Piece:
    """A second voice for those bars and their pickup. Asking again for other bars adds to the same part."""
    sheet, name = piece.sheet, "Harmony above" if above else "Harmony below"
    start, end = (tick - sheet.song.timeline.early_ticks for tick in sheet.sung_ticks(bars))
    voice = second_voice(sheet.top_line, sheet.harmony, sheet.song.ticks_per_quarter, above).starting_in(start, end)
    if not len(voice):
        raise NoMelody(f"There is no tune in {piece.bars_name(bars)} to harmonise.")
    for index, part in enumerate(sheet.song.parts):
        if part.name == name:
            others = part.notes[(part.notes.onset < start) | (part.notes.onset >= end)]
            notes = Notes.joined([others, voice.numbered(sheet.song.next_id)])
            return _with_changed(piece, index, replace(part, notes=notes))
    return with_part(piece, Part(name, voice, _VOICE))


def _main_part(parts: tuple[Part, ...], sung: frozenset[int]) -> int | None:
    return int(np.argmax([np.isin(part.notes.id, list(sung)).sum() for part in parts])) if sung else None


def _with_changed(piece: Piece, index: int, part: Part) -> Piece:
    parts = piece.song.parts
    return piece.with_song(replace(piece.song, parts=(*parts[:index], part, *parts[index + 1 :])))
