"""A sheet's tune written out as bars for the model, with what it takes to get back to ticks and real pitches."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.analysis.feel import Feel, find_feel
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.bars import BAR, BEAT, LEGATO, MIDDLE, PITCHES, STEPS, Bars
from melograft.engine.generation.chart import chart_of, chord_codes
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Flags, Floats, Ints, Notes, folded
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Progression
from melograft.engine.music.time import Metre

# How a beat may be divided, in steps, and what a listener needs in evidence to hear it so.
_SIMPLE_GRIDS = {6: 0.0, 3: 0.3, 4: 1.2, 2: 3.0, 1: 7.0}
_COMPOUND_GRIDS = {4: 0.0, 2: 0.5, 6: 1.5, 3: 2.5, 1: 7.0}
_COLLISION = 4.0
MOST_BARS = 1000


@dataclass(frozen=True)
class Score:
    sheet: Sheet
    feel: Feel
    bars: Bars
    lines: Ints  # the bar lines; a short pickup bar is made whole, so the first may be negative
    step_ticks: Floats  # for each bar
    shifts: Ints  # for each bar, from the model's pitches to real ones
    chart: Progression
    notes: Notes  # the tune as one line
    note_bars: Ints  # for each of them, the bar where it is written; a note played early counts in the next
    note_steps: Ints

    @property
    def sung(self) -> Flags:
        return np.asarray(self.bars["pitch"].any(1))

    def metre_at(self, bar: int) -> Metre:
        return self.sheet.song.timeline.metre_at(int(self.lines[bar if self.lines[bar] >= 0 else 1]))


def sung_score(sheet: Sheet) -> Score:
    """The score of a sheet that the generator can work with."""
    check_tune(sheet)
    return write_score(sheet)


def check_tune(sheet: Sheet) -> None:
    check_length(sheet.song.title, sheet.song.bar_count - sheet.song.lead_in)
    if not len(sheet.tune):
        raise NoMelody(f"{sheet.song.title} has no melody to work with.")


def check_length(name: str, bars: int) -> None:
    if bars > MOST_BARS:
        raise InvalidInput(
            f"{name} has {bars:,} bars and the generator takes {MOST_BARS:,} at most; choose a range of them."
        )


def write_score(sheet: Sheet) -> Score:
    song = sheet.song
    notes = _single_line(sheet.tune, song.ticks_per_quarter)
    feel = find_feel(song, notes)
    lines = song.bar_lines.copy()
    if len(lines) > 2 and lines[1] < lines[2] - lines[1]:
        lines[0] = 2 * lines[1] - lines[2]
    bars, step_ticks = _blank_bars(song, lines)
    keys = [sheet.harmony.key_at(middle) for middle in ((lines[:-1] + lines[1:]) // 2).tolist()]
    bars["minor"] = [key.minor for key in keys]
    shifts = _shifts(keys, notes.pitch, song.bar_at(notes.onset))
    chart = chart_of(sheet.harmony, lines, bars["steps"])
    bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))
    if not len(notes):
        return Score(sheet, feel, bars, lines, step_ticks, shifts, chart, notes, notes.onset, notes.onset)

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
    return Score(sheet, feel, bars, lines, step_ticks, shifts, chart, notes, bar, step)


def _blank_bars(song: Song, lines: Ints) -> tuple[Bars, Floats]:
    """The song's bars with nothing in them, and the ticks in a step of each."""
    starts, lengths = np.where(lines[:-1] < 0, lines[1], lines[:-1]), np.diff(lines)
    changes = song.timeline.metres
    metre = np.searchsorted([change.tick for change in changes], starts, "right") - 1
    beat = np.array([change.metre.beat_ticks(song.ticks_per_quarter) for change in changes])[metre]
    step_ticks = beat / BEAT * 2 ** np.ceil(np.log2(np.maximum(lengths / beat * BEAT / STEPS, 1)))
    bars = np.zeros(len(starts), BAR)
    bars["steps"] = steps = np.ceil(lengths / step_ticks)
    bars["split"] = np.where(steps > BEAT, np.ceil(steps / BEAT / 2) * BEAT, np.ceil(steps / 2))
    bars["compound"] = np.array([change.metre.compound for change in changes])[metre]
    return bars, step_ticks


def _single_line(tune: Notes, ticks_per_quarter: int) -> Notes:
    """The top voice, where notes struck almost together count as one chord."""
    if not len(tune):
        return tune
    struck = np.diff(tune.onset, prepend=-ticks_per_quarter) > ticks_per_quarter // 24
    chord = np.cumsum(struck) - 1
    return tune[tune.pitch == np.maximum.reduceat(tune.pitch, np.flatnonzero(struck))[chord]].as_line()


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
