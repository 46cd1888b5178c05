"""Cues: what the network is told about a bar before it writes it, as a row of small numbers. 0 leaves a cue open."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import PAUSE, PITCHES, Bars
from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.grid import BEAT, STEPS
from melograft.engine.music.notes import Ints

LONGEST_PHRASE = 16
WIDEST_STEP = 2  # semitones


class Cue(IntEnum):
    # The bar's place, which later bars can look back on.
    STEPS = 0
    COMPOUND = 1
    MINOR = 2
    ROLE = 3
    LETTER_KIND = 4
    BARS_IN = 5  # of its phrase, from 1
    BARS_LEFT = 6
    CUT = 7  # the bar before it is from elsewhere in the song
    LOOSE = 8  # the tune was played off the beat, so its written rhythm is doubtful
    # What is wanted of this bar alone.
    SUNG = 9
    BREATH = 10
    BREATH_BEFORE = 11
    CADENCE = 12
    LOCAL = 13  # the traits are those of two bars, not of a phrase
    # Traits.
    REGISTER = 14
    DENSITY = 15
    LEAPS = 16
    STAYS = 17
    RICHNESS = 18
    # For comparing bars only.
    SPLIT = 19
    LETTER = 20


class LetterKind(IntEnum):
    FIRST = 1
    NEW = 2
    RETURN = 3
    VARIANT = 4
    UNSUNG = 5


class Cadence(IntEnum):
    NONE = 1
    FULL = 2  # the bar comes to rest on the tonic, over the tonic chord


CUE_SIZES: tuple[int, ...] = (STEPS + 1, 2, 2, len(Role) + 1, 6, 17, 17, 2, 2, 2, 4, 4, 3, 2, PITCHES, 17, 12, 10, 6)
PLACE, WANTS = slice(0, Cue.SUNG), slice(Cue.SUNG, Cue.SPLIT)
TRAITS = slice(Cue.REGISTER, Cue.SPLIT)


def place_cues(bars: Bars, phrases: Sequence[Phrase]) -> Ints:
    """For bars that hold these phrases, one after another."""
    cues = np.zeros((len(bars), len(Cue)), np.int64)
    for cue in (Cue.STEPS, Cue.COMPOUND, Cue.MINOR, Cue.SPLIT):
        cues[:, cue] = bars[cue.name.lower()]
    letters: dict[str, int] = {}
    labels: set[str] = set()
    start = 0
    for phrase in phrases:
        rows, start = cues[start : start + phrase.bars], start + phrase.bars
        rows[:, Cue.ROLE] = 1 + list(Role).index(phrase.role) if phrase.role else 0
        rows[:, Cue.BARS_IN] = np.minimum(1 + np.arange(len(rows)), LONGEST_PHRASE)
        rows[:, Cue.BARS_LEFT] = np.minimum(phrase.bars - np.arange(len(rows)), LONGEST_PHRASE)
        if not phrase.sung:
            rows[:, Cue.LETTER_KIND] = LetterKind.UNSUNG
            continue
        if phrase.letter in letters:
            rows[:, Cue.LETTER_KIND] = LetterKind.RETURN if phrase.label in labels else LetterKind.VARIANT
        else:
            rows[:, Cue.LETTER_KIND] = LetterKind.NEW if letters else LetterKind.FIRST
        rows[:, Cue.LETTER] = letters.setdefault(phrase.letter, len(letters) + 1)
        labels.add(phrase.label)
    return cues


def cadences(bars: Bars) -> Ints:
    last, tonic = tokens.last_step(bars), tokens.tonic(bars)
    rests = (last >= 0) & (bars["steps"] + tokens.waits(bars) - last >= PAUSE * bars["steps"])
    chord = bars["chords"][:, -1].astype(np.int64)
    at_home = (tokens.pitch_at(bars, last) % 12 == tonic) & (chord >> 12 == tonic) & (chord > 0)
    found: Ints = np.where(rests & at_home, Cadence.FULL, Cadence.NONE)
    return found


def traits(bars: Bars, stretch: Ints) -> Ints:
    """The trait cues of each bar's stretch, where `stretch` numbers the stretches. A silent one has none."""
    count = int(stretch.max()) + 1
    bar, step = np.nonzero(bars["pitch"])
    pitch, where = bars["pitch"][bar, step].astype(np.int64), stretch[bar]
    moves, inside = np.abs(np.diff(pitch)), np.diff(where) == 0

    def total(which: Ints, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(which, values, count)

    def share(which: Ints, these: np.ndarray, among: np.ndarray, grades: int) -> np.ndarray:
        size = total(which, among)
        graded = 1 + np.rint(grades * total(which, these & among) / size.clip(1))
        return np.asarray(graded * (size > 0))

    notes = total(where)
    beats = total(stretch, bars["steps"] * bars["pitch"].any(1)) / BEAT
    chords = bars["chords"][:, [0, -1]].ravel()
    columns = [
        np.rint(total(where, pitch) / np.maximum(notes, 1)),
        np.rint(9 + 4 * np.log2(np.maximum(notes, 1) / np.maximum(1.25 * beats, 1))).clip(1, 16),
        share(where[1:], moves > WIDEST_STEP, inside & (moves > 0), 10),
        share(where[1:], moves == 0, inside, 8),
        share(stretch.repeat(2), np.bitwise_count(chords & 0xFFF) > 3, chords > 0, 4),
    ]
    return np.asarray((np.column_stack(columns) * (notes > 0)[:, None]).astype(np.int64)[stretch])
