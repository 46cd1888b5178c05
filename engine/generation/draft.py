"""A take while it is being written, and the commission that it answers."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.generation.bars import BAR, Bars
from melograft.engine.generation.hearing import Heard
from melograft.engine.generation.limits import Limits
from melograft.engine.generation.material import Material
from melograft.engine.generation.outline import Outline
from melograft.engine.generation.vae import Vae
from melograft.engine.music.notes import Flags, Floats, Ints

INVENTED = -1
# `home` is the content's bar whose metre, chords and backing a bar has. `source` is where its notes came from:
# a bar of the content, or of the take if `inherited`, or INVENTED.
DRAFT_BAR = np.dtype([*BAR.descr, ("home", np.int16), ("source", np.int16), ("inherited", np.bool_)])


@dataclass(frozen=True)
class Commission:
    """Each array and list has an entry for each bar of the take."""

    vae: Vae
    material: Material
    outline: Outline
    limits: list[Limits]
    first_draft: Bars
    given_chords: Flags  # the tune must follow the chords here; elsewhere they follow it
    closeness: Floats  # how akin to the content to be, from 0 to 1
    loyalty: float  # how much that counts against all else
    in_place: bool  # closeness is to the content's bar of the same number, as in a variation
    ending: int | None = None  # the bar that must sound final
    quotes: frozenset[bytes] = frozenset()  # runs of notes that must not be written


@dataclass(frozen=True)
class Draft:
    bars: Bars
    heard: Heard

    def put(self, places: Ints, bar: Bars, heard: Heard, given_chords: Flags) -> None:
        """Write one bar, and its repeats. Where the chords are given, only the notes go in."""
        kept = self.bars[places]
        self.bars[places] = bar
        for field in ("chords", "home"):
            self.bars[field][places[given_chords[places]]] = kept[field][given_chords[places]]
        self.heard.replace(places, heard)


def content_bars(material: Material, homes: Ints) -> Bars:
    """Those bars of the content, as bars of a draft."""
    bars = np.zeros(len(homes), DRAFT_BAR)
    bars[list(BAR.names or ())] = material.bars[homes]
    bars["home"] = bars["source"] = homes
    return bars
