"""Which bar of the content's chords and backing each bar of a graft is played over.

A tune is written over the bars that it came from. Played just so, the band would change its place at every bar line,
so each phrase then settles on the longest unbroken runs of the content that its notes still suit.
"""

from itertools import repeat

import numpy as np

from melograft.engine.generation.plan.outline import Outline, places_in_phrases
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import stretches
from melograft.engine.music.notes import Flags, Ints
from melograft.engine.viterbi import best_path

CLASH, OTHER_CHORDS, OTHER_BAR, OFF_PHRASE = 3.0, 0.12, 0.02, 0.05
JUMP, JUMP_IN_PHRASE, JUMP_TO_SAME_CHORDS = 0.5, 0.4, 0.15


def settled_backing(content: Transcript, outline: Outline, bars: Bars, pinned: Flags) -> Ints:
    """Viterbi's path through the content for each sung phrase. `pinned` bars keep the one that they have."""
    backing, own = bars["backing"].astype(np.int64), content.bars
    chords = tokens.first_equals(own["chords"], own["steps"])
    phrases = content.sheet.form.phrases
    phrase_of = np.repeat(np.arange(len(phrases)), [phrase.bars for phrase in phrases])
    following = np.arange(1, len(own))
    moves = np.where(phrase_of[:, None] == phrase_of, JUMP_IN_PHRASE, JUMP)
    moves[:-1][chords[following, None] == chords] = JUMP_TO_SAME_CHORDS
    moves[following - 1, following] = 0

    fits = tokens.chord_fits(bars, own)
    clash = np.maximum(np.minimum(fits[np.arange(len(bars)), backing], 0.9)[:, None] - fits, 0)
    elsewhere = backing[:, None] != np.arange(len(own))
    costs = CLASH * clash + outline.sung[:, None] * (
        OTHER_CHORDS * (chords[backing, None] != chords) + OTHER_BAR * elsewhere
    )
    other_metre = (bars["steps"][:, None] != own["steps"]) | (bars["compound"][:, None] != own["compound"])
    costs[elsewhere & (pinned[:, None] | other_metre | ~own["chords"].any(1))] = np.inf
    off_phrase = OFF_PHRASE * (places_in_phrases(content.sheet.form) > 0)
    for phrase in outline.form.phrases:
        if phrase.sung:
            costs[phrase.first_bar] += off_phrase
            backing[phrase.span] = best_path(-costs[phrase.span], repeat(moves))
    return backing


def instrumental_backing(content: Transcript, sung: Flags, backing: Ints) -> Ints:
    """`backing` with the silent bars filled: from the content's own intro or interlude, or else by playing on."""
    count, first = len(content.bars), int(content.sung.argmax())
    usual = content.bars["steps"] == np.median(content.bars["steps"][content.sung])
    playing = content.bars["chords"].any(1) & usual
    interlude = max(_where(playing & ~content.sung), key=lambda bars: min(len(bars), 8), default=range(0))
    if len(interlude) < 2:
        interlude = range(first, min(first + 8, count))
    backing = backing.copy()
    for rest in _where(~sung):
        if len(rest) == 1 and rest.start and backing[rest.start - 1] + 1 < count and usual[backing[rest.start - 1] + 1]:
            backing[rest.start] = backing[rest.start - 1] + 1
        else:  # counted back from the end, so that it leads into the tune
            backing[rest] = np.array(interlude)[np.arange(-len(rest), 0) % len(interlude)]
    return backing


def _where(flags: Flags) -> list[range]:
    return [bars for flag, bars in stretches(flags) if flag]
