"""A song's backing, with what it takes to play it under another song."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.arranging.doubling import doubling
from melograft.engine.errors import InvalidInput
from melograft.engine.music.controls import CONTROLLER, EXPRESSION, VOLUME
from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.grid import Grid
from melograft.engine.music.mix import USUAL_VOLUME
from melograft.engine.music.notes import Flags, Floats, Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part

KICK, CRASH, CRASHES = 36, 49, (49, 52, 55, 57)
_KICKS, _FILL_DRUMS = (35, 36), (38, 40, 41, 43, 45, 47, 48, 50)
_BASSES, _HIGHEST_BASS = range(32, 40), 48
_SHORTEST_SECTION, _FADED, _THIN = 4, 0.8, 0.45


@dataclass(frozen=True)
class Section:
    bars: Ints  # in order; a break, a fade or an odd bar gives way to a steady bar near it
    sung: bool
    role: Role | None
    weight: float  # how much is played
    steady: float  # the share of bars that needed no stand-in
    drums: bool
    players: Flags  # by part; one that only finishes the section before is not among them


@dataclass(frozen=True)
class Band:
    sheet: Sheet
    grid: Grid
    parts: tuple[Part, ...]
    doubles: tuple[Flags, ...]  # for each part, the notes that go with its own song's tune
    sections: tuple[Section, ...]
    fills: Ints  # bars that end with a drum fill
    weights: Floats  # for each bar
    swing: float

    @property
    def pitched(self) -> bool:
        return bool(self.sections) and not all(part.drums for part in self.parts)


@lru_cache(maxsize=16)
def band_of(sheet: Sheet) -> Band:
    song, grid = sheet.song, Grid.of(sheet.song)
    parts = tuple(_backing(sheet))
    doubles = tuple(
        np.zeros(len(part.notes), bool) if part.drums or not len(sheet.tune) else doubling(part.notes, sheet)
        for part in parts
    )

    # Parts by bars.
    counts, touch, gains = np.zeros((3, len(parts), song.bar_count))
    sustained = np.zeros(counts.shape, bool)
    kicks, rolls = np.zeros((2, song.bar_count))
    for index, (part, double) in enumerate(zip(parts, doubles, strict=True)):
        notes = part.notes[~double]
        bar = song.bar_of(notes)
        counts[index], touch[index] = (np.bincount(bar, x, song.bar_count) for x in (None, notes.velocity))
        gains[index] = _gain(part, grid.lines[1:] - 1)
        sustained[index] = (
            np.append(0, np.maximum.accumulate(notes.end))[np.searchsorted(notes.onset, grid.lines[:-1])]
            >= grid.lines[1:]
        )
        if part.drums:
            late = 2 * notes.onset >= grid.lines[bar] + grid.lines[bar + 1] - song.ticks_per_quarter // 4
            kicks += np.bincount(bar, np.isin(notes.pitch, _KICKS), song.bar_count)
            rolls += np.bincount(bar, late & np.isin(notes.pitch, _FILL_DRUMS), song.bar_count)
    weights = (touch / np.maximum(counts, 1) * gains * (1 + np.log1p(counts) / 2)).sum(0) / 100
    drums, basses = (np.array(list(map(test, parts)), bool) for test in (lambda part: part.drums, is_bass))
    line_ups = np.array([x > 0 for x in (kicks, *(counts[who].sum(0) for who in (drums, basses, ~drums)))])
    loudness = (gains * (counts > 0)).sum(0) / np.maximum((counts > 0).sum(0), 1)
    usable = grid.steps == np.bincount(grid.steps).argmax()
    usable &= line_ups.any(0) & (loudness >= _FADED * np.median(loudness[line_ups.any(0)] if line_ups.any() else 0))

    sections = []
    for phrase in _long_phrases(sheet):
        bars = np.array(phrase.span)
        line_up, busy = line_ups[:, bars].mean(1) >= 0.5, counts[:, bars].sum(0)
        steady = usable[bars] & (line_up == line_ups[:, bars].T).all(1) & (busy >= _THIN * np.median(busy))
        if steady.sum() >= min(2, usable.sum() or 1) and (line_up[-1] or drums.all()):
            weight = float(weights[bars[steady]].mean())
            bars = _with_stand_ins(bars, steady)
            players = (
                counts[:, bars[bars != phrase.first_bar] if len(bars) > 2 else bars].any(1) | sustained[:, bars[-1]]
            )
            sections.append(Section(bars, phrase.sung, phrase.role, weight, steady.mean(), bool(line_up[1]), players))
    around = np.lib.stride_tricks.sliding_window_view(np.pad(rolls, (3, 1), "reflect"), 5)
    fills = np.flatnonzero(usable & (kicks > 0) & (rolls >= np.median(around, 1) + 2))
    busiest = max((part.notes for part in parts), key=len, default=sheet.tune)
    return Band(sheet, grid, parts, doubles, tuple(sections), fills, weights, find_feel(song, busiest).swing)


def check_band(sheet: Sheet) -> None:
    if not band_of(sheet).sections:
        raise InvalidInput(f"{sheet.song.title} has no band to borrow: nothing plays steadily beside its tune.")


def has_band(sheet: Sheet) -> bool:
    """Whether anyone plays pitches beside the tune and block chords."""
    return not all(part.drums for part in _backing(sheet))


def is_bass(part: Part) -> bool:
    notes = part.notes
    single = len(np.unique(notes.onset)) > 0.8 * len(notes)
    return not part.drums and (part.program in _BASSES or single and bool(np.median(notes.pitch) < _HIGHEST_BASS))


def is_block_chords(part: Part, sheet: Sheet) -> bool:
    return part.name.capitalize() == CHORDS_NAME and len(np.unique(part.notes.onset)) <= 1.5 * len(sheet.harmony.chords)


def as_backing(part: Part) -> Part:
    """Under a name that will not be taken for the take's own tune or chords."""
    name = part.name.capitalize()
    return replace(part, name=f"{name} backing") if name in (MELODY_NAME, CHORDS_NAME) else part


