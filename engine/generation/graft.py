"""One song's material in another's form (the paper's section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from melograft.engine.errors import ImpossibleLimits, NoMelody
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.arrangement import arranged, origins
from melograft.engine.generation.bars import BEAT, CHORD_STEPS, STEP, Bars
from melograft.engine.generation.chart import BarChords, chord_codes, chord_spans, fitted, transposed, triad
from melograft.engine.generation.draft import Commission, content_bars
from melograft.engine.generation.harmonising import contrasting_chart, given_chart, instrumental_homes
from melograft.engine.generation.layout import lay_out
from melograft.engine.generation.limits import limits_within, octave_for
from melograft.engine.generation.material import Material, material_of
from melograft.engine.generation.opening import place_opening
from melograft.engine.generation.outline import Outline, outline_of_form, outline_of_song
from melograft.engine.generation.performance import NEW, humanised, performed
from melograft.engine.generation.quotes import runs
from melograft.engine.generation.rekey import in_briefed_key
from melograft.engine.generation.score import Score, check_length, sung_score
from melograft.engine.generation.staging import Staging
from melograft.engine.generation.vae import Vae, trained_vae
from melograft.engine.generation.writer import Writer
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.notes import Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Take
from melograft.engine.music.time import MetreChange, TempoChange, Timeline

TRIES = 6  # for each take, before one that keeps quoting the reference is given up
USUAL_FREEDOM, CONTRAST_CLOSENESS = Brief().freedom, 0.6


@torch.inference_mode()
def graft(
    content: Sheet, reference: Sheet | Form, brief: Brief = Brief(), seed: int = 0, count: int = 1
) -> Iterator[Take]:
    """Takes as they finish. They have the seeds from `seed` up, and a seed gives the same take whatever the count."""
    job = Graft.of(trained_vae(), content, reference, brief)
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
    opening: dict[int, int]  # bars of the take, and the content's bars that they must be
    key: Key
    shift: int
    quotes: set[bytes]  # the reference's runs that the content lacks

    @classmethod
    def of(cls, vae: Vae, content: Sheet, reference: Sheet | Form, brief: Brief) -> "Graft":
        first_tick = int(content.tune.onset[0]) + content.song.ticks_per_quarter if len(content.tune) else 0
        score = sung_score(in_briefed_key(content, content.harmony.key_at(first_tick), brief))
        first = int(score.sung.argmax())
        key = score.sheet.harmony.key_at(int(score.lines[first : first + 2].mean()))
        if isinstance(reference, Form):
            check_length("The form", reference.bar_count)
            if not any(phrase.sung for phrase in reference.phrases):
                raise NoMelody(f"The form {reference} has no phrase with a tune.")
            model, name, outline, quotes = None, str(reference), outline_of_form(vae, reference), set[bytes]()
        else:
            model, name = sung_score(reference), reference.song.title
            outline, quotes = outline_of_song(vae, model), runs(model.bars) - runs(score.bars)
        if brief.chords == ChordSource.REFERENCE and model and model.sheet.harmony.key.minor != key.minor:
            key = Key(key.major_tonic) if key.minor else Key((key.tonic + 9) % 12, True)
        outline, opening = place_opening(score, outline)
        shift = int(score.shifts[first]) + octave_for(score.notes.pitch, brief.pitch_range)
        title = f"{content.song.title} in the form of {name}"
        return cls(vae, title, brief, material_of(vae, score), model, outline, opening, key, shift, quotes)

    def take(self, seed: int) -> Take:
        rng = np.random.default_rng(seed % 2**64)
        for _ in range(TRIES):
            commission, chart = self.commission(lay_out(self.material, self.outline, self.opening, rng), rng)
            writer = Writer(commission, rng)
            if not runs(bars := writer.write()) & self.quotes:
                break
        else:
            raise ImpossibleLimits("Every take quoted the reference, whose tune is too like the content's.")
        staging = self.staged(bars, chart)
        tune = performed(staging).replaced(id=NEW)
        if self.brief.humanise:
            tune = humanised(tune, staging.timeline.ticks_per_quarter, rng)
        new_chords = self.brief.chords not in (ChordSource.FOLLOW, ChordSource.CONTENT)
        sheet = arranged(self.title, staging, tune, self.outline.form, self.brief.pattern, new_chords)
        return Take(sheet, seed, origins(staging, self.outline), writer.ranking.form.value)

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
        for bar, chords in chart.items():
            chart[bar] = fitted(chords, int(bars["steps"][bar]))
            bars["chords"][bar] = chord_codes(chart[bar], self.shift % 12)

        limits = [limits_within(self.brief.pitch_range, self.shift) for _ in bars]
        for bar in np.flatnonzero(outline.entries >= 0.5).tolist():
            limits[bar].barred = min(outline.entries[bar] * bars["steps"][bar] - BEAT // 2, bars["split"][bar]) > STEP
        for bar, source in self.opening.items():
            same_chords = (bars["chords"][bar] == material.bars["chords"][source]).all()
            limits[bar].keep(
                bars[bar], STEP >= 0, pitches=bool(same_chords) or self.brief.chords == ChordSource.CONTENT
            )
        given = np.isin(np.arange(len(bars)), list(chart))
        ending = None if outline.repeats[outline.last] in self.opening else int(outline.repeats[outline.last])
        # Two bars cannot fill a song, so the less there is of the content, the further a take may stray from it.
        supply = material.score.sung.sum() / len(np.unique(outline.repeats[outline.sung]))
        loyalty = (1 + 5 * max(USUAL_FREEDOM - freedom, 0)) * float(np.clip(supply + 0.2, 0.5, 1))
        return Commission(self.vae, material, outline, limits, bars, given, closeness, loyalty, False, ending), chart

    def staged(self, bars: Bars, given: dict[int, BarChords]) -> Staging:
        score, outline = self.material.score, self.outline
        planned = np.array(
            [
                np.flatnonzero((score.bars["steps"] == bar["steps"]) & (score.bars["compound"] == bar["compound"]))[0]
                for bar in bars
            ]
        )
        lines = np.append(0, np.cumsum(np.diff(score.lines)[planned]))
        metres = [
            MetreChange(tick, score.metre_at(bar)) for tick, bar in zip(lines.tolist(), planned.tolist(), strict=False)
        ]
        changes = tuple(
            now for before, now in zip([None, *metres], metres, strict=False) if not before or before.metre != now.metre
        )
        timeline = Timeline(score.sheet.song.ticks_per_quarter, changes, (TempoChange(0, score.sheet.song.bpm),))

        homes = bars["home"].tolist()
        chart = [
            given.get(bar) or transposed(score.chart[home], self.shift - int(score.shifts[home]))
            for bar, home in enumerate(homes)
        ]
        last_chord = None
        if outline.repeats[outline.last] not in self.opening:
            last, home_chord = outline.last, triad(self.key, 0)
            split, step = int(bars["split"][last]), int(tokens.last_step(bars[last]))
            slot = (0 if step < split - BEAT // 2 else max(split, step // BEAT * BEAT)) // CHORD_STEPS
            if self.brief.chords == ChordSource.FOLLOW:
                chart[last] = (*chart[last][:slot], *[home_chord] * (len(chart[last]) - slot))
                if last < len(bars) - 1:
                    chart[-1] = (home_chord,) * len(chart[-1])
                last_chord = int(lines[-2] + np.diff(lines)[-1] * slot * (last == len(bars) - 1) // len(chart[-1]))
        harmony = Harmony((KeySpan(0, int(lines[-1]), self.key),), chord_spans(chart, lines))

        unchanged = tokens.same_notes(bars, score.bars[bars["home"]])
        copies = tokens.first_equals(np.concatenate([score.bars["pitch"], bars["pitch"]]))[len(score.bars) :]
        donors = np.where(unchanged | (copies >= len(score.bars)), bars["home"], copies)[outline.repeats]
        return Staging(
            score,
            bars,
            lines,
            timeline,
            np.full(len(bars), self.shift),
            tuple(chart),
            harmony,
            donors,
            unchanged,
            last_chord,
        )
