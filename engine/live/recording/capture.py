"""Capture: what was just played, with no click and no Record, becomes a clip."""

from collections.abc import Iterable

import numpy as np

from melograft.engine.errors import NoMelody
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.beats import Beats, find_beats
from melograft.engine.live.recording.clip import Clip, Performance
from melograft.engine.music.notes import Floats
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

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
    beats = find_beats(played.notes[:, 0], played.notes[:, 2].astype(np.int64), bpm, metre)
    seconds = _beat_seconds(beats)
    beat_ticks = beats.metre.beat_ticks(_RESOLUTION)
    bpms = 60 / np.diff(seconds) * beat_ticks / _RESOLUTION
    tempos = tuple(TempoChange(beat * beat_ticks, round(bpm, 3)) for beat, bpm in enumerate(bpms.tolist()))
    timeline = Timeline(_RESOLUTION, (MetreChange(0, beats.metre),), tempos)
    part = played.retimed(lambda time: timeline.tick_at(time - seconds[0])).as_part(program)
    return Clip.quantised(Song(title, (part,), timeline))


def _beat_seconds(beats: Beats) -> Floats:
    """When each beat fell, from the first bar line on: near its onsets, and with a tempo that changes little."""
    count = int(beats.onset_beats[-1]) + 3
    between = np.maximum(1 - np.abs(beats.onset_beats[:, None] - np.arange(count)), 0)  # (onset, beat)
    steps = np.diff(np.eye(count), axis=0)
    rows = np.vstack([between, 1.5 * np.diff(steps, axis=0), 1e-3 * steps])  # the last gives a lone chord a tempo
    wanted = np.concatenate([beats.onset_seconds, np.zeros(count - 2), np.full(count - 1, 1e-3 * 0.6)])
    return np.asarray(np.linalg.solve(rows.T @ rows, rows.T @ wanted))
