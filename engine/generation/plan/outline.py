"""What a reference gives to a take: its bars' kinship, repeats, phrases and breaths. It holds no note of the tune."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import DEGREE, Breath
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.form import Echo, Form, Phrase, Relation
from melograft.engine.music.notes import Flags, Floats, Ints

VARIANT = 0.65  # from this kinship on, a bar counts as another's variant
UNRELATED = (0.45, 0.25, 0.12)
# The kinship that each relation stands for: rhythm, contour and pitch, in the first half and the second.
_KINSHIP = {
    Relation.REPEAT: ((1, 1, 1), (1, 1, 1)),
    Relation.SEQUENCE: ((1, 1, 0.1), (1, 1, 0.1)),
    Relation.VARIATION: ((1, 1, 1), (0.6, 0.4, 0.3)),
    Relation.RHYTHM: ((1, 0.4, 0.15), (1, 0.4, 0.15)),
}
_PITCH = 2
_SAME_SECTION, _FAINT = 0.5, 0.35
_USUAL_NOTES = 3  # in a half bar, for a form that has none


@dataclass(frozen=True)
class Outline:
    """Each array has a row for each bar."""

    form: Form
    sung: Flags
    repeats: Ints  # the first bar with the same notes, which may be the bar itself
    heads: Floats  # (bars, bars, 2, 3): kinship
    kinship: Floats  # (bars, bars)
    stated: Flags  # (bars, bars): pairs whose kinship the form says something about
    counts: Ints  # (bars, 2): the notes in each half
    gaps: Floats  # the longest wait for a next note, in bars; NaN where the form leaves it open
    busyness: Floats  # its notes, as a multiple of the tune's usual; NaN where the form leaves it open
    closes: Flags  # a phrase comes to rest on the tonic here
    entries: Floats  # after a silence, how far into the bar the tune comes in; else 0
    last_onset: float  # how far into its bar the last note starts
    sequences: dict[int, tuple[int, int]]  # a bar's precedent, and how many scale steps it has moved

    @property
    def last(self) -> int:
        return int(np.flatnonzero(self.sung)[-1])

    @cached_property
    def is_new(self) -> Flags:
        """Sung, and not an exact repeat."""
        return np.asarray(self.sung & (self.repeats == np.arange(len(self.sung))))

    @cached_property
    def form_places(self) -> Ints:
        return places_in_phrases(self.form)

    @cached_property
    def precedents(self) -> tuple[Ints, Floats]:
        """The earlier bar that each is a variant of, and their kinship; 0 for a bar that is no variant.

        A returning section counts as the same tune even where new words have changed its rhythm.
        """
        kinship = np.tril(self.kinship * self.stated * (self.repeats[:, None] != self.repeats), -1)
        firsts: dict[str, Phrase] = {}
        for phrase in (phrase for phrase in self.form.phrases if phrase.sung):
            first = firsts.setdefault(phrase.letter, phrase)
            pairs = np.array(list(zip(phrase.span, first.span, strict=False))).T
            kinship[*pairs] += _SAME_SECTION * (kinship[*pairs] > _FAINT) * (1 - kinship[*pairs])
        return kinship.argmax(1), kinship.max(1) * (kinship.max(1) >= VARIANT)

    def parted(self, *kinds: np.ndarray) -> Outline:
        """Bars stay repeats of each other only if they are also of the same kinds."""
        return replace(self, repeats=tokens.first_equals(self.repeats, *kinds))


def whole_bars(heads: Floats, these: Ints, those: Ints) -> Floats:
    """One kinship for each pair of bars, in which a half counts for as many notes as it has."""
    notes = (these[:, None] + those).astype(np.float32)
    halves = heads[..., 0] + heads[..., 1] + heads[..., 2]
    shared = halves[..., 0] * notes[..., 0] + halves[..., 1] * notes[..., 1]
    return np.asarray(shared / (3 * np.maximum(notes[..., 0] + notes[..., 1], 1)))


def places_in_phrases(form: Form) -> Ints:
    """How many bars into its phrase each bar is."""
    return np.concatenate([np.arange(phrase.bars) for phrase in form.phrases])


def outline_of_song(transcript: Transcript, heads: Floats) -> Outline:
    """`heads` is the kinship that the encoder finds between the song's bars."""
    bars, sung, form = transcript.bars, transcript.sung, transcript.sheet.form
    counts = tokens.note_counts(bars)
    # A repeat in a new key is one too, and so is a repeat whose key was misjudged.
    real = np.where(bars["pitch"] > 0, bars["pitch"] + transcript.shifts[:, None], -1)
    repeats = tokens.first_equals(bars["pitch"], bars["steps"])
    repeats = np.minimum(repeats, repeats[tokens.first_equals(real, bars["steps"])])
    if transcript.feel.loose:  # its repeats then differ in their written rhythm, but not in the line that they trace
        heads = np.maximum(heads, heads[..., _PITCH, None])
    sequences = {}
    first_degrees = DEGREE[tokens.pitch_at(bars, tokens.first_step(bars))]
    for echo in form.echoes:
        if sung[echo.bar] and sung[echo.source]:
            if echo.corrected or transcript.feel.loose and echo.relation == Relation.REPEAT:
                _impose(echo, heads, repeats)
            if echo.relation == Relation.SEQUENCE:
                sequences[echo.bar] = echo.source, int(first_degrees[echo.bar] - first_degrees[echo.source]) or 1
    phrase_ends = np.isin(np.arange(len(bars)), [phrase.span[-1] for phrase in form.phrases if phrase.sung])
    gaps, last = tokens.longest_gap(bars, tokens.waits(bars))[0], np.flatnonzero(sung)[-1]
    gaps[last] = tokens.inner_gap(bars[last])
    after_silence = sung & ~np.append(False, sung[:-1])
    return Outline(
        form,
        sung,
        _resolved(repeats),
        heads,
        whole_bars(heads, counts, counts),
        np.outer(sung, sung),
        counts,
        gaps,
        counts.sum(1) / counts[sung].sum(1).mean(),
        (bars["breath"] == Breath.CLOSES) & (phrase_ends | ~np.append(sung[1:], False)),
        tokens.first_step(bars) / bars["steps"] * after_silence,
        float(tokens.last_step(bars[last]) / bars["steps"][last]),
        sequences,
    )


