"""Writing a song against another tempo map, so that it sounds as it did."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.controls import Controls
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.time import Timeline


def same_moment(ticks: ArrayLike, old: Timeline, new: Timeline) -> Ints:
    return new.tick_at(old.seconds_at(ticks))


def retimed(song: Song, timeline: Timeline) -> Song:
    """Everything keeps its time in seconds, to the nearest tick."""
    if (timeline.ticks_per_quarter, timeline.tempos) == (song.ticks_per_quarter, song.timeline.tempos):
        return replace(song, timeline=timeline)

    def at(ticks: ArrayLike) -> Ints:
        return same_moment(ticks, song.timeline, timeline)

    def moved(part: Part) -> Part:
        notes, controls, own = part.notes, part.controls.table.copy(), part.note_controls.of(part.notes.id)
        onset, note = at(notes.onset), own[:, 0]
        controls[:, 0] = at(controls[:, 0])
        own[:, 1] = at(notes.onset[note] + own[:, 1]) - onset[note]
        own[:, 0] = notes.id[note]
        notes = notes.replaced(onset=onset, duration=np.maximum(at(notes.end) - onset, 1))
        return replace(part, notes=notes, controls=Controls(controls), note_controls=NoteControls(own))

    def texts(old: tuple[Text, ...]) -> tuple[Text, ...]:
        return tuple(Text(int(at(tick)), text) for tick, text in old)

    return replace(
        song,
        parts=tuple(map(moved, song.parts)),
        timeline=timeline,
        lyrics=texts(song.lyrics),
        markers=texts(song.markers),
        least_ticks=int(at(song.least_ticks)),
    )
