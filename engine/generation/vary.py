"""New material in a song's own form (the paper's section 3.1), or its own material in new harmony (section 3.2)."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from melograft.engine.arranging.humanising import humanised
from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.arranging.revising import revised
from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.limits import octave_for
from melograft.engine.generation.plan.locking import Locking, locked_ids
from melograft.engine.generation.plan.outline import VARIANT
from melograft.engine.generation.plan.request import checked_brief, checked_sheet
from melograft.engine.generation.plan.selection import charted_harmony, chosen_bars, in_briefed_key, key_of, typed_chart
from melograft.engine.generation.search.draft import Plan, content_bars
from melograft.engine.generation.search.material import material_of
from melograft.engine.generation.search.origins import origins
from melograft.engine.generation.search.writer import Writer
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import chord_codes
from melograft.engine.generation.tokens.performance import performed
from melograft.engine.generation.tokens.transcript import check_tune, transcribe
from melograft.engine.generation.vae.codes import attention_over, song_outline
from melograft.engine.generation.vae.network import Vae, trained_vae
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Flags, Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Progression, Take
from melograft.engine.weights import one_thread

FARTHEST = 0.85  # two bars of one song are seldom less akin than what this leaves


@torch.inference_mode()
def vary(
    sheet: Sheet,
    brief: Brief = Brief(),
    locks: Locks = Locks(),
    seed: int = 0,
    count: int = 1,
    only: Collection[int] | None = None,
) -> Iterator[Take]:
    """Takes as they finish. With no freedom the rhythm stays, and pitches move only to suit new chords or a range.

    With `only`, the brief applies to those bars, and all else in the song stays exactly as it is.
    """
    job = Variation.of(trained_vae(), checked_sheet(sheet), checked_brief(brief), locks, only)
    for take_seed in range(seed, seed + count):
        yield job.take(take_seed)


@dataclass(frozen=True)
class Variation:
    """All that the takes of one variation share."""

    brief: Brief
    locking: Locking
    plan: Plan
    shifts: Ints
    chart: Progression
    harmony: Harmony
    selection: Flags | None

    @classmethod
    @one_thread()
    def of(cls, vae: Vae, sheet: Sheet, brief: Brief, locks: Locks, only: Collection[int] | None) -> Variation:
        check_tune(sheet)
        if brief.chords == ChordSource.REFERENCE:
            raise InvalidInput("A variation has no reference to take chords from. Type the chords, or graft.")
        chosen, typed = chosen_bars(sheet, locks, only), not isinstance(brief.chords, ChordSource)
        brief = brief.with_numerals_read(key_of(sheet, chosen))
        inside = sheet.tune[chosen[sheet.song.bar_of(sheet.tune)]]
        locked = locked_ids(sheet, locks.notes, locks.bars | locks.pitches).intersection(inside.id.tolist())
        transcript = transcribe(in_briefed_key(sheet, brief, chosen, locked))
        octave = 0 if locked else octave_for(transcript.notes.pitch[chosen[transcript.note_bars]], brief.pitch_range)
        shifts, count = transcript.shifts + octave * chosen, len(transcript.bars)
        material = material_of(vae, transcript)
        bars = content_bars(material, np.arange(count))
        chart, harmony = transcript.chart, transcript.sheet.harmony
        if not isinstance(brief.chords, ChordSource):
            chart = typed_chart(brief.chords, transcript, chosen)
            harmony = charted_harmony(chart, transcript, chosen)
            bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))

        locking = Locking.of(transcript, shifts, locks, chosen, brief.pitch_range)
        if not (typed or brief.key or brief.humanise):
            locking.check_room(chosen)
        if not brief.freedom:
            locking.keep_all(
                pitches=np.array([new == old or not any(new) for new, old in zip(chart, transcript.chart, strict=True)])
            )
        outline = song_outline(vae, transcript).parted(np.array([limits.signature() for limits in locking.limits]))
        # A bar that is asked to change must not be held back by a locked bar that it repeats.
        settled = np.array([limits.settled for limits in locking.limits])
        outline = replace(
            outline, stated=outline.stated & ((settled[:, None] == settled) | (outline.kinship < VARIANT))
        )
        given = np.ones(count, bool)
        plan = Plan(
            vae, material, outline, attention_over(vae, outline), locking.limits, bars, given, np.ones(count), 1.5, True
        )
        return cls(brief, locking, plan, shifts, chart, harmony, None if only is None else chosen)

    @one_thread()
    def take(self, seed: int) -> Take:
        rng, brief, transcript = np.random.default_rng(seed % 2**64), self.brief, self.locking.transcript
        # A slight variation changes some bars audibly, not all of them imperceptibly.
        distances = brief.freedom ** rng.uniform(0.5, 1.5, len(transcript.bars))
        plan = replace(self.plan, closeness=1 - FARTHEST * distances[self.plan.outline.repeats])
        writer = Writer(plan, rng)
        bars = writer.write()
        before, own, same_tune = transcript.sheet, np.arange(len(bars)), tokens.same_notes(bars, transcript.bars)
        tune = performed(transcript, bars, transcript.grid.lines, self.shifts, own)
        tune = self.locking.restored(tune, same_tune & (self.shifts == transcript.shifts))
        lead = LeadSheet(
            before.song.timeline,
            transcript.grid,
            transcript.feel,
            tune,
            self.chart,
            self.harmony,
            before.form,
            own,
            self.shifts - transcript.shifts,
            same_tune,
        )
        sheet = revised(lead, before, brief, self.selection)
        if brief.humanise:
            sheet = humanised(sheet, rng, self.locking.whole, self.locking.timed)
        return Take(sheet, seed, origins(transcript, bars, own, plan.outline), writer.ranking.form.reported)
