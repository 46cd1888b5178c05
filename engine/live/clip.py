"""What was played, as a song: once as it was, and once on the grid."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.files.midi_parts import NOTE_OFF, NOTE_ON
from melograft.engine.live.messages import Message
from melograft.engine.music.controls import Controls
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.music.song import Part, Song

PLAYED_NAME = "Keys"
# A beat is read as triplets only if they fit better by this much: squared beats, summed over its notes.
_TRIPLET_DOUBT = 0.006


@dataclass(frozen=True)
class Performance:
    """Its times may be in any one unit."""

    notes: Floats  # rows of start, end, pitch and velocity, in order
    controls: Floats  # rows of time, kind, first and second

    @classmethod
    def of(cls, messages: Iterable[tuple[float, Message]], now: float) -> "Performance":
        """Keys that are still down end `now`."""
        notes: list[list[float]] = []
        controls = []
        down: dict[int, list[float]] = {}
        for time, (_, kind, first, second) in sorted(messages, key=lambda timed: timed[0]):
            if kind not in (NOTE_ON, NOTE_OFF):
                controls.append((time, kind, first, second))
                continue
            if first in down:
                down.pop(first)[1] = time
            if kind == NOTE_ON and second:
                down[first] = [time, max(time, now), first, second]
                notes.append(down[first])
        return cls(np.array(notes, float).reshape(-1, 4), np.array(controls, float).reshape(-1, 4))

    def retimed(self, convert: Callable[[Floats], Floats | Ints]) -> "Performance":
        notes, controls = self.notes.copy(), self.controls.copy()
        notes[:, :2], controls[:, 0] = convert(notes[:, :2]), convert(controls[:, 0])
        return Performance(notes, controls)

    def as_part(self, program: int, first_id: int = 0) -> Part:
        """For times in ticks."""
        start, end, pitch, velocity = np.maximum(np.rint(self.notes), 0).T
        notes = Notes(np.column_stack([start, np.maximum(end - start, 1), pitch, velocity, np.zeros_like(start)]))
        return Part(PLAYED_NAME, notes.numbered(first_id), program, controls=Controls(np.rint(self.controls).clip(0)))


@dataclass(frozen=True)
class Clip:
    """In both songs the last part is the one that was played; an overdub has the song's own parts before it."""

    song: Song
    raw: Song

    @classmethod
    def quantised(cls, raw: Song) -> "Clip":
        *backing, played = raw.parts
        timeline = raw.timeline
        if not backing:  # a captured take has a tempo for every beat, which is no use in a DAW
            bpm = 60 * raw.end / raw.ticks_per_quarter / float(timeline.seconds_at(raw.end))
            timeline = replace(timeline, tempos=(timeline.tempos[0]._replace(bpm=float(round(bpm))),))
        parts = (*backing, replace(played, notes=_on_the_grid(played.notes, raw)))
        return cls(replace(raw, parts=parts, timeline=timeline), raw)


def _on_the_grid(notes: Notes, song: Song) -> Notes:
    """Sixteenths, or triplets in the beats that ask for them."""
    metre = song.metre
    beat = metre.beat_ticks(song.ticks_per_quarter)
    bar_line = song.bar_lines[song.bar_at(notes.onset)]
    onset, end = (notes.onset - bar_line) / beat, (notes.end - bar_line) / beat
    steps = np.full(len(notes), 6 if metre.compound else 4)
    if not metre.compound:
        _, which_beat = np.unique(bar_line + np.floor(onset) * beat, return_inverse=True)
        _, together = np.unique(np.rint(notes.onset * 12 / beat), return_inverse=True)
        gain = ((onset - np.rint(onset * 4) / 4) ** 2 - (onset - np.rint(onset * 3) / 3) ** 2) / np.bincount(together)[
            together
        ]
        by_beat = np.bincount(which_beat, gain)
        # In a shuffle the whole take speaks for triplets, though no single beat would.
        doubt = _TRIPLET_DOUBT * (-1 if by_beat.sum() > 2 * _TRIPLET_DOUBT else 1)
        steps[by_beat[which_beat] > doubt] = 3
    first = np.rint(onset * steps)
    last = np.maximum(np.ceil(end * steps - 0.35), first + 1)  # keys are let go early, so ends lean late
    snapped = notes.replaced(
        onset=bar_line + np.rint(first / steps * beat), duration=np.rint((last - first) / steps * beat)
    )
    return _apart(snapped, beat // 3)


def _apart(notes: Notes, legato: int) -> Notes:
    """A key sounds once at a time, and a note that only just overlaps the next one ends where that begins."""
    onsets = np.append(np.unique(notes.onset), np.iinfo(np.int32).max)
    following = onsets[np.searchsorted(onsets, notes.onset, "right")]
    end = np.where((notes.end > following) & (notes.end - following <= legato // 2), following, notes.end)
    order = np.lexsort((notes.duration, notes.onset, notes.pitch))
    repeated = np.diff(notes.pitch[order]) == 0
    end[order[:-1][repeated]] = np.minimum(end[order[:-1]], notes.onset[order[1:]])[repeated]
    kept = end > notes.onset
    return notes[kept].replaced(duration=(end - notes.onset)[kept])
