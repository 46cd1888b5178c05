"""The plan of a graft: the content's own bars where they must stand, and what the rest should follow."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.generation.plan.given_chords import content_chords, given_chart, instrumental_bars
from melograft.engine.generation.plan.limits import Limits, limits_within
from melograft.engine.generation.plan.opening import Kept, is_hook, make_room, opening_bars, pickup_into
from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.plan.plan import ANY, NONE, Plan
from melograft.engine.generation.plan.sections import other_roles, shapes_of, sources_of
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import STEP, Bars, chord_codes
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import BarChords, fitted, triad
from melograft.engine.music.form import Phrase
from melograft.engine.music.grid import BEAT
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Flags, Floats, Ints
from melograft.engine.music.take import Brief, ChordSource

USUAL_FREEDOM = Brief().freedom
LEAST_CLOSENESS, LEAST_PULL = 0.55, 0.3
CADENCE_CLOSENESS = 0.65  # of a fed section's last bar, which must lead somewhere new


@dataclass(frozen=True)
class Grafting:
    content: Transcript
    reference: Transcript | None
    brief: Brief
    key: Key
    shift: int
    lead_in: bool  # the first bar comes before bar 1

    def in_song(self, outline: Outline, start: int) -> tuple[Plan, dict[int, BarChords]]:
        """In a reference's form, with the opening at the bar `start`. With the plan come the chords that it keeps."""
        assert self.reference
        content = self.content
        opening = opening_bars(content, start, len(outline.sung) - start)
        silent = ~outline.sung | (np.arange(len(outline.sung)) < self.reference.sheet.opening)
        outline, kept = make_room(content, outline, opening, {start: opening[start]})
        sources = np.where(outline.sung, ANY, NONE)
        sources[list(opening)] = list(opening.values())
        # Two bars cannot fill a song, so the less there is of the content, the further a take may stray from it.
        supply = min(content.sung.sum() / max(len(np.unique(outline.repeats[outline.sung])), 1), 1)
        closeness = np.full(len(sources), min(self._closeness, LEAST_CLOSENESS + (1 - LEAST_CLOSENESS) * supply))
        plan, chart = self._plan(outline, kept, silent, sources, closeness)
        # The opening and its repeats are the composer's own, even where the reference starts the same way.
        quotes = runs(self.reference.bars) - runs(content.bars) - runs(plan.bars)
        pull = (1 + 5 * max(USUAL_FREEDOM - self.brief.freedom, 0)) * max(supply, LEAST_PULL)
        return replace(plan, quotes=quotes, pull=pull, roles=other_roles(outline.form, content.sheet.form)), chart

    def in_typed_form(self, outline: Outline, fed: dict[Phrase, range]) -> tuple[Plan, dict[int, BarChords]]:
        """The first of the `fed` sections has the opening.

        A typed form says nothing of the bars inside a section, so at the usual freedom they are the composer's own.
        """
        content, form = self.content, outline.form
        sources, shapes = sources_of(form, fed), shapes_of(form, self.brief)
        closeness = np.full(len(sources), self._closeness)
        kept: dict[int, int] = {}
        for index, (phrase, bars) in enumerate(fed.items()):
            own = {bar: int(sources[bar]) for bar in phrase.span if sources[bar] != NONE}
            is_opening, last = index == 0, phrase.span[-1]
            if is_opening:
                kept |= dict(zip(phrase.span, bars[: 1 + is_hook(content)], strict=False))
            if self.brief.freedom <= USUAL_FREEDOM and (is_opening or not shapes[last, :3].any()):
                kept |= {bar: source for bar, source in own.items() if bar < last or is_hook(content)}
            kept |= {bar: source for bar, source in own.items() if not content.sung[source] and bar != outline.last}
            closeness[last] = min(closeness[last], CADENCE_CLOSENESS)
        silent = ~outline.sung
        outline, room = make_room(
            content, outline, kept, {phrase.first_bar: bars.start for phrase, bars in fed.items()}
        )
        # A bar that would have been a repeat, but for a pickup or the ending, follows the same bar of the content.
        for echo in form.echoes:
            if outline.repeats[echo.bar] == echo.bar and echo.source in kept and echo.bar in room.pickups:
                sources[echo.bar] = kept[echo.source]
        sources[(sources >= 0) & ~content.sung[sources]] = NONE
        return self._plan(outline, room, silent, sources, closeness)

    @property
    def _closeness(self) -> float:
        return min(1 - 1.1 * (self.brief.freedom - USUAL_FREEDOM), 1)

    def _plan(
        self, outline: Outline, kept: Kept, silent: Flags, sources: Ints, closeness: Floats
    ) -> tuple[Plan, dict[int, BarChords]]:
        """`silent` are the bars where the form has no tune of its own."""
        content, repeats = self.content, outline.repeats
        own = {bar: kept.bars[first] for bar, first in enumerate(repeats.tolist()) if first in kept.bars}
        bare = {bar: source - 1 for bar, source in kept.pickups.items() if silent[bar]}
        bars = self._blank_bars(sources, own | bare)
        chart = self._chart(outline, own, bare, silent)
        bars["chords"] = 0
        for bar, chords in chart.items():
            chart[bar] = fitted(chords, int(bars["steps"][bar]))
            bars["chords"][bar] = chord_codes(chart[bar], self.shift % 12)
        limits = self._limits(outline, kept, bars, bare)
        bars = np.array([each.settled_notes(bar) for each, bar in zip(limits, bars, strict=True)])
        keeps = np.isin(np.arange(len(bars)), list(chart))
        closeness[list(kept.bars)] = 1
        # Rests repeat nothing, so that each gets chords of its own.
        outline = outline.parted(np.where(outline.sung, -1, np.arange(len(bars))))
        shapes = shapes_of(outline.form, self.brief)
        outline = outline.parted(np.unique(shapes[:, :3], axis=0, return_inverse=True)[1])
        return Plan(outline, content.bars, bars, limits, keeps, sources[repeats], closeness[repeats], shapes), chart

    def _blank_bars(self, sources: Ints, own: dict[int, int]) -> Bars:
        """In the content's usual metre, but for bars that are the content's own or follow one."""
        content = self.content.bars
        kinds = tokens.first_equals(content["steps"], content["compound"])
        like = np.where(sources >= 0, sources, np.bincount(kinds[self.content.sung]).argmax())
        like[list(own)] = list(own.values())
        bars = content[like]
        bars["minor"] = self.key.minor
        return np.asarray(bars)

    def _chart(
        self, outline: Outline, own: dict[int, int], bare: dict[int, int], silent: Flags
    ) -> dict[int, BarChords]:
        chords = self.brief.chords
        if chords in (ChordSource.FOLLOW, ChordSource.NEW):
            # A lone rest is part of its phrase, so the network carries the chords on through it.
            lone = silent & np.append(False, ~silent[:-1]) & np.append(~silent[1:], False)
            follows = instrumental_bars(self.content, silent & ~lone) | own if chords == ChordSource.FOLLOW else {}
            chart = content_chords(self.content, follows | ({0: bare[0]} if 0 in bare else {}), self.shift)
            # Knowing that the last bar is on the tonic, the network makes a cadence of the bar before.
            last = outline.repeats[outline.last]
            ends = [] if self.reference or last in own else np.flatnonzero(outline.repeats == last).tolist()
            return chart | dict.fromkeys(ends, (self._tonic_chord(),))
        assert isinstance(chords, ChordSource | tuple)
        chart = given_chart(chords, self.content, self.reference, outline.form, self.shift)
        if self.lead_in and 0 in bare:  # the chords come in at bar 1, after a bare pickup
            chart[0] = (None,)
        return chart

    def _tonic_chord(self) -> Chord:
        """In the content's own colour."""
        plain = triad(self.key, 0)
        own = Counter(span.chord for span in self.content.sheet.harmony.chords if plain.tones <= span.chord.tones)
        return next(
            (c for c, _ in own.most_common() if c.root == c.bass == plain.root and 10 not in c.intervals), plain
        )

    def _limits(self, outline: Outline, kept: Kept, bars: Bars, bare: dict[int, int]) -> list[Limits]:
        """The range, rests, an upbeat where the form has one, the composer's own notes, and the ending."""
        content, entries = self.content.bars, outline.entries
        limits = [limits_within(self.brief.pitch_range, self.shift) for _ in bars]
        for bar, each in enumerate(limits):
            # A phrase of a typed form may hold its last note through its last bar.
            each.sung = bool(
                self.reference
                or bar == outline.repeats[outline.last]
                or outline.bars_left[bar]
                or outline.form_places[bar] < 3
            )
            if bar in kept.bars:
                own, chords = content[kept.bars[bar]], bars["chords"][bar]
                bends = self.brief.chords not in tuple(ChordSource) or self.brief.chords == ChordSource.REFERENCE
                each.keep(own, STEP >= 0, pitches=not (bends and chords.any() and (chords != own["chords"]).any()))
            elif bar in kept.pickups and (pickup := pickup_into(self.content, kept.pickups[bar])) is not None:
                each.keep(pickup, (tokens.first_step(pickup) * (bar not in bare)) <= STEP, pitches=True)
            elif not outline.sung[bar]:
                each.barred[:], each.sung = True, False
            elif entries[bar] >= 0.5:
                each.barred = min(entries[bar] * bars["steps"][bar] - BEAT // 2, bars["split"][bar]) > STEP
        last = int(outline.repeats[outline.last])
        if last not in kept.bars and last not in kept.pickups:
            ending, chord = limits[last], int(bars["chords"][outline.last, -1])
            tonic = int(tokens.tonic(bars[last]))
            ending.close_on(
                [tonic] if not chord or chord >> tonic & 1 else [tone for tone in range(12) if chord >> tone & 1]
            )
            beats = int(min(max(outline.last_onset, 0.5), 0.75) * bars["steps"][last]) // BEAT
            latest = max(beats * BEAT, int(ending.barred.argmin()))
            ending.barred |= latest < STEP
        return [limits[first] for first in outline.repeats.tolist()]
