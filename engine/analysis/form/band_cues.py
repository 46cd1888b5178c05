"""Where the band marks a new phrase: players enter or change their pattern, and the drummer fills and crashes."""

import numpy as np

from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import CHORDS_NAME, Song

CRASHES, TOMS = (49, 52, 55, 57), (41, 43, 45, 47, 48, 50)
PLAYERS = 24  # any more share these rows
USUAL_CHANCE = 0.14  # that a bar starts a phrase
# A logistic regression of the cues on the boundaries that a network found from the tune and chords alone.
CUE_WEIGHTS = (0.5, 3.0, 4.3, 2.3, 1.6, 0.8)


def arrangement_odds(song: Song, tune: Notes) -> Floats:
    """For each bar, what the backing adds to the log odds that a phrase starts there; 0 if it tells nothing."""
    odds = _cues(song, tune) @ np.array(CUE_WEIGHTS)
    odds -= odds.mean()
    # The cues tell where the boundaries are, and not how many there are.
    for _ in range(8):
        ratios = 1 / (USUAL_CHANCE + (1 - USUAL_CHANCE) * np.exp(-odds))
        odds -= np.log(ratios.mean())
    return np.asarray(odds)


def _cues(song: Song, tune: Notes) -> Floats:
    count = song.bar_count
    patterns, kit = np.zeros((count, PLAYERS, 8), np.float32), np.zeros((count, 128, 8), bool)
    for row, part in enumerate(part for part in song.parts if part.name != CHORDS_NAME):
        notes = part.notes[~np.isin(part.notes.id, tune.id)]
        eighths = np.rint(np.interp(notes.onset, song.bar_lines, 8 * np.arange(count + 1))).astype(int)
        bar, slot = np.divmod(np.minimum(eighths, 8 * count - 1), 8)
        if part.drums:
            kit[bar, notes.pitch, slot] = True
        else:
            patterns[bar, row % PLAYERS, slot] = 1
    playing = patterns[..., :5].max(-1)
    before, after = _means_around(playing, 2)
    crash = kit[:, CRASHES, 0].max(1)
    fill = kit[:, TOMS, 4:].max((1, 2))
    return np.column_stack(
        [
            np.log1p((playing * after * (before == 0)).sum(1)),
            _novelty(playing),
            _novelty(patterns.reshape(count, -1)),
            _novelty(kit[:, 35:82].reshape(count, -1).astype(np.float32)),
            crash,
            np.roll(fill, 1),
        ]
    )


def _means_around(rows: Floats, bars: int) -> tuple[Floats, Floats]:
    """The mean of that many rows before each bar line, and of as many after it."""
    padded = np.pad(rows, ((bars, bars), (0, 0)), "edge")
    means = np.mean([padded[shift : shift + len(rows) + bars] for shift in range(bars)], 0)
    return means[:-bars], means[bars:]


def _novelty(rows: Floats) -> Floats:
    """How much more the four bars either side of each bar line differ than those around its neighbours."""
    before, after = _means_around(rows, 4)
    change = np.pad(((after - before) ** 2).sum(1) / ((after**2 + before**2).sum(1) + 1), 1, "edge")
    beside = np.maximum(change[:-2], change[2:])
    peaks: Floats = (change[1:-1] - beside).clip(0)
    return np.sqrt(peaks)
