"""Moving all of a sheet's music along its bar lines."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.controls import Controls
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song, Text


def slid(sheet: Sheet, ticks: int) -> tuple[Song, Harmony]:
    """The music that much later, or earlier. What set the song up at tick 0 stays there."""
    song = sheet.song

    def at(tick: int) -> int:
        return tick and max(tick + ticks, 0)

    def moved(controls: Controls) -> Controls:
        tick = controls.table[:, 0]
        return Controls(np.column_stack([np.maximum(tick + ticks, 0) * (tick > 0), controls.table[:, 1:]]))

    def texts(old: tuple[Text, ...]) -> tuple[Text, ...]:
        return tuple(Text(max(tick + ticks, 0), text) for tick, text in old)

    metres = {at(change.tick): change._replace(tick=at(change.tick)) for change in song.timeline.metres}
    tempos = {at(change.tick): change._replace(tick=at(change.tick)) for change in song.timeline.tempos}
    parts = (replace(part, notes=part.notes.shifted(ticks), controls=moved(part.controls)) for part in song.parts)
    harmony = sheet.harmony.between(-ticks, int(song.bar_lines[-1]))
    song = replace(
        song,
        parts=tuple(parts),
        timeline=replace(song.timeline, metres=tuple(metres.values()), tempos=tuple(tempos.values())),
        lyrics=texts(song.lyrics),
        markers=texts(song.markers),
        least_ticks=song.end + ticks,
    )
    return song, replace(harmony, keys=(harmony.keys[0]._replace(start=0), *harmony.keys[1:]))


def with_lead_in(sheet: Sheet) -> Sheet:
    """A silent bar before the first."""
    song, harmony = slid(sheet, sheet.song.timeline.metre_at(0).bar_ticks(sheet.song.ticks_per_quarter))
    return replace(sheet, song=song.marked_lead_in(), harmony=harmony, form=sheet.form.with_lead_in())
