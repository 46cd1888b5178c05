"""Capture: what was just played, with no click and no Record, becomes a clip."""

from collections.abc import Iterable

import numpy as np

from melograft.engine.analysis.timing.beats import find_beats
from melograft.engine.analysis.timing.onsets import Playing
from melograft.engine.errors import NoMelody
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.clip import Clip, Performance
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre

PAUSE_SECONDS = 3.0  # hands off the keys for this long end an idea
LONGEST_SECONDS = 120
FEWEST_NOTES = 3
_RESOLUTION = 480


def capture(messages: Iterable[tuple[float, Message]], now: float, title: str, program: int = 0) -> Clip:
    """The last idea among messages that are timed in seconds. A stray key or two after it do not count."""
    played = Performance.of(messages, now)
    start, released = played.notes[:, 0], np.maximum.accumulate(played.notes[:, 1])
    ideas = np.split(played.notes, 1 + np.flatnonzero(start[1:] - released[:-1] > PAUSE_SECONDS))
    notes = next((idea for idea in reversed(ideas) if len(idea) >= FEWEST_NOTES), None)
    if notes is None:
        raise NoMelody("There is nothing to capture yet: play a few notes first.")
    notes = notes[notes[:, 0] >= notes[-1, 0] - LONGEST_SECONDS]
    when = played.controls[:, 0]
    controls = played.controls[(when > notes[0, 0] - PAUSE_SECONDS) & (when < notes[:, 1].max() + PAUSE_SECONDS)]
    return _read(Performance(notes, controls), title, program)


def reread(raw: Song, bpm: float, metre: Metre) -> Clip:
    """A clip as it was played, written down afresh now that the composer has said at what tempo it was played."""
    part = raw.parts[-1]
    keys = part.struck
    notes = np.column_stack([keys.onset, keys.end, keys.pitch, keys.velocity])
    played = Performance(notes.astype(float), part.controls.table.astype(float)).retimed(raw.timeline.seconds_at)
    return _read(played, raw.title, part.program, bpm, metre)


def _read(played: Performance, title: str, program: int, bpm: float | None = None, metre: Metre | None = None) -> Clip:
    beats = find_beats(Playing(played.notes, np.zeros(len(played.notes), bool)), bpm, metre)
    timeline = beats.timeline(_RESOLUTION)
    part = played.retimed(lambda time: timeline.tick_at(time - beats.seconds[0])).as_part(program)
    return Clip.quantised(Song(title, (part,), timeline))
