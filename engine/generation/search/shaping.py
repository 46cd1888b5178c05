"""Small changes that a singer would make to a bar: to breathe, to close a phrase, to end, or to meet a chord."""

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import LEGATO, PAUSE, PITCHES, STEP, Bars
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.grid import BEAT
from melograft.engine.music.notes import Ints


def breathing(bars: Bars, closes: bool) -> Bars:
    """Each bar stopped at its middle, and stopped on its first beat with its last beat kept as an upbeat."""
    steps = bars["steps"].astype(np.int64)
    shapes = []
    for latest, resumes in ((steps // 2, steps), (np.maximum(steps // 2 - BEAT, 0), steps - BEAT)):
        stopped, step = _stopped(bars, latest)
        if closes:
            _land(stopped, step, 1 << tokens.tonic(bars))
        # The held note lets go in time for a breath.
        stopped["length"][np.arange(len(bars)), step] = tokens.length_index(np.maximum(resumes - step - BEAT // 2, 6))
        shapes.append(tokens.spliced(stopped, bars, np.maximum(resumes, step + 1)))
    return np.concatenate(shapes)


def flowing(bars: Bars, wait: int, rng: np.random.Generator) -> Bars:
    """The bars that pause, with a note added on a beat in the middle of the pause."""
    gaps, step = tokens.longest_gap(bars, wait)
    middle = np.minimum(
        np.rint((step + gaps * bars["steps"] / 2) / BEAT) * BEAT, bars["steps"] - np.where(bars["compound"], 4, 6)
    ).astype(np.int64)
    pauses = (gaps >= PAUSE) & (middle > step) & (tokens.pitch_at(bars, middle) == 0)
    bars, step, middle = bars[pauses], step[pauses], middle[pauses]
    row = np.arange(len(bars))
    bars["pitch"][row, middle] = tokens.stepped(tokens.pitch_at(bars, step), rng.integers(-2, 3, len(bars)))
    bars["length"][row, step] = bars["length"][row, middle] = LEGATO
    return np.asarray(bars)


def ended(bars: Bars, given_chords: bool) -> Bars:
    """Each bar with a last note that is held to the bar line: the tonic, if the chord may have it."""
    steps = bars["steps"].astype(np.int64)
    shapes = []
    for latest in (0 * steps, steps // 2, np.maximum(steps - BEAT, 0)):
        stopped, step = _stopped(bars, latest)
        goals = 1 << tokens.tonic(bars)
        if given_chords:
            tones = bars["chords"][np.arange(len(bars)), step // CHORD_STEPS] & 0xFFF
            goals = np.where((tones & goals > 0) | (tones == 0), goals, tones)
        _land(stopped, step, goals)
        stopped["length"][np.arange(len(bars)), step] = LEGATO
        shapes.append(stopped)
    return np.concatenate(shapes)


def bent(bars: Bars) -> Bars:
    """Each bar with the clashes that one would hear, on a beat or held for one, moved to the nearest chord tone."""
    codes = (STEP % BEAT == 0) | (tokens.next_onsets(bars) - STEP >= BEAT)
    bar, step = np.nonzero((bars["pitch"] > 0) & codes & ~tokens.chord_tones(bars))
    bars = bars.copy()
    bars["pitch"][bar, step] = _nearest(
        bars["pitch"][bar, step].astype(np.int64), bars["chords"][bar, step // CHORD_STEPS]
    )
    return bars


def _stopped(bars: Bars, latest: Ints) -> tuple[Bars, Ints]:
    """The bars without their notes after `latest`, and where each now ends. One with no note by then gets one there."""
    stopped = bars.copy()
    stopped["pitch"] *= latest[:, None] >= STEP
    emptied = np.flatnonzero(~stopped["pitch"].any(1))
    stopped["pitch"][emptied, latest[emptied]] = tokens.pitch_at(bars, tokens.first_step(bars))[emptied]
    return stopped, tokens.last_step(stopped)


def _land(bars: Bars, step: Ints, pitch_classes: Ints) -> None:
    bars["pitch"][np.arange(len(bars)), step] = _nearest(tokens.pitch_at(bars, step), pitch_classes)


def _nearest(pitch: Ints, pitch_classes: Ints) -> Ints:
    """The nearest pitch of those classes, given as bits; of two, the lower."""
    every = np.arange(1, PITCHES)
    return np.asarray(
        every[(np.abs(every - pitch[:, None]) + 100 * (pitch_classes[:, None] >> every % 12 & 1 == 0)).argmin(1)]
    )
