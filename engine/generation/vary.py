"""New material in a song's own form (the paper's section 3.1), or its own material in new harmony (section 3.2)."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.arranging.humanising import humanised
from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.arranging.revising import revised
from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.colour import recoloured, written_chart
from melograft.engine.generation.plan.limits import octave_for
from melograft.engine.generation.plan.locking import Locking, locked_ids
from melograft.engine.generation.plan.outline import outline_of_song
from melograft.engine.generation.plan.plan import Plan
from melograft.engine.generation.plan.request import checked_brief, checked_sheet
from melograft.engine.generation.plan.sections import shapes_of
from melograft.engine.generation.plan.selection import charted_harmony, chosen_bars, in_briefed_key, key_of, typed_chart
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import chord_codes
from melograft.engine.generation.tokens.performance import performed
from melograft.engine.generation.tokens.transcript import check_tune, transcribe
from melograft.engine.generation.vae.drafts import kinships_among
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.writing.origins import origins
from melograft.engine.generation.writing.writer import Written, write
from melograft.engine.music.notes import Flags, Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Progression, Take
from melograft.engine.weights import one_thread

FARTHEST = 0.85  # two bars of one song are seldom less akin than what this leaves
SPREAD = 0.4  # a slight variation changes some bars audibly, not all of them imperceptibly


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
    for each in write(trained_vae(), job.plan, range(seed, seed + count)):
        yield job.take(*each)


@dataclass(frozen=True)
class Variation:
    """All that the takes of one variation share."""

    brief: Brief
    locking: Locking
    plan: Plan
    shifts: Ints
    chart: Progression
    chosen: Flags
    whole: bool  # no bars were selected

    @classmethod
    @one_thread()
    def of(cls, vae: Vae, sheet: Sheet, brief: Brief, locks: Locks, only: Collection[int] | None) -> Variation:
        check_tune(sheet)
        if brief.chords == ChordSource.REFERENCE:
            raise InvalidInput("A variation has no reference to take chords from. Type the chords, or graft.")
        chosen, harmonises = chosen_bars(sheet, locks, only), brief.chords == ChordSource.NEW
        brief = brief.with_numerals_read(key_of(sheet, chosen))
        inside = sheet.tune[chosen[sheet.song.bar_of(sheet.tune)]]
        locked = locked_ids(sheet, locks.notes, locks.bars | locks.pitches).intersection(inside.id.tolist())
        transcript = transcribe(in_briefed_key(sheet, brief, chosen, locked))
        octave = 0 if locked else octave_for(transcript.notes.pitch[chosen[transcript.note_bars]], brief.pitch_range)
        shifts, bars, chart = transcript.shifts + octave * chosen, transcript.bars.copy(), transcript.chart
        if isinstance(brief.chords, tuple):
            chart = typed_chart(brief.chords, transcript, chosen)
            bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))
        shapes = shapes_of(sheet.form, brief) * chosen[:, None]
        shapes[:, :3] *= not harmonises

        locking = Locking.of(transcript, shifts, locks, chosen, brief.pitch_range)
        if isinstance(brief.chords, ChordSource) and not (
            harmonises or brief.key or brief.humanise or shapes[:, 3].any()
        ):
            locking.check_room(chosen)
        stays = ~shapes[:, :3].any(1) & (harmonises or not brief.freedom)
        same_chords = np.array([new == old or not any(new) for new, old in zip(chart, transcript.chart, strict=True)])
        locking.keep(stays | ~transcript.sung, same_chords)
        limits, outline = locking.limits, outline_of_song(transcript, kinships_among(vae, transcript.bars))
        last = transcript.bars[outline.last]
        # A pickup in a bar of its own needs no chord.
        keeps_chords = ~(chosen & harmonises) | ~bars["chords"].any(1) & (np.arange(len(bars)) < sheet.opening)
        keeps_chords |= np.isin(np.arange(len(bars)), list(locks.chords))
        kinds = np.unique(shapes, axis=0, return_inverse=True)[1], keeps_chords, bars["chords"] * harmonises
        outline = outline.parted(np.array([each.signature() for each in limits]), *kinds)
        if tokens.pitch_at(last, tokens.last_step(last)) % 12 == tokens.tonic(last):
            for bar in (outline.last, outline.repeats[outline.last]):
                limits[bar].close_on([int(tokens.tonic(last))])
        bars = np.array([each.settled_notes(bar) for each, bar in zip(limits, bars, strict=True)])
        closeness = np.full(len(bars), 1 - FARTHEST * brief.freedom)
        plan = Plan(outline, transcript.bars, bars, limits, keeps_chords, np.arange(len(bars)), closeness, shapes)
        others = transcript.bars if harmonises and not sheet.harmony.proposed else None
        return cls(brief, locking, replace(plan, spread=SPREAD, old_chords=others), shifts, chart, chosen, only is None)

    def take(self, seed: int, rng: np.random.Generator, written: Written) -> Take:
        brief, transcript, bars, keeps = self.brief, self.locking.transcript, written.bars, self.plan.keeps_chords
        chords = iter(written_chart(bars[~keeps], transcript, self.shifts[~keeps], rng))
        kept = [own if keep else next(chords) for own, keep in zip(self.chart, keeps, strict=True)]
        chart = tuple(recoloured(kept, self.plan.shapes[:, 3], self.shifts, rng))
        typed = not isinstance(brief.chords, ChordSource)
        before, own, same_tune = transcript.sheet, np.arange(len(bars)), tokens.same_notes(bars, transcript.bars)
        tune = performed(transcript, bars, transcript.grid.lines, self.shifts, own)
        tune = self.locking.restored(tune, same_tune & (self.shifts == transcript.shifts))
        lead = LeadSheet(
            before.song.timeline,
            transcript.grid,
            transcript.feel,
            tune,
            chart,
            charted_harmony(chart, transcript, self.chosen) if typed or chart != transcript.chart else before.harmony,
            before.form,
            own,
            self.shifts - transcript.shifts,
            same_tune,
        )
        sheet = revised(lead, before, brief, None if self.whole else self.chosen)
        if brief.humanise:
            sheet = humanised(sheet, rng, self.locking.whole, self.locking.timed)
        return Take(sheet, seed, origins(self.plan, written, own), written.form_match)
