"""One sheet after another on the same parts, so that bars of both can be laid out together."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.controls import Controls
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.joining.expression import at_rest
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.sections import unmarked
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part, Text
from melograft.engine.music.time import MetreChange, TempoChange


def appended(sheet: Sheet, other: Sheet) -> Sheet:
    """The other's bars follow the sheet's, and its notes' ids go up by the song's `next_id`.

    Its tune goes to the melody's part, and each other part to one of the same instrument, or else to a new one.
    """
    song, theirs = unmarked(sheet).song, unmarked(other).song
    seam, first_id = int(song.bar_lines[-1]), song.next_id

    def placed(ticks: Ints) -> Ints:
        return seam + ticks * song.ticks_per_quarter // theirs.ticks_per_quarter

    def at(tick: int) -> int:
        return int(placed(np.array(tick)))

    def moved(notes: Notes) -> Notes:
        onset = placed(notes.onset)
        return notes.replaced(onset=onset, duration=np.maximum(placed(notes.end) - onset, 1), id=notes.id + first_id)

    def followed_by(part: Part, guest: Part) -> Part:
        controls, own = part.controls, part.note_controls
        if guest.mpe_range == part.mpe_range:
            rows = guest.note_controls.renumbered(guest.notes.id, guest.notes.id + first_id).table.copy()
            rows[:, 1] = placed(rows[:, 1]) - seam
            own = NoteControls.joined([own, NoteControls(rows)])
        if guest.program == part.program:  # another instrument's settings would not suit
            table = guest.controls.table
            later = Controls(np.column_stack([placed(table[:, 0]), table[:, 1:]]))
            fresh = Controls(at_rest(part)).shifted(seam)
            controls = Controls.joined([controls.starting_in(0, seam), fresh, later])
        return replace(part, notes=Notes.joined([part.notes, moved(guest.notes)]), controls=controls, note_controls=own)

    parts, singer = list(song.parts), sheet.melody.part
    for place, guest in _matched(sheet, other):
        if place is None:
            place, track = len(parts), max(part.track for part in parts) + 1
            parts.append(replace(guest, notes=Notes(), controls=Controls(), note_controls=NoteControls(), track=track))
        parts[place] = followed_by(parts[place], guest)
        if singer is None and np.isin(guest.notes.id, other.tune.id).any():
            singer = place

    def texts(own: tuple[Text, ...], later: tuple[Text, ...]) -> tuple[Text, ...]:
        return (*(text for text in own if text.tick < seam), *(Text(at(tick), text) for tick, text in later))

    own = song.timeline.between(0, seam)
    timeline = replace(
        own,
        metres=(*own.metres, *(MetreChange(at(tick), metre) for tick, metre in theirs.timeline.metres)),
        tempos=(*own.tempos, *(TempoChange(at(tick), bpm) for tick, bpm in theirs.timeline.tempos)),
    )
    both = replace(
        song,
        parts=tuple(parts),
        timeline=timeline,
        lyrics=texts(song.lyrics, theirs.lyrics),
        markers=texts(song.markers, theirs.markers),
        least_ticks=at(int(theirs.bar_lines[-1])),
    )
    harmony = Harmony(
        (*sheet.harmony.keys, *(x._replace(start=at(x.start), end=at(x.end)) for x in other.harmony.keys)),
        (*sheet.harmony.chords, *(x._replace(start=at(x.start), end=at(x.end)) for x in other.harmony.chords)),
        sheet.harmony.proposed and other.harmony.proposed,
    )
    bars = song.bar_count
    phrases = (
        replace(x, first_bar=x.first_bar + bars, pickup_ticks=at(x.pickup_ticks) - seam) for x in other.form.phrases
    )
    echoes = (replace(echo, bar=echo.bar + bars, source=echo.source + bars) for echo in other.form.echoes)
    form = Form((*sheet.form.phrases, *phrases), (*sheet.form.echoes, *echoes))
    sung = sheet.melody.note_ids.union((other.tune.id + first_id).tolist())
    return Sheet(both, replace(sheet.melody, note_ids=sung, part=singer), harmony, form, sheet.remarks)


def _matched(sheet: Sheet, other: Sheet) -> list[tuple[int | None, Part]]:
    """The other's parts that have notes, each with its place among the sheet's."""
    own, theirs = sheet.song.parts, other.song.parts
    if [_instrument(part) for part in own] == [_instrument(part) for part in theirs]:
        return list(enumerate(theirs))
    free, matched = [place for place in range(len(own)) if place != sheet.melody.part], []
    if len(other.tune):
        singer = theirs[other.melody.part or 0]
        matched.append((sheet.melody.part, replace(singer, name=MELODY_NAME, notes=other.tune)))
    for guest in theirs:
        if len(notes := guest.notes[~np.isin(guest.notes.id, other.tune.id)]):
            alike = [place for place in free if _plays_for(own[place], guest)]
            place = max(alike, key=lambda place: _instrument(own[place]) == _instrument(guest), default=None)
            free = [each for each in free if each != place]
            name = f"{guest.name} backing" if guest.name == MELODY_NAME else guest.name
            matched.append((place, replace(guest, name=name, notes=notes)))
    return matched


def _instrument(part: Part) -> tuple[str, int, bool]:
    return part.name, part.program, part.drums


def _plays_for(part: Part, guest: Part) -> bool:
    if CHORDS_NAME in (part.name, guest.name):
        return part.name == guest.name
    return part.drums == guest.drums and (part.drums or part.program == guest.program)
