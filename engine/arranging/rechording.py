"""A song's own band plays other chords, where it stands."""

from dataclasses import replace

import numpy as np

from melograft.engine.arranging.backing import without_overlaps
from melograft.engine.arranging.band import is_block_chords
from melograft.engine.arranging.chord_moves import ChordMoves
from melograft.engine.arranging.lead_sheet import NEW
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Part
from melograft.engine.music.voicing import chords_part


def played_over(sheet: Sheet, harmony: Harmony) -> Sheet:
    """Only notes under a changed chord move, and the tune does not. Where there is no band, block chords play them."""
    song, tune, old = sheet.song, sheet.tune, sheet.harmony
    added, removed = (
        sorted(set(a.chords) - set(b.chords), key=lambda span: span.start) for a, b in ((harmony, old), (old, harmony))
    )
    if not (added or removed):
        return replace(sheet, harmony=harmony)
    moves = ChordMoves(old.chords, harmony, tune, song.ticks_per_quarter)
    blocks = chords_part(replace(harmony, chords=tuple(added)))

    def played(part: Part) -> Notes:
        if is_block_chords(part, sheet):
            middle = part.notes.onset + part.notes.duration // 2
            gone = np.any([(start <= middle) & (middle < end) for start, end, _ in (*added, *removed)], 0)
            return Notes.joined([part.notes[~gone], blocks.notes.replaced(id=NEW)])
        sung = np.isin(part.notes.id, tune.id)
        if part.drums or sung.all():
            return part.notes
        band = part.notes[~sung]
        moved = moves.moved(band, part)
        # Two voices may now meet on one key. Notes that did not move stay as they were, overlaps and all.
        same = np.isin(moved.table.view("V40").ravel(), band.table.view("V40").ravel())
        tidy = without_overlaps(moved)
        return Notes.joined([part.notes[sung], moved[same], tidy[~np.isin(tidy.id, moved.id[same])]])

    parts, next_id = list(song.parts), song.next_id
    if len(song.pitched_notes) == len(tune) and not any(is_block_chords(part, sheet) for part in parts):
        parts.append(replace(blocks, notes=Notes(), track=max(part.track for part in parts) + 1))
    for index, part in enumerate(parts):
        notes = played(part)
        is_new = notes.id == NEW
        parts[index] = (
            replace(part, notes=notes.replaced(id=np.where(is_new, next_id + np.cumsum(is_new) - 1, notes.id)))
            if notes != part.notes
            else part
        )
        next_id += int(is_new.sum())
    return replace(sheet, song=replace(song, parts=tuple(parts)), harmony=harmony)
