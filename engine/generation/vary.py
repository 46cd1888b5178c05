"""New material in a song's own form (the paper's section 3.1), or its own material in new harmony (section 3.2)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from melograft.engine.generation import bars as tokens
from melograft.engine.generation.arrangement import arranged, origins
from melograft.engine.generation.chart import chord_codes, chord_spans, cycled, fitted
from melograft.engine.generation.draft import Commission, content_bars
from melograft.engine.generation.limits import octave_for
from melograft.engine.generation.locking import Locking, locked_ids
from melograft.engine.generation.material import material_of
from melograft.engine.generation.outline import VARIANT, outline_of_song
from melograft.engine.generation.performance import humanised, performed
from melograft.engine.generation.rekey import in_briefed_key
from melograft.engine.generation.score import sung_score
from melograft.engine.generation.staging import Staging
from melograft.engine.generation.vae import Vae, trained_vae
from melograft.engine.generation.writer import Writer
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Take
from melograft.engine.weights import one_thread

FARTHEST = 0.85  # two bars of one song are seldom less akin than what this leaves


@torch.inference_mode()
def vary(sheet: Sheet, brief: Brief = Brief(), locks: Locks = Locks(), seed: int = 0, count: int = 1) -> Iterator[Take]:
    """Takes as they finish. With no freedom the rhythm stays, and pitches move only to suit new chords or a range."""
    job = Variation.of(trained_vae(), sheet, brief.with_numerals_read(sheet.harmony.key), locks)
    for take_seed in range(seed, seed + count):
        yield job.take(take_seed)


@dataclass(frozen=True)
class Variation:
    """All that the takes of one variation share."""

    brief: Brief
    locking: Locking
    commission: Commission
    staging: Staging

    @classmethod
    @one_thread()
    def of(cls, vae: Vae, sheet: Sheet, brief: Brief, locks: Locks) -> Variation:
        locked = locked_ids(sheet, locks, locks.bars | locks.pitches)
        score = sung_score(in_briefed_key(sheet, sheet.harmony.key, brief, locked))
        shifts = score.shifts + (0 if locked else octave_for(score.notes.pitch, brief.pitch_range))
        material, count = material_of(vae, score), len(score.bars)
        bars = content_bars(material, np.arange(count))
        chart, harmony = score.chart, score.sheet.harmony
        if not isinstance(brief.chords, ChordSource):
            upbeat = bool(score.sung[0] and 2 * tokens.first_step(bars[0]) >= bars["steps"][0])
            chart = tuple(map(fitted, cycled(brief.chords, count, upbeat), bars["steps"].tolist(), strict=True))
            harmony = replace(harmony, chords=chord_spans(chart, score.lines), proposed=False)
            bars["chords"] = list(map(chord_codes, chart, (shifts % 12).tolist(), strict=True))

        locking = Locking.of(score, shifts, locks, brief.pitch_range)
        if not brief.freedom:
            locking.keep_all(pitches=isinstance(brief.chords, ChordSource))
        outline = outline_of_song(vae, score).parted(np.array([limits.signature() for limits in locking.limits]))
        # A bar that is asked to change must not be held back by a locked bar that it repeats.
        settled = np.array([limits.settled for limits in locking.limits])
        outline = replace(
            outline, stated=outline.stated & ((settled[:, None] == settled) | (outline.kinship < VARIANT))
        )
        given = np.ones(count, bool)
        commission = Commission(vae, material, outline, locking.limits, bars, given, np.ones(count), 1.5, True)
        timeline = score.sheet.song.timeline
        return cls(
            brief,
            locking,
            commission,
            Staging(score, bars, score.lines, timeline, shifts, chart, harmony, np.arange(count), given),
        )

    @one_thread()
    def take(self, seed: int) -> Take:
        rng, brief, score = np.random.default_rng(seed % 2**64), self.brief, self.staging.content
        # A slight variation changes some bars audibly, not all of them imperceptibly.
        distances = brief.freedom ** rng.uniform(0.5, 1.5, len(score.bars))
        commission = replace(self.commission, closeness=1 - FARTHEST * distances[self.commission.outline.repeats])
        writer = Writer(commission, rng)
        bars = writer.write()
        staging = replace(self.staging, bars=bars, unchanged=tokens.same_notes(bars, score.bars))
        tune = performed(staging)
        if brief.humanise:
            tune = humanised(tune, staging.timeline.ticks_per_quarter, rng)
        song, new_chords = score.sheet.song, not isinstance(brief.chords, ChordSource)
        sheet = arranged(song.title, staging, self.locking.restored(tune), score.sheet.form, brief.pattern, new_chords)
        return Take(sheet, seed, origins(staging, commission.outline), writer.ranking.form.score)
