"""The network as it is shipped, on whichever device writes fastest."""

from functools import cache

import numpy as np

from melograft.engine.generation.plan.limits import Limits
from melograft.engine.generation.tokens.bars import BAR
from melograft.engine.generation.tokens.cues import place_cues
from melograft.engine.generation.vae.drafts import Drafts
from melograft.engine.generation.vae.layers import Sizes
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.vae.sampling import Leanings, Pointers, Request, Sampler
from melograft.engine.music.form import Phrase
from melograft.engine.music.grid import BEAT
from melograft.engine.weights import load_weights, on_fastest_device, weights_path


@cache
def trained_vae() -> Vae:
    return on_fastest_device(load_weights(Vae, Sizes, weights_path("vae")), trial_bars)


def trial_bars(vae: Vae) -> np.ndarray:
    """The pitches of a batch of bars, drawn note by note as a take's are."""
    bars = np.zeros(1, BAR)
    bars["steps"], bars["split"] = 4 * BEAT, 2 * BEAT
    cues = place_cues(bars, [Phrase(0, 1, "A")])
    drafts = Drafts(vae, bars, cues, 1)
    request = Request(0, cues, Limits(), Leanings.none(1), Pointers.none(1, 16), None)
    return Sampler(drafts, drafts.reading, [np.random.default_rng(0)]).draw(request).bars["pitch"]
