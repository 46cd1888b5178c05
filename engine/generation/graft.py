"""One song's material in another's form (the paper's section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.arranging.arrange import arranged
from melograft.engine.arranging.humanising import humanised
from melograft.engine.errors import ImpossibleLimits, NoMelody
from melograft.engine.generation.plan.colour import recoloured, written_chart
from melograft.engine.generation.plan.given_chords import instrumental_bars
from melograft.engine.generation.plan.grafting import Grafting
from melograft.engine.generation.plan.key import briefed_key, without_neighbour_keys
from melograft.engine.generation.plan.limits import octave_for
from melograft.engine.generation.plan.opening import pickup_into
from melograft.engine.generation.plan.outline import outline_of_form, outline_of_song
from melograft.engine.generation.plan.plan import Plan
from melograft.engine.generation.plan.request import checked_brief, checked_reference, checked_sheet
from melograft.engine.generation.plan.sections import fed_sections, named
from melograft.engine.generation.tokens.to_lead_sheet import grafted_lead_sheet, timing_bars_for
from melograft.engine.generation.tokens.transcript import (
    Transcript,
    check_length,
    check_tune,
    sung_transcript,
    transcribe,
)
from melograft.engine.generation.vae.drafts import kinships_among
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.writing.origins import origins
from melograft.engine.generation.writing.writer import Written, write
from melograft.engine.music.chart import BarChords
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.rekey import in_key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.sliding import with_lead_in
from melograft.engine.music.take import Brief, ChordSource, Take
from melograft.engine.weights import one_thread


def graft(
    content: Sheet, reference: Sheet | Form | str, brief: Brief = Brief(), seed: int = 0, count: int = 1
) -> Iterator[Take]:
    """Takes as they finish. They have the seeds from `seed` up, and a seed gives the same take whatever the count."""
    job = Graft.of(trained_vae(), checked_sheet(content), checked_reference(reference), checked_brief(brief))
    for each in write(trained_vae(), job.plan, range(seed, seed + count)):
        yield job.take(*each)


@dataclass(frozen=True)
class Graft:
    """All that the takes of one graft share."""

    title: str
    grafting: Grafting
    plan: Plan
    kept_chords: dict[int, BarChords]

    @classmethod
    @one_thread()
    def of(cls, vae: Vae, content: Sheet, reference: Sheet | Form, brief: Brief) -> Graft:
        content, brief = without_neighbour_keys(content), brief.with_numerals_read(content.harmony.key)
        first_tick = int(content.tune.onset[0]) + content.song.ticks_per_quarter if len(content.tune) else 0
        own_key = content.harmony.key_at(first_tick)
        ours = sung_transcript(in_key(content, own_key, briefed_key(brief, own_key)))
        first = int(ours.sung.argmax())
        key = ours.sheet.harmony.key_at(int(ours.grid.lines[first : first + 2].mean()))
        shift = int(ours.shifts[first]) + octave_for(ours.notes.pitch, brief.pitch_range)
        grafting = Grafting(ours, None, brief, key, shift, False)
        if isinstance(reference, Form):
            check_length("The form", reference.bar_count)
            if not any(phrase.sung for phrase in reference.phrases):
                raise NoMelody(f"The form {reference} has no phrase with a tune.")
            name, fed = str(reference), _fed(ours, reference, brief)
            if any(not phrase.first_bar and pickup_into(ours, bars.start) is not None for phrase, bars in fed.items()):
                reference, grafting = reference.with_lead_in(), replace(grafting, lead_in=True)
            planned = grafting.in_typed_form(outline_of_form(reference), _fed(ours, reference, brief))
        else:
            check_tune(reference)
            if content.opens_with_pickup and not _start(reference, brief):
                reference = with_lead_in(reference)
            name, theirs = reference.song.title, transcribe(reference)
            key = _key_under(reference, key, brief)
            grafting = replace(grafting, reference=theirs, key=key, lead_in=bool(reference.song.lead_in))
            outline = outline_of_song(theirs, kinships_among(vae, theirs.bars))
            planned = grafting.in_song(outline, max(_start(reference, brief), int(outline.sung.argmax())))
        return cls(f"{content.song.title} in the form of {name}", grafting, *planned)

    def take(self, seed: int, rng: np.random.Generator, written: Written) -> Take:
        grafting, plan, bars = self.grafting, self.plan, written.bars
        content, brief, outline = grafting.content, grafting.brief, plan.outline
        shifts, open_bars = np.full(len(bars), grafting.shift), ~plan.keeps_chords
        chords = iter(written_chart(bars[open_bars], content, shifts[open_bars], rng))
        chart = [self.kept_chords.get(bar) or next(chords) for bar in range(len(bars))]
        given = brief.chords not in (ChordSource.FOLLOW, ChordSource.NEW)
        chart = recoloured(chart, plan.shapes[:, 3], shifts, rng)
        cadence = None if given or plan.limits[outline.last].closing.all() else outline.last
        nearest = self._nearest(written)
        timing_bars = timing_bars_for(content, bars, nearest, outline.repeats)
        lead = grafted_lead_sheet(
            content, bars, nearest, timing_bars, outline.form, tuple(chart), grafting.key, grafting.shift, cadence
        )
        sheet = arranged(self.title, lead, content.sheet, brief)
        if brief.humanise:
            sheet = humanised(sheet, rng)
        if grafting.lead_in:
            sheet = replace(sheet, song=sheet.song.marked_lead_in())
        return Take(sheet, seed, origins(plan, written, timing_bars), written.form_match)

    def _nearest(self, written: Written) -> Ints:
        """The content's bar that each bar is most like, in its own metre. Of equals it is the one that was planned."""
        content, plan = self.grafting.content, self.plan
        likeness = written.to_content + 2 * (written.bars["steps"][:, None] == content.bars["steps"]) + content.sung
        planned = {bar: source for bar, source in enumerate(plan.sources.tolist()) if source >= 0}
        for bar, source in (instrumental_bars(content, ~plan.outline.sung) | planned).items():
            likeness[bar, source] += 1.5
        nearest = likeness.argmax(1)
        for bar in range(1, len(nearest)):  # a run of the content's bars stays a run
            following = min(nearest[bar - 1] + 1, len(content.bars) - 1)
            nearest[bar] = following if likeness[bar, following] > likeness[bar, nearest[bar]] - 1e-3 else nearest[bar]
        return np.asarray(nearest)


def _fed(content: Transcript, form: Form, brief: Brief) -> dict[Phrase, range]:
    return fed_sections(content.sheet, form, named(form, brief.hook_in)[0] if brief.hook_in else None)


def _start(reference: Sheet, brief: Brief) -> int:
    """The reference's bar that gets the content's opening."""
    return max(named(reference.form, brief.hook_in)[0].first_bar if brief.hook_in else 0, reference.opening)


def _key_under(reference: Sheet, key: Key, brief: Brief) -> Key:
    """The reference's chords bring their mode, so the take may be in the content's relative key."""
    if brief.chords != ChordSource.REFERENCE or reference.harmony.key.minor == key.minor:
        return key
    key = Key(key.major_tonic) if key.minor else Key((key.tonic + 9) % 12, True)
    if brief.key:
        raise ImpossibleLimits(
            f"The chords of {reference.song.title} are in {reference.harmony.key}, "
            f"so they cannot be played in {brief.key}. Ask for {key}, or for other chords."
        )
    return key
