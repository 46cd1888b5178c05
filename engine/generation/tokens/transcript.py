"""A sheet's tune written out as bars for the model, with what it takes to get back to ticks and real pitches."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.analysis.timing.feel import Feel, find_feel
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import BAR, LEGATO, MIDDLE, PITCHES, Bars, chord_codes
from melograft.engine.music.chart import chart_of
from melograft.engine.music.grid import BEAT, STEPS, Grid
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Flags, Floats, Ints, Notes, folded
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Progression
from melograft.engine.music.time import Metre

# How a beat may be divided, in steps, and what a listener needs in evidence to hear it so.
_SIMPLE_GRIDS = {6: 0.0, 3: 0.3, 4: 1.2, 2: 3.0, 1: 7.0}
_COMPOUND_GRIDS = {4: 0.0, 2: 0.5, 6: 1.5, 3: 2.5, 1: 7.0}
_COLLISION = 4.0
MOST_BARS = 1000


@dataclass(frozen=True)
class Transcript:
    sheet: Sheet
    feel: Feel
    bars: Bars
    grid: Grid
    shifts: Ints  # for each bar, from the model's pitches to real ones
    chart: Progression
    notes: Notes  # the tune as one line
    note_bars: Ints  # for each of them, the bar where it is written; a note played early counts in the next
    note_steps: Ints

    @property
    def sung(self) -> Flags:
        return np.asarray(self.bars["pitch"].any(1))

    def metre_at(self, bar: int) -> Metre:
        return self.sheet.song.timeline.metre_at(int(self.grid.lines[bar if self.grid.lines[bar] >= 0 else 1]))


def sung_transcript(sheet: Sheet) -> Transcript:
    """The transcript of a sheet that the generator can work with."""
    check_tune(sheet)
    return transcribe(sheet)


def check_tune(sheet: Sheet) -> None:
    check_length(sheet.song.title, sheet.song.bar_count - sheet.song.lead_in)
    if not len(sheet.tune):
        raise NoMelody(f"{sheet.song.title} has no melody to work with.")


def check_length(name: str, bars: int) -> None:
    if bars > MOST_BARS:
        raise InvalidInput(
            f"{name} has {bars:,} bars and the generator takes {MOST_BARS:,} at most; choose a range of them."
        )


def transcribe(sheet: Sheet) -> Transcript:
    song = sheet.song
    notes = sheet.top_line
    feel = find_feel(song, notes)
    grid = Grid.of(song)
    lines, step_ticks, bars = grid.lines, grid.step_ticks, np.zeros(song.bar_count, BAR)
    bars["steps"], bars["split"], bars["compound"] = grid.steps, grid.split, grid.compound
    keys = [sheet.harmony.key_at(middle) for middle in ((lines[:-1] + lines[1:]) // 2).tolist()]
    bars["minor"] = [key.minor for key in keys]
    shifts = _shifts(keys, notes.pitch, song.bar_at(notes.onset))
    chart = chart_of(sheet.harmony, grid)
    bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))
    if not len(notes):
        return Transcript(sheet, feel, bars, grid, shifts, chart, notes, notes.onset, notes.onset)

    onset = np.maximum(feel.straight(notes.onset), 0)
    bar = song.bar_at(onset)
    step = _snapped((onset - lines[bar]) / step_ticks[bar], bar, bars["compound"][bar] > 0)
    over = step >= bars["steps"][bar]
    carried = over & (bar < len(bars) - 1)
    bar, step = bar + carried, np.where(carried, 0, np.minimum(step, bars["steps"][bar] - 1))
    by_length = np.argsort(notes.duration, kind="stable")  # of two on one step, the grace note gives way
    written = (bar[by_length], step[by_length])
    bars["pitch"][written] = folded(notes.pitch - shifts[bar], 1, PITCHES - 1)[by_length]

    sounds = (feel.straight(notes.end) - onset) / step_ticks[bar]
    room = tokens.next_onsets(bars)[bar, step] - step
    slack = np.maximum(2.9, 0.2 * room)
    tied_over = (step == tokens.last_step(bars)[bar]) & (sounds > room + 1.5)
    bars["length"][written] = np.where((sounds > room - slack) & ~tied_over, LEGATO, tokens.length_index(sounds))[
        by_length
    ]
    bars["breath"] = tokens.breaths(bars, tokens.waits(bars))
    return Transcript(sheet, feel, bars, grid, shifts, chart, notes, bar, step)


def _shifts(keys: list[Key], pitch: Ints, bar: Ints) -> Ints:
    """One shift for all the bars of a key, in the octave that centres their notes."""
    tonics = np.array([key.major_tonic for key in keys])
    shifts = tonics.copy()
    for tonic in np.unique(tonics):
        sung = pitch[tonics[bar] == tonic]
        middle = np.median(sung if len(sung) else pitch) if len(pitch) else 67
        shifts[tonics == tonic] += 12 * round((middle - MIDDLE - tonic) / 12)
    return shifts


def _snapped(steps: Floats, bar: Ints, compound: np.ndarray) -> Ints:
    """Each beat takes the simplest division that explains its notes."""
    _, beat = np.unique(bar * STEPS + (steps + 1) // BEAT, return_inverse=True)
    options, costs = [], []
    for grid in _SIMPLE_GRIDS:
        snapped = np.rint(steps / grid) * grid
        collides = (np.diff(snapped, prepend=-1) == 0) & (np.diff(bar, prepend=-1) == 0)
        oddness = np.where(compound, _COMPOUND_GRIDS[grid], _SIMPLE_GRIDS[grid]) / np.bincount(beat)[beat]
        options.append(snapped)
        costs.append(np.bincount(beat, 1.5 * (snapped - steps) ** 2 + _COLLISION * collides + oddness))
    return np.asarray(np.array(options)[np.argmin(costs, 0)[beat], np.arange(len(steps))], np.int64)
