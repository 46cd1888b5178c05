"""Where the composer's opening stands in a graft. It outranks the form, as the ending does."""

from dataclasses import replace

import numpy as np

from melograft.engine.generation import bars as tokens
from melograft.engine.generation.outline import Outline
from melograft.engine.generation.score import Score
from melograft.engine.music.form import Form
from melograft.engine.music.notes import Flags

HOOK_BARS = 4  # content this short is a hook, and two bars of it are kept where a song would keep one
_CLIP_BARS = 17


def place_opening(content: Score, outline: Outline) -> tuple[Outline, dict[int, int]]:
    """The outline with room made for the opening and the ending, and the content's bar for each opening bar."""
    ours, theirs = (int(sung.argmax()) for sung in (content.sung, outline.sung))
    entry = tokens.first_step(content.bars[ours]) / content.bars["steps"][ours]
    upbeat = _is_upbeat(content.sheet.form, content.sung, ours, float(entry))
    ours += upbeat
    theirs += _is_upbeat(outline.form, outline.sung, theirs, float(outline.entries[theirs]))
    offsets = range(-upbeat, 2 if content.sung.sum() - upbeat <= HOOK_BARS else 1)
    opening = {
        theirs + offset: ours + offset
        for offset in offsets
        if 0 <= theirs + offset < len(outline.sung) and content.sung[ours + offset : ours + offset + 1].any()
    }

    bar = np.arange(len(outline.sung))
    sung = outline.sung | np.isin(bar, list(opening))
    # An opening bar that repeats another, or was silent, goes its own way. So does a last bar that would run on.
    apart = np.isin(bar, list(opening)) & ((outline.repeats != bar) | ~outline.sung)
    last = outline.last
    apart[last] |= last not in opening and (outline.repeats[last] in opening or not outline.ends_well)
    return replace(outline, sung=sung).parted(np.where(apart, bar, -1)), opening


def _is_upbeat(form: Form, sung: Flags, bar: int, entry: float) -> bool:
    """The bar holds only the pickup to a phrase that starts in the next."""
    if entry < 0.5 or not sung[bar + 1 : bar + 2].any():
        return False
    if len(sung) - bar <= _CLIP_BARS:  # too short for its phrases to be sure, but clips come in pairs of bars
        return (len(sung) - bar) % 2 == 1
    return any(phrase.first_bar == bar + 1 and phrase.sung for phrase in form.phrases)
