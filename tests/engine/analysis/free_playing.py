"""A piano piece played with no click, and saved against 120 bpm."""

import numpy as np

from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Part, Song

CHORDS = [(48, 55, 64), (45, 52, 60), (41, 53, 57), (43, 50, 59)]
TUNES = [(76, 74, 72, 74), (72, 71, 69, 72), (77, 76, 72, 69), (74, 72, 71, 67)]


def freely(count=4, bpm=78, start=1.3, bars=12):
    """The song, with `count` beats a bar and a tempo that sways by 7%, and the seconds of its downbeats."""
    rng, written = np.random.default_rng(0), []
    for bar in range(bars):
        (bass, *chord), tune, first = CHORDS[bar % 4], TUNES[bar % 4], bar * count
        written += [(first, count, bass, 85), (first, 1.5, tune[0], 100), (first + 1.5, 0.5, tune[1], 90)]
        written += [(first + beat, 1, tune[beat], 92) for beat in range(2, count)]
        written += [(first + beat, 0.7, pitch, 60) for beat in range(1, count) for pitch in chord]
    beat, length, pitch, velocity = np.array(written).T
    grid = np.arange(bars * count + 1)
    clock = start + np.append(0, np.cumsum(60 / bpm * (1 + 0.07 * np.sin(grid[:-1] / 5))))
    on, off = (np.interp(at, grid, clock) + rng.normal(0, 0.01, len(at)) for at in (beat, beat + 0.9 * length))
    notes = Notes(np.column_stack([960 * on.clip(0), 960 * (off - on), pitch, velocity, 0 * beat])).numbered()
    return Song("Free", (Part("Piano", notes),)), clock[:-1:count]


def seconds_of(song):
    notes = song.pitched_notes
    return song.timeline.seconds_at([notes.onset, notes.end])[:, np.argsort(notes.id)]