def outline_of_form(form: Form) -> Outline:
    """For a typed form. Its phrases breathe every four bars, and close unless a variant is about to answer them."""
    count = form.bar_count
    phrase_of = np.repeat(np.arange(len(form.phrases)), [phrase.bars for phrase in form.phrases])
    sung = np.array([phrase.sung for phrase in form.phrases])[phrase_of]
    heads = np.tile(np.array(UNRELATED, np.float32), (count, count, 2, 1))
    heads[np.arange(count), np.arange(count)] = 1
    repeats = np.arange(count)
    for echo in sorted(form.echoes, key=lambda echo: echo.bar):
        _impose(echo, heads, repeats)
    gaps, closes = np.full(count, np.nan), np.zeros(count, bool)
    for phrase, following in zip(form.phrases, [*form.phrases[1:], None], strict=True):
        gaps[[*phrase.span[3:-2:4], phrase.span[-1]]] = 0.75
        answered = following and following.letter == phrase.letter and following.label != phrase.label
        closes[phrase.span[-1]] = (
            phrase.sung and phrase.letter == form.phrases[phrase_of[sung.argmax()]].letter and not answered
        )
    gaps[np.flatnonzero(sung)[-1]] = np.nan
    counts = np.outer(sung, [_USUAL_NOTES] * 2)
    kinship = whole_bars(heads, counts, counts)
    # How the bars of one section relate is left to the content.
    letters = np.array([phrase.letter for phrase in form.phrases])[phrase_of]
    stated = np.outer(sung, sung) & ((letters[:, None] != letters) | (kinship > np.mean(UNRELATED) + 0.01))
    sequences = {echo.bar: (echo.source, 1) for echo in form.echoes if echo.relation == Relation.SEQUENCE}
    return Outline(
        form,
        sung,
        _resolved(repeats),
        heads,
        kinship,
        stated,
        counts,
        gaps,
        np.full(count, np.nan),
        closes,
        np.zeros(count),
        0.25,
        sequences,
    )


def _impose(echo: Echo, heads: Floats, repeats: Ints) -> None:
    """Make the bar as akin to its source, and through it to the source's kin, as the echo says."""
    bar = echo.bar
    if echo.relation == Relation.NEW:
        kin = np.minimum(heads[bar], UNRELATED)
    else:
        stated = np.array(_KINSHIP[echo.relation])
        kin = np.maximum(heads[echo.source] * stated, np.minimum(heads[echo.source], UNRELATED))
        kin[echo.source] = stated
    heads[bar] = heads[:, bar] = kin
    heads[bar, bar] = 1
    repeats[bar] = echo.source if echo.relation == Relation.REPEAT else bar


def _resolved(repeats: Ints) -> Ints:
    """A repeat of a repeat points at the first."""
    while (repeats[repeats] != repeats).any():
        repeats = repeats[repeats]
    return repeats
