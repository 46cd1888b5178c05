"""One song's material in another's form (the paper's section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from melograft.engine.arranging.arrange import arranged
from melograft.engine.arranging.humanising import humanised
from melograft.engine.errors import ImpossibleLimits, NoMelody
from melograft.engine.generation.plan.given_chords import contrasting_chart, given_chart
from melograft.engine.generation.plan.key import briefed_key, without_neighbour_keys
from melograft.engine.generation.plan.limits import Limits, limits_within, octave_for
from melograft.engine.generation.plan.opening import Opening, place_opening
from melograft.engine.generation.plan.outline import Outline, outline_of_form
from melograft.engine.generation.plan.request import checked_brief, checked_reference, checked_sheet
from melograft.engine.generation.search.backing_bars import instrumental_backing, settled_backing
from melograft.engine.generation.search.draft import Plan, content_bars
from melograft.engine.generation.search.layout import lay_out
from melograft.engine.generation.search.material import Material, material_of
from melograft.engine.generation.search.origins import origins
from melograft.engine.generation.search.writer import Writer
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import STEP, Bars, chord_codes
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.tokens.to_lead_sheet import grafted_lead_sheet, timing_bars_for
from melograft.engine.generation.tokens.transcript import (
    Transcript,
    check_length,
    check_tune,
    sung_transcript,
    transcribe,
)
from melograft.engine.generation.vae.attention import Attention
from melograft.engine.generation.vae.codes import attention_over, song_outline
from melograft.engine.generation.vae.network import Vae, trained_vae
from melograft.engine.music.chart import BarChords, fitted
from melograft.engine.music.form import Form
from melograft.engine.music.grid import BEAT
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.rekey import in_key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.sliding import with_lead_in
from melograft.engine.music.take import Brief, ChordSource, Take
from melograft.engine.weights import one_thread

TRIES = 6  # for each take, before one that keeps quoting the reference is given up
USUAL_FREEDOM, CONTRAST_CLOSENESS, LEAST_PULL = Brief().freedom, 0.6, 0.2


@torch.inference_mode()
def graft(
    content: Sheet, reference: Sheet | Form | str, brief: Brief = Brief(), seed: int = 0, count: int = 1
) -> Iterator[Take]:
    """Takes as they finish. They have the seeds from `seed` up, and a seed gives the same take whatever the count."""
    job = Graft.of(trained_vae(), checked_sheet(content), checked_reference(reference), checked_brief(brief))
    for take_seed in range(seed, seed + count):
        yield job.take(take_seed)


@dataclass(frozen=True)
class Graft:
    """All that the takes of one graft share."""

    vae: Vae
    title: str
    brief: Brief
    material: Material
    reference: Transcript | None
    outline: Outline
    attention: Attention
    opening: Opening
    lead_in: bool  # the first bar comes before bar 1
    key: Key
    shift: int
    quotes: frozenset[bytes]  # the reference's runs that the content lacks

    @classmethod
    @one_thread()
    def of(cls, vae: Vae, content: Sheet, reference: Sheet | Form, brief: Brief) -> Graft:
        content, brief = without_neighbour_keys(content), brief.with_numerals_read(content.harmony.key)
        first_tick = int(content.tune.onset[0]) + content.song.ticks_per_quarter if len(content.tune) else 0
        own_key = content.harmony.key_at(first_tick)
        transcript = sung_transcript(in_key(content, own_key, briefed_key(brief, own_key)))
        first = int(transcript.sung.argmax())
        key = transcript.sheet.harmony.key_at(int(transcript.grid.lines[first : first + 2].mean()))
        if isinstance(reference, Form):
            check_length("The form", reference.bar_count)
            if not any(phrase.sung for phrase in reference.phrases):
                raise NoMelody(f"The form {reference} has no phrase with a tune.")
            lead_in = content.opens_with_pickup and not reference.first_sung_bar
            form = reference.with_lead_in() if lead_in else reference
            theirs, name, start = None, str(reference), form.first_sung_bar
            outline, quotes = outline_of_form(form), frozenset[bytes]()
        else:
            check_tune(reference)
            if content.opens_with_pickup and not reference.opening:
                reference = with_lead_in(reference)
            theirs, name, start = transcribe(reference), reference.song.title, reference.opening
            lead_in = bool(reference.song.lead_in)
            outline, quotes = song_outline(vae, theirs), runs(theirs.bars) - runs(transcript.bars)
        if brief.chords == ChordSource.REFERENCE and theirs and theirs.sheet.harmony.key.minor != key.minor:
            key = Key(key.major_tonic) if key.minor else Key((key.tonic + 9) % 12, True)
            if brief.key:
                raise ImpossibleLimits(
                    f"The chords of {name} are in {theirs.sheet.harmony.key}, so they cannot be played in {brief.key}. "
                    f"Ask for {key}, or for other chords."
                )
        # A typed form says nothing of the bars inside a section, so its first is the composer's own.
        outline, opening = place_opening(transcript, outline, start, not theirs and brief.freedom <= USUAL_FREEDOM)
        # The opening and its repeats are the composer's own, even where the reference starts the same way.
        own = transcript.bars[[opening.bars.get(first, 0) for first in outline.repeats.tolist()]]
        own["pitch"][~np.isin(outline.repeats, list(opening.bars))] = 0
        quotes -= runs(own)
        shift = int(transcript.shifts[first]) + octave_for(transcript.notes.pitch, brief.pitch_range)
        title = f"{content.song.title} in the form of {name}"
        return cls(
            vae,
            title,
            brief,
            material_of(vae, transcript),
            theirs,
            outline,
            attention_over(vae, outline),
            opening,
            lead_in,
            key,
            shift,
            quotes,
        )

    @property
    def new_chords(self) -> bool:
        return self.brief.chords not in (ChordSource.FOLLOW, ChordSource.CONTENT)

    @one_thread()
    def take(self, seed: int) -> Take:
        rng = np.random.default_rng(seed % 2**64)
        for _ in range(TRIES):
            plan, chart = self.plan(lay_out(self.material, self.outline, self.opening.bars, rng), rng)
            writer = Writer(plan, rng)
            if not runs(bars := writer.write()) & self.quotes:
                break
        else:
            raise ImpossibleLimits("Every take quoted the reference, whose tune is too like the content's.")
        follows = self.brief.chords == ChordSource.FOLLOW
        if follows:
            bars["backing"] = settled_backing(self.material.transcript, self.outline, bars, self.opening.returns)
        cadence = self.outline.last if follows and plan.ending is not None else None
        content, outline, backing_bars = self.material.transcript, self.outline, bars["backing"].astype(np.int64)
        timing_bars = timing_bars_for(content, bars, backing_bars, outline.repeats)
        lead = grafted_lead_sheet(
            content, bars, backing_bars, timing_bars, outline.form, chart, self.key, self.shift, cadence
        )
        sheet = arranged(self.title, lead, content.sheet, self.brief)
        if self.brief.humanise:
            sheet = humanised(sheet, rng)
        if self.lead_in:
            sheet = replace(sheet, song=sheet.song.marked_lead_in())
        return Take(sheet, seed, origins(content, bars, timing_bars, outline), writer.ranking.form.reported)

    def plan(self, sources: Ints, rng: np.random.Generator) -> tuple[Plan, dict[int, BarChords]]:
        """What to write, starting from those bars of the content; and the chords of the bars where they are given."""
        material, outline, freedom = self.material, self.outline, self.brief.freedom
        bars = content_bars(material, instrumental_backing(material.transcript, outline.sung, sources))
        bars["pitch"][~outline.sung] = 0
        bars["minor"] = self.key.minor
        closeness = np.full(len(bars), min(1 - 1.1 * (freedom - USUAL_FREEDOM), 1))
        if self.brief.chords == ChordSource.FOLLOW:
            chart = contrasting_chart(material.transcript, outline, self.key, rng)
            closeness[list(chart)] = min(closeness[0], CONTRAST_CLOSENESS)
        else:
            chart, bars["backing"] = given_chart(
                self.brief.chords, material.transcript, self.reference, outline, bars["backing"], self.shift
            )
            if self.lead_in and 0 in self.opening.bars:  # the chords come in at bar 1, after a bare pickup
                chart[0], bars["backing"][0] = (None,), self.opening.upbeat
        for bar, chords in chart.items():
            chart[bar] = fitted(chords, int(bars["steps"][bar]))
            bars["chords"][bar] = chord_codes(chart[bar], self.shift % 12)

        given = np.isin(np.arange(len(bars)), list(chart))
        ending = None if outline.repeats[outline.last] in self.opening.bars else int(outline.repeats[outline.last])
        # Two bars cannot fill a song, so the less there is of the content, the further a take may stray from it.
        supply = material.transcript.sung.sum() / len(np.unique(outline.repeats[outline.sung]))
        pull = (1 + 5 * max(USUAL_FREEDOM - freedom, 0)) * float(np.clip(supply**1.2, LEAST_PULL, 1))
        return Plan(
            self.vae,
            material,
            outline,
            self.attention,
            self._limits(bars),
            bars,
            given,
            closeness,
            pull,
            False,
            ending,
            self.quotes,
        ), chart

    def _limits(self, bars: Bars) -> list[Limits]:
        """The range, an upbeat where the form has one, and the opening with its own."""
        content, entries = self.material.bars, self.outline.entries
        limits = [limits_within(self.brief.pitch_range, self.shift) for _ in bars]
        for bar in np.flatnonzero(entries >= 0.5).tolist():
            limits[bar].barred = min(entries[bar] * bars["steps"][bar] - BEAT // 2, bars["split"][bar]) > STEP
        for bar, source in self.opening.bars.items():
            chords = bars["chords"][bar]
            bends = self.new_chords and chords.any() and (chords != content["chords"][source]).any()
            limits[bar].keep(content[source], STEP >= 0, pitches=not bends)
        for bar in np.flatnonzero(self.opening.led).tolist():
            upbeat = content[self.opening.upbeat]
            limits[bar].keep(upbeat, tokens.first_step(upbeat) <= STEP, pitches=True)
        return limits
