"""The first draft of a graft: which bar of the content stands where.

A beam search lays whole runs of the content along the form, and prefers to jump only between phrases.
"""

import numpy as np

from melograft.engine.generation.plan.outline import Outline, places_in_phrases
from melograft.engine.generation.search.draft import content_bars
from melograft.engine.generation.search.material import WIDEST_STEP, Material
from melograft.engine.generation.search.ranking import pausing
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Breath
from melograft.engine.music.notes import Floats, Ints

BEAM, MOST_SOURCES = 24, 128
FORM, ECHO, JUMP, PICKUP, LEAP = 0.8, 0.5, 0.5, 0.15, 0.3
BREATH, CADENCE, PLACE, RARE_METRE, CHANCE = 0.4, 0.2, 0.12, 3.0, 0.12


def lay_out(material: Material, outline: Outline, opening: dict[int, int], rng: np.random.Generator) -> Ints:
    """A bar of the content for each bar of the form. `opening` gives those that are already decided."""
    bars = material.bars
    firsts = tokens.first_equals(bars["pitch"], bars["chords"], bars["steps"])
    sources = np.union1d(np.unique(firsts[material.transcript.sung])[:MOST_SOURCES], firsts[list(opening.values())])
    kinship = material.codes[sources].kinship(material.codes[sources])
    wanted, form_weight = _wanted_kinship(outline, kinship)
    joins = _join_costs(material, firsts, sources, kinship)
    costs = _place_costs(material, outline, sources) + CHANCE * rng.gumbel(size=(len(outline.sung), len(sources)))
    join_weights = np.append(False, outline.sung[:-1]) * np.where(outline.form_places, 1, 0.4)

    beam, totals = np.zeros((1, len(outline.sung)), np.int64), np.zeros(1)
    for bar in np.flatnonzero(outline.sung).tolist():
        joined = join_weights[bar] * joins[beam[:, bar - 1]]
        if (first := outline.repeats[bar]) < bar:
            totals = totals + joined[np.arange(len(beam)), beam[:, first]]
            continue
        places = np.flatnonzero(outline.repeats == bar)
        weights = form_weight * len(places) * (outline.sung & (outline.repeats < bar))
        slots = (np.arange(len(beam))[:, None] * len(sources) + beam).ravel()
        near, aim = (
            np.bincount(slots, np.tile(x, len(beam)), len(beam) * len(sources)).reshape(len(beam), -1)
            for x in (weights, weights * wanted[bar])
        )
        grown = totals[:, None] + joined + len(places) * costs[bar] + near @ kinship**2 - 2 * aim @ kinship
        precedent, akin = (column[bar] for column in outline.precedents)
        grown += ECHO * len(places) * np.maximum(akin - kinship[beam[:, precedent]], 0)
        if bar in opening:
            grown[:, sources != firsts[opening[bar]]] = np.inf
        best = np.argsort(grown, axis=None)[: min(BEAM, int(np.isfinite(grown).sum()))]
        parents, chosen = np.unravel_index(best, grown.shape)
        beam, totals = beam[parents], grown[parents, chosen]
        beam[:, places] = chosen[:, None]
    backing = sources[beam[totals.argmin()]]
    backing[list(opening)] = list(opening.values())
    return np.asarray(backing)


def _wanted_kinship(outline: Outline, kinship: Floats) -> tuple[Floats, float]:
    """The form's kinship on the content's scale, and the weight that makes each bar's error about 1 - correlation."""
    apart = outline.stated & (outline.repeats[:, None] != outline.repeats)
    if not apart.any() or len(kinship) < 2:
        return outline.kinship, 0
    usual = kinship[~np.eye(len(kinship), dtype=bool)].mean()
    wanted = 1 - (1 - outline.kinship) * np.clip((1 - usual) / (1.001 - outline.kinship[apart].mean()), 0.5, 1.2)
    pairs = wanted[np.tril(outline.stated, -1)]
    return wanted, float(FORM * outline.sung.sum() / len(pairs) / max(pairs.var(), 0.01))


def _join_costs(material: Material, firsts: Ints, sources: Ints, kinship: Floats) -> Floats:
    """How far each pair is from two bars that follow each other in the content."""
    follows = np.zeros((len(firsts), len(firsts)), bool)
    follows[firsts[:-1], firsts[1:]] = True
    likeness = np.zeros_like(kinship)
    for before, after in np.argwhere(follows[np.ix_(sources, sources)]):
        np.maximum(likeness, (kinship[before, :, None] + kinship[after]) / 2, out=likeness)
    bars = content_bars(material, sources)
    leaps = tokens.pitch_at(bars, tokens.last_step(bars))[:, None] - tokens.pitch_at(bars, tokens.first_step(bars))
    foreign = ~follows[np.ix_(sources, sources)]
    costs = 2 * JUMP * (1 - likeness) + foreign * (
        PICKUP * material.pickups.parted(bars, bars) + LEAP * (abs(leaps) > WIDEST_STEP)
    )
    return np.asarray(costs)


def _place_costs(material: Material, outline: Outline, sources: Ints) -> Floats:
    """How ill each source suits each bar: by its breath, its cadence, its place in a phrase and its metre."""
    bars, form = material.bars, material.transcript.sheet.form
    gaps = tokens.longest_gap(bars, tokens.waits(bars))[0][sources]
    breath = np.nan_to_num(np.abs(pausing(outline.gaps)[:, None] - pausing(gaps)))
    breath[outline.last] = 0
    final = outline.closes | (np.arange(len(outline.sung)) == outline.last)
    cadence = final[:, None] & (bars["breath"][sources] != Breath.CLOSES)
    offset = outline.form_places[:, None] - places_in_phrases(form)[sources]
    place = (offset % 2 != 0) / 2 + (offset % 4 != 0) / 2
    entry = tokens.first_step(bars[sources]) / bars["steps"][sources]
    late = np.maximum(np.abs(outline.entries[:, None] - entry) - 0.3, 0) * (
        (outline.entries > 0.4)[:, None] | (entry > 0.5)
    )
    rarity = (bars["steps"][sources, None] != bars["steps"][material.transcript.sung]).mean(1)
    return np.asarray(BREATH * breath + CADENCE * cadence + PLACE * place + late + RARE_METRE * (rarity > 0.75))
