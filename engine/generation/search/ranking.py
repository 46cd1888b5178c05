"""Choose among proposals for a bar, by the model's own measures and a few rules of singing.

Form and closeness are kinships between the encoder's codes, and surprise is the decoder's. Terms are counted for
one bar, whatever the take's length, and look at the bars on both sides.
"""

import numpy as np

from melograft.engine.generation.search.draft import Draft, Plan
from melograft.engine.generation.search.form_match import FormMatch
from melograft.engine.generation.search.material import WIDEST_STEP
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import DEGREE, PAUSE, Bars, Breath
from melograft.engine.generation.vae.codes import Codes
from melograft.engine.generation.vae.sampler import Context
from melograft.engine.music.grid import BEAT
from melograft.engine.music.notes import Floats, Ints

# Weights, chosen on validation songs.
FORM, ECHO, SEQUENCE, FALSE_REPEAT, BUSYNESS = 3.0, 1.5, 0.8, 0.5, 0.1
CLOSENESS, SURPRISE = 3.0, 1.0
BREATH, CADENCE, OWN_CADENCE, ENDING, PICKUP = 1.5, 0.4, 3.0, 1.6, 0.1
FIT, NEW_FIT, CHORD_JUMP = 1.0, 3.5, 0.06
LEAP, MONOTONY = 0.3, 0.1


def pausing(gaps: Floats) -> Floats:
    """How much of a pause each wait is, from 0 to 1."""
    return 0.7 * (gaps >= PAUSE) + 0.3 * np.minimum(gaps, 1)