def _backing(sheet: Sheet) -> list[Part]:
    """All but the tune, the few other notes of its part, and block chords, which a take writes afresh."""
    parts = []
    for part in sheet.song.parts:
        notes = part.notes[~np.isin(part.notes.id, sheet.tune.id)]
        if len(notes) and len(notes) >= 0.1 * len(part.notes) and not is_block_chords(part, sheet):
            parts.append(as_backing(replace(part, notes=notes)))
    return parts


def _gain(part: Part, ticks: Ints) -> Floats:
    """What the volume and expression controllers leave of the part at those ticks."""
    table, gain = part.controls.table, np.ones(len(ticks))
    for number, usual in ((VOLUME, USUAL_VOLUME), (EXPRESSION, 127)):
        rows = table[(table[:, 1] == CONTROLLER) & (table[:, 2] == number)]
        gain *= np.append(usual, rows[:, 3])[np.searchsorted(rows[:, 0], ticks, "right")] / usual
    return gain


def _long_phrases(sheet: Sheet) -> list[Phrase]:
    """A sung phrase that is too short to have a groove joins the one before it."""
    phrases: list[Phrase] = []
    for phrase in sheet.form.phrases:
        if phrases and phrase.sung and phrases[-1].sung and min(phrase.bars, phrases[-1].bars) < _SHORTEST_SECTION:
            phrases[-1] = replace(phrases[-1], bars=phrases[-1].bars + phrase.bars)
        else:
            phrases.append(phrase)
    return phrases


def _with_stand_ins(bars: Ints, steady: Flags) -> Ints:
    """The nearest steady bar stands in, and one an even number away is preferred, since grooves go in pairs."""
    apart = np.abs(bars[:, None] - bars[steady])
    return np.asarray(bars[steady][(apart + 4 * (apart % 2)).argmin(1)])
