"""What a form gives to a take: its kinships, repeats, phrases and breaths. It holds no note of the tune."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Breath
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.form import Echo, Form, Relation
from melograft.engine.music.notes import Flags, Floats, Ints

UNRELATED = (0.45, 0.25, 0.12)
# The kinship that each relation stands for: rhythm, contour and pitch, in the first half, the second, and anywhere.
KINSHIP = {
    Relation.REPEAT: ((1, 1, 1), (1, 1, 1), (1, 1, 1)),
    Relation.SEQUENCE: ((1, 1, 0.1), (1, 1, 0.1), (1, 0.7, 0.4)),
    Relation.VARIATION: ((1, 1, 1), (0.6, 0.4, 0.3), (0.7, 0.6, 0.7)),
    Relation.RHYTHM: ((1, 0.4, 0.15), (1, 0.4, 0.15), (1, 0.3, 0.3)),
}


@dataclass(frozen=True)
class Outline:
    """Each array has a row for each bar."""

    form: Form
    sung: Flags
    repeats: Ints  # the first bar with the same notes, which may be the bar itself
    kinships: Floats | None  # (bars, bars, 3 parts, 3 aspects); a typed form has only its echoes
    counts: Ints  # notes in each half
    gaps: Floats  # the longest wait for a next note, in bars; NaN where the form leaves it open
    closes: Flags  # a phrase comes to rest on the tonic here
    entries: Floats  # after a silence, how far into the bar the tune comes in; else 0
    last_onset: float  # how far into its bar the last note starts

    @property
    def last(self) -> int:
        return int(np.flatnonzero(self.sung)[-1])

    @cached_property
    def form_places(self) -> Ints:
        return places_in_phrases(self.form)

    @cached_property
    def bars_left(self) -> Ints:
        """After each bar, in its phrase."""
        return np.concatenate([np.arange(phrase.bars)[::-1] for phrase in self.form.phrases])

    def parted(self, *kinds: np.ndarray) -> Outline:
        """Bars stay repeats of each other only if they are also of the same kinds."""
        return replace(self, repeats=tokens.first_equals(self.repeats, *kinds))


def places_in_phrases(form: Form) -> Ints:
    """How many bars into its phrase each bar is."""
    return np.concatenate([np.arange(phrase.bars) for phrase in form.phrases])


def phrase_numbers(form: Form) -> Ints:
    return np.repeat(np.arange(len(form.phrases)), [phrase.bars for phrase in form.phrases])


def outline_of_song(transcript: Transcript, kinships: Floats) -> Outline:
    """`kinships` are those between the encoder's codes for its bars."""
    bars, sung, form = transcript.bars, transcript.sung, transcript.sheet.form
    # A repeat in a new key is one too, and so is a repeat whose key was misjudged.
    real = np.where(bars["pitch"] > 0, bars["pitch"] + transcript.shifts[:, None], -1)
    repeats = tokens.first_equals(bars["pitch"], bars["steps"])
    repeats = np.minimum(repeats, repeats[tokens.first_equals(real, bars["steps"])])
    if transcript.feel.loose:  # its repeats then differ in their written rhythm, but not in the line that they trace
        kinships[:, :, :2] = np.maximum(kinships[:, :, :2], kinships[:, :, :2, -1:])
    for echo in form.echoes:
        stated = echo.corrected or transcript.feel.loose and echo.relation == Relation.REPEAT
        if stated and sung[echo.bar] and sung[echo.source]:
            _impose(echo, kinships)
            repeats[echo.bar] = echo.source if echo.relation == Relation.REPEAT else echo.bar
    phrase_ends = np.isin(np.arange(len(bars)), [phrase.span[-1] for phrase in form.phrases if phrase.sung])
    gaps, last = tokens.longest_gap(bars, tokens.waits(bars))[0], np.flatnonzero(sung)[-1]
    gaps[last] = tokens.inner_gap(bars[last])
    after_silence = sung & ~np.append(False, sung[:-1])
    return Outline(
        form,
        sung,
        _resolved(repeats),
        kinships,
        tokens.note_counts(bars),
        gaps,
        (bars["breath"] == Breath.CLOSES) & (phrase_ends | ~np.append(sung[1:], False)),
        tokens.first_step(bars) / bars["steps"] * after_silence,
        float(tokens.last_step(bars[last]) / bars["steps"][last]),
    )


def outline_of_form(form: Form) -> Outline:
    """A typed form says which bars come back, and leaves the rest to the network's prior."""
    count = form.bar_count
    sung = np.array([phrase.sung for phrase in form.phrases])[phrase_numbers(form)]
    repeats = np.arange(count)
    for echo in form.echoes:
        if echo.relation == Relation.REPEAT:
            repeats[echo.bar] = echo.source
    gaps, counts = np.full(count, np.nan), np.outer(sung, [1, 1])
    return Outline(form, sung, _resolved(repeats), None, counts, gaps, np.zeros(count, bool), np.zeros(count), 0.5)


def _impose(echo: Echo, kinships: Floats) -> None:
    """Make the bar as akin to its source, and through it to the source's kin, as the echo says."""
    bar = echo.bar
    if echo.relation == Relation.NEW:
        kin = np.minimum(kinships[bar], UNRELATED)
    else:
        stated = np.array(KINSHIP[echo.relation])
        through, faint = kinships[echo.source] * stated, np.minimum(kinships[echo.source], UNRELATED)
        kin = np.maximum(through, faint)
        kin[echo.source] = stated
    kinships[bar] = kinships[:, bar] = kin
    kinships[bar, bar] = 1


def _resolved(repeats: Ints) -> Ints:
    """A repeat of a repeat points at the first."""
    while (repeats[repeats] != repeats).any():
        repeats = repeats[repeats]
    return repeats