class Ranking:
    def __init__(self, plan: Plan, draft: Draft) -> None:
        self.plan, self.draft = plan, draft
        self.form = FormMatch(plan, draft)
        self.to_content = draft.codes.kinship(plan.material.codes)

    def merits(self, places: Ints, proposals: Bars, codes: Codes) -> Floats:
        """How good the take would be, for each bar changed, with each proposal at `places`."""
        outline = self.plan.outline
        to_draft = codes.kinship(self.draft.codes)
        form = self.form.given(places, to_draft)
        to_content = codes.kinship(self.plan.material.codes)
        # Repeats that stand between the same bars, over the same chords, need be weighed only once.
        around = outline.repeats[np.clip(places[:, None] + (-1, 1), 0, len(outline.sung) - 1)]
        chords = self.draft.bars["chords"][places]
        firsts, counts = np.unique(tokens.first_equals(around, chords), return_counts=True)
        in_place = [self._merits_at(int(bar), proposals, to_content) for bar in places[firsts]]
        merits = FORM * outline.sung.sum() * (form - self.form.value) + counts @ np.array(in_place)
        # A correlation is content with faint echoes, where a listener is not.
        precedent, wanted = (column[places[0]] for column in outline.precedents)
        faint = ECHO * np.maximum(wanted - to_draft[:, precedent], 0)
        return np.asarray(merits / len(places) - faint - self._faults(int(places[0]), proposals))

    def surprises(self, bar: int, proposals: Bars, context: Context) -> Floats:
        """The cost of being less likely than the content, in the bar and on into the next. Blandness earns nothing."""
        decoder, following = self.plan.vae.decoder, self.draft.bars[bar + 1 : bar + 2].copy()
        following["pitch"] *= np.cumsum(following["pitch"] > 0, 1) <= 2
        passages = np.column_stack([proposals, *(np.repeat(x, len(proposals)) for x in following)])
        passages["breath"] = Breath.ANY
        rows = np.repeat(np.arange(len(proposals)), passages.shape[1])
        losses = decoder(passages.ravel(), decoder.silence(passages.size), rows, context.memory, context.last_pitch)
        onsets, pitches = (x.sum(1).view(passages.shape).cpu().numpy() for x in losses[:2])
        notes = (passages["pitch"] > 0).sum((1, 2)) + 1
        excess = (onsets[:, 0] + pitches.sum(1)) / notes - 0.85 * self.plan.material.surprise
        return np.asarray(SURPRISE * np.maximum(excess, 0))

    def put(self, places: Ints, codes: Codes) -> None:
        """Take note of a bar that was just written into the draft."""
        self.form.put(places, codes.kinship(self.draft.codes)[0])
        self.to_content[places] = codes.kinship(self.plan.material.codes)

    def _merits_at(self, bar: int, proposals: Bars, to_content: Floats) -> Floats:
        plan, bars = self.plan, self.draft.bars
        outline, material = plan.outline, plan.material
        before, after = (bars[max(i, 0) : i + 1][outline.sung[max(i, 0) : i + 1]] for i in (bar - 1, bar + 1))
        merits = -CLOSENESS * plan.pull * np.abs(self._closeness(bar, to_content) - plan.closeness[bar])

        wait = int(tokens.first_step(after)[0]) if len(after) else int(proposals["steps"][0])
        merits -= self._breath_faults(bar, proposals, wait)
        if len(before):
            merits -= self._breath_faults(bar - 1, before, tokens.first_step(proposals))
            merits -= self._join_faults(bar, before, proposals)[0]
        if len(after):
            merits -= self._join_faults(bar + 1, proposals, after)[:, 0]

        # A bar should suit its chords as well as the content's tune did.
        wanted_fit, weight = material.fits[proposals["backing"]], FIT
        if plan.given_chords[bar]:
            proposals = tokens.with_notes(np.repeat(bars[bar], len(proposals)), proposals)
            if (bars["chords"][bar] != material.bars["chords"][bars["backing"][bar]]).any():
                wanted_fit, weight = np.maximum(material.fits.mean() + 0.05, 0.7), NEW_FIT * plan.pull
        merits -= weight * np.maximum(np.minimum(wanted_fit, 0.85) - tokens.chord_fit(proposals), 0)
        return np.asarray(merits)

    def _closeness(self, bar: int, to_content: Floats) -> Floats:
        """A motif is longer than a bar, so a graft is compared two bars at a time with any two of the content's."""
        if self.plan.in_place:
            return to_content[:, bar]
        sung = self.plan.outline.sung
        alone = to_content.max(1)
        sides = [alone, alone]
        if to_content.shape[1] > 1 and bar > 0 and sung[bar - 1]:
            sides[0] = (self.to_content[bar - 1, :-1] + to_content[:, 1:]).max(1) - self.to_content[bar - 1].max()
        if to_content.shape[1] > 1 and bar + 1 < len(sung) and sung[bar + 1]:
            sides[1] = (to_content[:, :-1] + self.to_content[bar + 1, 1:]).max(1) - self.to_content[bar + 1].max()
        return np.asarray(sum(sides) / 2)

    def _breath_faults(self, bar: int, bars: Bars, wait: Ints | int) -> Floats:
        outline = self.plan.outline
        if isinstance(wait, np.ndarray):
            bars = np.repeat(bars, len(wait))
        gaps, step = tokens.longest_gap(bars, wait)
        stays_open = (tokens.pitch_at(bars, step) % 12 != tokens.tonic(bars)) | (gaps < PAUSE)
        if bar == outline.last:
            gaps = tokens.inner_gap(bars)
        faults = BREATH * np.nan_to_num(np.abs(pausing(gaps) - pausing(outline.gaps[bar])))
        # A variation is asked to differ from its own bars, which would otherwise cost it their cadences.
        cadence = OWN_CADENCE if self.plan.in_place else CADENCE * (bar != outline.last)
        return np.asarray(faults + cadence * outline.closes[bar] * stays_open)

    def _join_faults(self, bar: int, before: Bars, after: Bars) -> Floats:
        """For the bar line that starts `bar`: (before, after)."""
        material, outline = self.plan.material, self.plan.outline
        last, first = (
            tokens.pitch_at(before, tokens.last_step(before)),
            tokens.pitch_at(after, tokens.first_step(after)),
        )
        move = np.abs(last[:, None] - first)
        faults = LEAP * (move > WIDEST_STEP) * (move / WIDEST_STEP)
        faults += PICKUP * (1 if outline.form_places[bar] else 4) * material.pickups.parted(before, after)
        # In a bar of few notes, coming back to the same one is a drone.
        fewest = np.minimum((before["pitch"] > 0).sum(1)[:, None], (after["pitch"] > 0).sum(1))
        faults += 4 * MONOTONY * (move == 0) / np.maximum(fewest, 1) ** 2
        if not self.plan.given_chords[bar] and outline.form_places[bar]:
            expected = material.bars["chords"][(before["backing"] + 1) % len(material.bars), 0]
            faults += CHORD_JUMP * (expected[:, None] != after["chords"][:, 0])
        return np.asarray(faults)

    def _faults(self, bar: int, proposals: Bars) -> Floats:
        """What is wrong with a bar wherever it stands."""
        outline, bars = self.plan.outline, self.draft.bars
        moves, which = tokens.moves(proposals)
        leaps, stays, count = (
            np.bincount(which, x, len(proposals)) for x in (abs(moves) > WIDEST_STEP, moves == 0, None)
        )
        faults = LEAP * leaps + MONOTONY * np.maximum(stays - self.plan.material.repeated * count, 0)
        if not np.isnan(usual := outline.busyness[bar] * self.plan.material.notes_a_bar):
            faults += BUSYNESS * np.abs(np.log((count + 1) / max(usual, 1)))
        # Where the form has a variant, a plain repeat would be a loss.
        kin = np.flatnonzero(outline.sung & (outline.repeats != bar) & (outline.kinship[bar] < 0.99))
        written = {row.tobytes() for row in bars["pitch"][kin[kin < bar]]}
        faults += FALSE_REPEAT * np.array([row.tobytes() in written for row in proposals["pitch"]])
        if bar == self.plan.ending:  # the last note comes on a beat, and no later than the form's
            step = tokens.last_step(proposals)
            late = np.maximum(step / proposals["steps"] - min(outline.last_onset, 0.5), 0)
            faults += ENDING * (late + 0.2 * (step % BEAT > 0))
        if bar in outline.sequences:
            precedent, steps = outline.sequences[bar]
            onsets = bars["pitch"][precedent] > 0
            moved = DEGREE[proposals["pitch"]] - DEGREE[bars["pitch"][precedent]] == steps
            faults -= SEQUENCE * np.where(onsets, moved, proposals["pitch"] == 0).all(1)
        return np.asarray(faults)
