"""One song's material in another's form (the paper's section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from melograft.engine.errors import ImpossibleLimits, NoMelody
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.arrangement import arranged, origins
from melograft.engine.generation.bars import BEAT, STEP, Bars
from melograft.engine.generation.chart import BarChords, chord_codes, fitted
from melograft.engine.generation.draft import Commission, content_bars
from melograft.engine.generation.harmonising import contrasting_chart, given_chart
from melograft.engine.generation.homes import instrumental_homes, settled_homes
from melograft.engine.generation.layout import lay_out
from melograft.engine.generation.limits import Limits, limits_within, octave_for
from melograft.engine.generation.material import Material, material_of
from melograft.engine.generation.opening import Opening, place_opening
from melograft.engine.generation.outline import Outline, outline_of_form, outline_of_song
from melograft.engine.generation.performance import humanised, performed
from melograft.engine.generation.quotes import runs
from melograft.engine.generation.rekey import briefed_key, in_key, without_neighbour_keys
from melograft.engine.generation.request import checked_brief, checked_reference, checked_sheet
from melograft.engine.generation.score import Score, check_length, check_tune, sung_score, write_score
from melograft.engine.generation.staging import staged
from melograft.engine.generation.vae import Vae, trained_vae
from melograft.engine.generation.writer import Writer
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.sliding import with_lead_in
from melograft.engine.music.take import Brief, ChordSource, Take
from melograft.engine.weights import one_thread

TRIES = 6  # for each take, before one that keeps quoting the reference is given up
USUAL_FREEDOM, CONTRAST_CLOSENESS, LEAST_LOYALTY = Brief().freedom, 0.6, 0.2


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
    reference: Score | None
    outline: Outline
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
        score = sung_score(in_key(content, own_key, briefed_key(brief, own_key)))
        first = int(score.sung.argmax())
        key = score.sheet.harmony.key_at(int(score.lines[first : first + 2].mean()))
        if isinstance(reference, Form):
            check_length("The form", reference.bar_count)
            if not any(phrase.sung for phrase in reference.phrases):
                raise NoMelody(f"The form {reference} has no phrase with a tune.")
            lead_in = content.opens_with_pickup and not reference.first_sung_bar
            form = reference.with_lead_in() if lead_in else reference
            model, name, start = None, str(reference), form.first_sung_bar
            outline, quotes = outline_of_form(vae, form), frozenset[bytes]()
        else:
            check_tune(reference)
            if content.opens_with_pickup and not reference.opening:
                reference = with_lead_in(reference)
            model, name, start = write_score(reference), reference.song.title, reference.opening
            lead_in = bool(reference.song.lead_in)
            outline, quotes = outline_of_song(vae, model), runs(model.bars) - runs(score.bars)
        if brief.chords == ChordSource.REFERENCE and model and model.sheet.harmony.key.minor != key.minor:
            key = Key(key.major_tonic) if key.minor else Key((key.tonic + 9) % 12, True)
            if brief.key:
                raise ImpossibleLimits(
                    f"The chords of {name} are in {model.sheet.harmony.key}, so they cannot be played in {brief.key}. "
                    f"Ask for {key}, or for other chords."
                )
        # A typed form says nothing of the bars inside a section, so its first is the composer's own.
        outline, opening = place_opening(score, outline, start, not model and brief.freedom <= USUAL_FREEDOM)
        # The opening and its repeats are the composer's own, even where the reference starts the same way.
        own = score.bars[[opening.bars.get(first, 0) for first in outline.repeats.tolist()]]
        own["pitch"][~np.isin(outline.repeats, list(opening.bars))] = 0
        quotes -= runs(own)
        shift = int(score.shifts[first]) + octave_for(score.notes.pitch, brief.pitch_range)
        title = f"{content.song.title} in the form of {name}"
        return cls(vae, title, brief, material_of(vae, score), model, outline, opening, lead_in, key, shift, quotes)

    @property
    def new_chords(self) -> bool:
        return self.brief.chords not in (ChordSource.FOLLOW, ChordSource.CONTENT)

    @one_thread()
    def take(self, seed: int) -> Take:
        rng = np.random.default_rng(seed % 2**64)
        for _ in range(TRIES):
            commission, chart = self.commission(lay_out(self.material, self.outline, self.opening.bars, rng), rng)
            writer = Writer(commission, rng)
            if not runs(bars := writer.write()) & self.quotes:
                break
        else:
            raise ImpossibleLimits("Every take quoted the reference, whose tune is too like the content's.")
        follows = self.brief.chords == ChordSource.FOLLOW
        if follows:
            bars["home"] = settled_homes(self.material.score, self.outline, bars, self.opening.returns)
        cadence = self.outline.last if follows and commission.ending is not None else None
        staging = staged(self.material.score, bars, self.outline.repeats, chart, self.key, self.shift, cadence)
        tune = performed(staging)
        sheet = arranged(self.title, staging, tune, self.outline.form, self.brief.pattern, self.new_chords)
        if self.brief.humanise:
            sheet = humanised(sheet, rng)
        if self.lead_in:
            sheet = replace(sheet, song=sheet.song.marked_lead_in())
        return Take(sheet, seed, origins(staging, self.outline), writer.ranking.form.score)

    def commission(self, sources: Ints, rng: np.random.Generator) -> tuple[Commission, dict[int, BarChords]]:
        """What to write, starting from those bars of the content; and the chords of the bars where they are given."""
        material, outline, freedom = self.material, self.outline, self.brief.freedom
        bars = content_bars(material, instrumental_homes(material.score, outline.sung, sources))
        bars["pitch"][~outline.sung] = 0
        bars["minor"] = self.key.minor
        closeness = np.full(len(bars), min(1 - 1.1 * (freedom - USUAL_FREEDOM), 1))
        if self.brief.chords == ChordSource.FOLLOW:
            chart = contrasting_chart(material.score, outline, self.key, rng)
            closeness[list(chart)] = min(closeness[0], CONTRAST_CLOSENESS)
        else:
            chart, bars["home"] = given_chart(
                self.brief.chords, material.score, self.reference, outline, bars["home"], self.shift
            )
            if self.lead_in and 0 in self.opening.bars:  # the chords come in at bar 1, after a bare pickup
                chart[0], bars["home"][0] = (None,), self.opening.upbeat
        for bar, chords in chart.items():
            chart[bar] = fitted(chords, int(bars["steps"][bar]))
            bars["chords"][bar] = chord_codes(chart[bar], self.shift % 12)

        given = np.isin(np.arange(len(bars)), list(chart))
        ending = None if outline.repeats[outline.last] in self.opening.bars else int(outline.repeats[outline.last])
        # Two bars cannot fill a song, so the less there is of the content, the further a take may stray from it.
        supply = material.score.sung.sum() / len(np.unique(outline.repeats[outline.sung]))
        loyalty = (1 + 5 * max(USUAL_FREEDOM - freedom, 0)) * float(np.clip(supply**1.2, LEAST_LOYALTY, 1))
        return Commission(
            self.vae, material, outline, self._limits(bars), bars, given, closeness, loyalty, False, ending, self.quotes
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
