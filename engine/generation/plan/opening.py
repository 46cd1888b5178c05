"""Where the composer's opening stands in a graft. It outranks the form, as the ending does."""

from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.notes import Flags

HOOK_BARS = 4  # content this short is a hook, and two bars of it are kept where a song would keep one


@dataclass(frozen=True)
class Opening:
    bars: dict[int, int]  # bars of the take, and the content's bars that they must be
    upbeat: int  # the content's bar that holds its pickup, if it has one
    led: Flags  # bars of the take that must end with that pickup, since the opening returns after them
    returns: Flags  # the opening's own bars, and their repeats at the same place in a phrase


def place_opening(content: Transcript, outline: Outline, start: int, whole_section: bool) -> tuple[Outline, Opening]:
    """The outline, with room made for the ending, and for the opening at the bar `start`.

    With `whole_section` the opening runs on to the first phrase's cadence, or to the first bar that echoes another.
    """
    first = int(content.sung.argmax())
    has_upbeat = first < content.sheet.opening
    ours, theirs = first + has_upbeat, max(start, int(outline.sung.argmax()))
    count, length = len(outline.sung), 2 if content.sung.sum() - has_upbeat <= HOOK_BARS else 1
    if whole_section:
        cadence = next(phrase.span[-1] for phrase in outline.form.phrases if theirs in phrase.span)
        length = max(length, min([cadence, *(echo.bar for echo in outline.form.echoes)]) - theirs)
    bars = {
        theirs + i: ours + i for i in range(min(length, count - theirs)) if content.sung[ours + i : ours + i + 1].any()
    }

    bar, place = np.arange(count), outline.form_places
    starts_again = (outline.repeats == outline.repeats[theirs]) & (place == place[theirs])
    led = has_upbeat & np.append(starts_again[1:], False) & ~np.isin(bar, list(bars))
    bars |= dict.fromkeys(np.flatnonzero(led & (~outline.sung | (bar < theirs))).tolist(), ours - 1)
    fixed = np.isin(bar, list(bars))
    # An opening bar that repeats another, or was silent, goes its own way. So does a last bar that would run on.
    apart = fixed & ((outline.repeats != bar) | ~outline.sung)
    last = outline.last
    apart[last] |= not fixed[last] and (fixed[outline.repeats[last]] or outline.last_onset > 0.75)
    outline = replace(outline, sung=outline.sung | fixed).parted(np.where(apart, bar, -1), led)
    returns = fixed[outline.repeats] & (place == place[outline.repeats])
    return outline, Opening(bars, ours - 1, led & ~fixed, returns)
