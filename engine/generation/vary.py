"""New material in a song's own form (the paper's section 3.1), or its own material in new harmony (section 3.2)."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from melograft.engine.errors import InvalidInput
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.arrangement import completed, origins
from melograft.engine.generation.chart import chord_codes
from melograft.engine.generation.draft import Commission, content_bars
from melograft.engine.generation.limits import octave_for
from melograft.engine.generation.locking import Locking, locked_ids
from melograft.engine.generation.material import material_of
from melograft.engine.generation.outline import VARIANT, outline_of_song
from melograft.engine.generation.performance import humanised, performed
from melograft.engine.generation.request import checked_brief, checked_sheet
from melograft.engine.generation.revising import with_chords, with_tune
from melograft.engine.generation.score import check_tune, write_score
from melograft.engine.generation.selection import charted_harmony, chosen_bars, in_briefed_key, key_of, typed_chart
from melograft.engine.generation.staging import Staging
from melograft.engine.generation.vae import Vae, trained_vae
from melograft.engine.generation.writer import Writer
from melograft.engine.music.notes import Flags
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Take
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
    commission: Commission
    staging: Staging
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
        score = write_score(in_briefed_key(sheet, brief, chosen, locked))
        octave = 0 if locked else octave_for(score.notes.pitch[chosen[score.note_bars]], brief.pitch_range)
        shifts, count = score.shifts + octave * chosen, len(score.bars)
        material = material_of(vae, score)
        bars = content_bars(material, np.arange(count))
        chart, harmony = score.chart, score.sheet.harmony
        if not isinstance(brief.chords, ChordSource):
            chart = typed_chart(brief.chords, score, chosen)
            harmony = charted_harmony(chart, score, chosen)
            bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))

        locking = Locking.of(score, shifts, locks, chosen, brief.pitch_range)
        if not (typed or brief.key or brief.humanise):
            locking.check_room(chosen)
        if not brief.freedom:
            locking.keep_all(
                pitches=np.array([new == old or not any(new) for new, old in zip(chart, score.chart, strict=True)])
            )
        outline = outline_of_song(vae, score).parted(np.array([limits.signature() for limits in locking.limits]))
        # A bar that is asked to change must not be held back by a locked bar that it repeats.
        settled = np.array([limits.settled for limits in locking.limits])
        outline = replace(
            outline, stated=outline.stated & ((settled[:, None] == settled) | (outline.kinship < VARIANT))
        )
        given = np.ones(count, bool)
        commission = Commission(vae, material, outline, locking.limits, bars, given, np.ones(count), 1.5, True)
        staging = Staging(
            score, bars, score.lines, sheet.song.timeline, shifts, chart, harmony, np.arange(count), given
        )
        return cls(brief, locking, commission, staging, None if only is None else chosen)

    @one_thread()
    def take(self, seed: int) -> Take:
        rng, brief, score = np.random.default_rng(seed % 2**64), self.brief, self.staging.content
        # A slight variation changes some bars audibly, not all of them imperceptibly.
        distances = brief.freedom ** rng.uniform(0.5, 1.5, len(score.bars))
        commission = replace(self.commission, closeness=1 - FARTHEST * distances[self.commission.outline.repeats])
        writer = Writer(commission, rng)
        bars = writer.write()
        staging = replace(self.staging, bars=bars, unchanged=tokens.same_notes(bars, score.bars))
        tune = self.locking.restored(performed(staging), staging.unchanged & (staging.shifts == score.shifts))
        sheet = with_tune(staging, tune, whole=self.selection is None)
        if brief.humanise:
            sheet = humanised(sheet, rng, self.locking.whole, self.locking.timed)
        if self.selection is None:
            sheet = completed(sheet, staging, brief.pattern, not isinstance(brief.chords, ChordSource))
        elif staging.chart != score.chart:
            sheet = with_chords(sheet, staging, self.selection)
        return Take(sheet, seed, origins(staging, commission.outline), writer.ranking.form.score)
