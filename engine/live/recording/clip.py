"""What was played, as a song: once as it was, and once on the grid."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.midi_messages import Held, Message
from melograft.engine.music.controls import Controls
from melograft.engine.music.notes import Flags, Floats, Ints, Notes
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
    def of(cls, messages: Iterable[tuple[float, Message]], now: float) -> Performance:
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

    def retimed(self, convert: Callable[[Floats], Floats | Ints]) -> Performance:
        notes, controls = self.notes.copy(), self.controls.copy()
        notes[:, :2], controls[:, 0] = convert(notes[:, :2]), convert(controls[:, 0])
        return Performance(notes, controls)

    def as_part(self, program: int, first_id: int = 0) -> Part:
        """For times in ticks."""
        start, end, pitch, velocity = np.maximum(np.rint(self.notes), 0).T
        duration, ids = np.maximum(end - start, 1), np.zeros_like(start)
        notes = Notes(np.column_stack([start, duration, pitch, velocity, ids]))
        controls = Controls(np.rint(self.controls).clip(0))
        return Part(PLAYED_NAME, notes.numbered(first_id), program, controls=controls).as_heard()


@dataclass(frozen=True)
class Clip:
    """In both songs the last part is the one that was played; an overdub has the song's own parts before it."""

    song: Song
    raw: Song

    @property
    def is_overdub(self) -> bool:
        return len(self.song.parts) > 1

    @classmethod
    def quantised(cls, raw: Song) -> Clip:
        *backing, played = raw.parts
        timeline = raw.timeline
        if not backing:  # a capture has a tempo for every beat, which is no use in a DAW
            bpm = 60 * raw.end / raw.ticks_per_quarter / float(timeline.seconds_at(raw.end))
            timeline = replace(timeline, tempos=(timeline.tempos[0]._replace(bpm=float(round(bpm))),))
        on_the_grid = replace(played, notes=_on_the_grid(played.notes, raw))
        song = replace(raw, parts=(*backing, on_the_grid), timeline=timeline)
        controls = _let_go(played.controls, int(song.bar_lines[-1]) - 1)
        return cls(*(replace(s, parts=(*backing, replace(s.parts[-1], controls=controls))) for s in (song, raw)))


def _let_go(controls: Controls, last_tick: int) -> Controls:
    """No pedal or wheel is left down at the end, where it would stay down in a DAW."""
    held, kept = Held(), controls.starting_in(0, last_tick)
    for _, *message in kept:
        held.follow(Message(0, *message))
    return Controls([*kept, *((last_tick, *message[1:]) for message in held.release())])


def _on_the_grid(notes: Notes, song: Song) -> Notes:
    """Sixteenths, or triplets in the beats that ask for them."""
    metre = song.metre
    beat = metre.beat_ticks(song.ticks_per_quarter)
    bar_line = song.bar_lines[song.bar_at(notes.onset)]
    # In legato playing a key comes up just after the next goes down, and is meant to end there.
    latest = notes.onset[np.searchsorted(notes.onset, notes.end) - 1]
    legato = (latest > notes.onset + beat / 8) & (notes.end - latest < beat / 5)
    onset, end = (notes.onset - bar_line) / beat, (np.where(legato, latest, notes.end) - bar_line) / beat
    steps = np.full(len(notes), 6) if metre.compound else np.where(_in_triplets(onset, bar_line / beat), 3, 4)
    first = np.rint(onset * steps)
    last = np.ceil(end * steps - 0.35).clip(first + 1)  # keys are let go early, so ends lean late
    first, last = (bar_line + np.rint(step / steps * beat) for step in (first, last))
    return _one_at_a_time(notes.replaced(onset=first, duration=last - first))


def _in_triplets(onset: Floats, bar_line: Floats) -> Flags:
    """Both in beats, the onset from its bar line. The notes of a chord share one vote."""
    _, beat = np.unique(bar_line + np.floor(onset), return_inverse=True)
    _, chord, sizes = np.unique(np.rint((bar_line + onset) * 12), return_inverse=True, return_counts=True)
    as_sixteenth, as_triplet = ((onset - np.rint(onset * steps) / steps) ** 2 for steps in (4, 3))
    gain = np.bincount(beat, (as_sixteenth - as_triplet) / sizes[chord])
    # In a shuffle the whole clip speaks for triplets, though no single beat would.
    shuffle = gain.sum() > 2 * _TRIPLET_DOUBT
    return np.asarray(gain[beat] > (-_TRIPLET_DOUBT if shuffle else _TRIPLET_DOUBT))


def _one_at_a_time(notes: Notes) -> Notes:
    """A note ends where its key is next struck. Of two that now coincide, the longer stays."""
    end, order = notes.end, np.lexsort((notes.duration, notes.onset, notes.pitch))
    repeated = np.diff(notes.pitch[order]) == 0
    end[order[:-1][repeated]] = np.minimum(end[order[:-1]], notes.onset[order[1:]])[repeated]
    kept = end > notes.onset
    return notes[kept].replaced(duration=(end - notes.onset)[kept])
