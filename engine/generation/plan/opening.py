"""The composer's own bars and pickups in a graft. They outrank the form, as the ending does."""

from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.tokens.bars import STEP, Bars
from melograft.engine.generation.tokens.transcript import Transcript

HOOK_BARS = 4  # content this short is a hook, and two bars of it are kept where a song would keep one


@dataclass(frozen=True)
class Kept:
    bars: dict[int, int]  # bars of the take, and the content's bars that they must be
    pickups: dict[int, int]  # bars that must end with the pickup into that bar of the content


def is_hook(content: Transcript) -> bool:
    return bool(content.sung[content.sheet.opening :].sum() <= HOOK_BARS)


def opening_bars(content: Transcript, start: int, room: int) -> dict[int, int]:
    """The content's first bar, or a hook's first two, at the bar `start` of a take that has `room` for them."""
    first = max(content.sheet.opening, int(content.sung.argmax()))
    return dict(
        zip(range(start, start + min(room, 1 + is_hook(content))), range(first, len(content.bars)), strict=False)
    )


def pickup_into(content: Transcript, bar: int) -> Bars | None:
    """The bar before that one with nothing in it but the pickup, if there is one."""
    sheet = content.sheet
    ticks = next((phrase.pickup_ticks for phrase in sheet.form.phrases if phrase.first_bar == bar), 0)
    if not (bar and ticks):
        return None
    pickup = content.bars[bar - 1 : bar].copy()
    if bar != sheet.opening:
        pickup["pitch"] *= pickup["steps"][0] - ticks / content.grid.step_ticks[bar - 1] - 1.5 <= STEP
    return pickup[0] if pickup["pitch"].any() else None


def make_room(
    content: Transcript, outline: Outline, bars: dict[int, int], starts: dict[int, int]
) -> tuple[Outline, Kept]:
    """The outline, with those bars in place and with room for the ending.

    `starts` are where stretches of the content begin. Each brings its pickup, there and wherever it comes back.
    """
    bar, place, sung = np.arange(len(outline.sung)), outline.form_places, outline.sung.copy()
    pickups: dict[int, int] = {}
    for start, source in starts.items():
        if pickup_into(content, source) is not None:
            again = np.flatnonzero((outline.repeats == outline.repeats[start]) & (place == place[start]) & (bar > 0))
            pickups |= {before: source for before in (again - 1).tolist() if before not in bars}
    fixed = np.isin(bar, list(bars))
    # A kept bar that repeats another, or was silent, goes its own way. So does a last bar that would run on.
    apart = fixed & ((outline.repeats != bar) | ~sung)
    last = outline.last
    apart[last] |= not fixed[last] and (fixed[outline.repeats[last]] or outline.last_onset > 0.75)
    led = np.array([pickups.get(each, -1) for each in bar.tolist()])
    outline = outline.parted(np.where(apart, bar, -1), led)
    sung[list(bars)] = content.sung[list(bars.values())]
    return replace(outline, sung=sung[outline.repeats] | (led >= 0)), Kept(bars, pickups)
