"""A take while it is being written, and the plan that it answers."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.search.material import Material
from melograft.engine.generation.tokens.bars import BAR, Bars
from melograft.engine.generation.vae.attention import Attention
from melograft.engine.generation.vae.codes import Codes
from melograft.engine.generation.vae.network import Vae
from melograft.engine.music.notes import Flags, Floats, Ints

INVENTED = -1
# `backing` is the content's bar whose metre, chords and band a bar has. `source` is where its notes came from:
# a bar of the content, or of the take if `inherited`, or INVENTED.
DRAFT_BAR = np.dtype([*BAR.descr, ("backing", np.int16), ("source", np.int16), ("inherited", np.bool_)])


@dataclass(frozen=True)
class Plan:
    """Each array and list has an entry for each bar of the take."""

    vae: Vae
    material: Material
    outline: Outline
    attention: Attention
    limits: list[Limits]
    first_draft: Bars
    given_chords: Flags  # the tune must follow the chords here; elsewhere they follow it
    closeness: Floats  # how akin to the content to be, from 0 to 1
    pull: float  # how much that counts against all else
    in_place: bool  # closeness is to the content's bar of the same number, as in a variation
    ending: int | None = None  # the bar that must sound final
    quotes: frozenset[bytes] = frozenset()  # runs of notes that must not be written


@dataclass(frozen=True)
class Draft:
    bars: Bars
    codes: Codes

    def put(self, places: Ints, bar: Bars, codes: Codes, given_chords: Flags) -> None:
        """Write one bar, and its repeats. Where the chords are given, only the notes go in."""
        kept = self.bars[places]
        self.bars[places] = bar
        for field in ("chords", "backing"):
            self.bars[field][places[given_chords[places]]] = kept[field][given_chords[places]]
        self.codes.replace(places, codes)


def content_bars(material: Material, backing: Ints) -> Bars:
    """Those bars of the content, as bars of a draft."""
    bars = np.zeros(len(backing), DRAFT_BAR)
    bars[list(BAR.names or ())] = material.bars[backing]
    bars["backing"] = bars["source"] = backing
    return bars
