"""A band plays under a lead sheet: section by section, on its chords, and to an ending."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from melograft.engine.analysis.timing.feel import STRAIGHT
from melograft.engine.arranging.band import CRASH, CRASHES, KICK, Band, is_bass
from melograft.engine.arranging.chord_moves import ChordMoves, to_nearest
from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.arranging.line_up import SILENT, Turn, turns_for
from melograft.engine.music.controls import Controls
from melograft.engine.music.form import Role
from melograft.engine.music.harmony import ChordSpan, Harmony
from melograft.engine.music.joining.expression import joined_controls
from melograft.engine.music.joining.passages import Passage, laid, passages_of, swung
from melograft.engine.music.notes import Ints, Note, Notes
from melograft.engine.music.rekey import nearest_interval
from melograft.engine.music.song import Part

_TRIPLET, _TOUCH, _THINNED, _CRASHES_AFTER = 2 / 3, 0.25, -0.3, 4
_HOOK_NAME, _VIBRAPHONE, _HOOK_VELOCITY = "Hook", 11, 84


def backing(band: Band, lead: LeadSheet, own: bool = False) -> list[Part]:
    """`own` is for the band of the song that the lead sheet's bars were taken from."""
    if not band.sections:
        return []
    turns = turns_for(band, lead, own)
    playing = _Playing(band, lead, turns, own)
    parts = [playing.part(index) for index in range(len(band.parts))]
    if band.pitched:
        parts.append(_hook(lead, turns, playing.last_chord))
    return [part for part in parts if len(part.notes)]


def without_overlaps(notes: Notes) -> Notes:
    """A pitch is let go before it is struck again, so that no join can leave it hanging."""
    table = notes.table[np.lexsort((notes.duration, notes.onset, notes.pitch))]
    room = np.where(np.diff(table[:, 2]) == 0, np.diff(table[:, 0]), table[:-1, 1])
    table[:-1, 1] = np.minimum(table[:-1, 1], room)
    return Notes(table[table[:, 1] > 0])


class _Playing:
    """What all the parts share. The band's ticks are scaled so that its beat is the take's."""

    def __init__(self, band: Band, lead: LeadSheet, turns: list[Turn], own: bool) -> None:
        self.band, self.lead, self.turns = band, lead, turns
        song, lines = band.sheet.song, lead.grid.lines
        metre = lead.timeline.main_metre(int(lines[-1]))
        self.quarter = lead.timeline.ticks_per_quarter
        self.beat = metre.beat_ticks(self.quarter)
        self.scale = 1 if own else self.beat / song.metre.beat_ticks(song.ticks_per_quarter)
        swings = _TRIPLET if song.metre.compound else band.swing, _TRIPLET if metre.compound else lead.feel.swing
        self.swings = (STRAIGHT, STRAIGHT) if own else swings
        self.last_chord = _last_chord(lead)

        source_lines = self._scaled(band.grid.lines)
        bars, drum_bars = np.hstack([(turn.bars, turn.drum_bars) for turn in turns])
        self.passages, self.drum_passages = (passages_of(x, source_lines, lines, self.beat) for x in (bars, drum_bars))
        middles = (lines[:-1] + lines[1:]) // 2, (band.grid.lines[bars] + band.grid.lines[bars + 1]) // 2
        ours, theirs = (
            np.array([harmony.key_at(tick).major_tonic for tick in ticks.tolist()])
            for harmony, ticks in zip((lead.harmony, band.sheet.harmony), middles, strict=True)
        )
        self.shifts = np.array([nearest_interval(interval) for interval in (ours - theirs).tolist()])
        chords = _laid_chords(band.sheet.harmony, self.passages, self.scale, lines)
        old = tuple(
            span._replace(chord=span.chord.transposed(int(self.shifts[self._bar(span.start)]))) for span in chords
        )
        self.moves = ChordMoves(old, lead.harmony, lead.tune, self.quarter)

        lengths = [len(turn.span) for turn in turns]
        self.lifts = np.repeat([turn.lift for turn in turns], lengths)
        self.own_tune = np.repeat([turn.own_tune for turn in turns], lengths)
        self.players = np.repeat([turn.players for turn in turns], lengths, 0)
        # A section that the band has no bars light enough for goes without its highest parts.
        upper = [index for index, part in enumerate(band.parts) if not (part.drums or is_bass(part))]
        upper.sort(key=lambda index: -band.parts[index].notes.pitch.mean())
        self.extras = upper[: len(upper) // 2]

    def part(self, index: int) -> Part:
        part, lines = self.band.parts[index], self.lead.grid.lines
        passages = self.drum_passages if part.drums else self.passages
        table, controls = part.notes.table.copy(), part.controls.table.copy()
        table[:, 0], controls[:, 0] = self._scaled(table[:, 0]), self._scaled(controls[:, 0])
        table[:, 1] = 1 if part.drums else np.maximum(self._scaled(part.notes.end) - table[:, 0], 1)
        table, rows = laid(table, passages, self.lead.timeline.early_ticks, self.quarter // 2)
        if self.swings[0] != self.swings[1]:
            onset, end = (swung(x, lines, self.beat, *self.swings) for x in (table[:, 0], table[:, 0] + table[:, 1]))
            table[:, 0], table[:, 1] = onset, np.maximum(end - onset, 1)
        bar = self._bar(table[:, 0])
        table[:, 3] = np.clip(np.rint(table[:, 3] * (1 + _TOUCH * self.lifts[bar].clip(-0.6, 0.4))), 1, 127)
        resting = self.band.doubles[index][rows] & ~self.own_tune[bar] | (self.lifts[bar] < _THINNED) & (
            index in self.extras
        )
        resting |= ~self.players[bar, index]
        if part.drums:
            table[:, 1] = np.minimum(
                self._scaled(part.notes.duration[rows]).clip(1, self.quarter), lines[-1] - table[:, 0]
            )
            notes = self._with_crashes(Notes(table), part)
        else:
            table[:, 2] = (table[:, 2] + self.shifts[bar]).clip(0, 127)
            notes = self.moves.moved(Notes(table[~resting]), part)
        played = [
            p._replace(end=min(p.end, self.last_chord + 1 - p.offset))
            for p in passages
            if p.start + p.offset <= self.last_chord
        ]
        controls_played = joined_controls(replace(part, controls=Controls(controls)), played)
        return replace(part, notes=without_overlaps(self._ended(notes, part)), controls=controls_played)

    def _with_crashes(self, notes: Notes, part: Part) -> Notes:
        """The kit marks the start of a section, where it does not already."""
        if not _is_kit(part):
            return notes
        crashes, early = [], self.quarter // 2
        for before, turn in zip(self.turns, self.turns[1:], strict=False):
            tick = int(self.lead.grid.lines[turn.span.start])
            near = notes.starting_in(tick - early - 1, tick + early)
            if len(before.span) >= _CRASHES_AFTER and len(near) and not np.isin(near.pitch, CRASHES).any():
                crashes.append(Note(tick, early, CRASH, max(int(0.8 * near.velocity.max()), 1)))
        return Notes([*crashes, *notes.table]) if crashes else notes

    def _ended(self, notes: Notes, part: Part) -> Notes:
        """Whoever is still playing strikes the last chord together, and holds it."""
        tick, end, early = self.last_chord, int(self.lead.grid.lines[-1]), self.lead.timeline.early_ticks
        if tick >= end:
            return notes
        before = notes.starting_in(0, tick - early)
        before = before.replaced(duration=np.minimum(before.duration, tick - before.onset))
        near = notes[(notes.end > tick + early) | (notes.onset > tick - early)]
        chord = self.lead.harmony.chord_at(tick)
        if not len(near):
            return before
        if part.drums:
            strokes = [
                Note(tick, min(self.quarter, end - tick), key, int(near.velocity.max())) for key in (KICK, CRASH)
            ]
            return Notes([*before.table, *(strokes if _is_kit(part) else ())])
        first = near.starting_in(0, max(int(near.onset[0]), tick) + self.quarter // 4)
        tones = frozenset([chord.bass] if is_bass(part) else chord.tones) if chord else None
        pitches = [pitch + (to_nearest(pitch, tones) if tones else 0) for pitch in first.pitch.tolist()]
        return Notes.joined([before, first.replaced(onset=tick, duration=end - tick, pitch=np.clip(pitches, 0, 127))])

    def _scaled(self, ticks: Ints) -> Ints:
        return ticks if self.scale == 1 else np.rint(ticks * self.scale).astype(np.int64)

    def _bar(self, ticks: Ints | int) -> Ints:
        return np.asarray(np.searchsorted(self.lead.grid.lines[1:-1], ticks + self.lead.timeline.early_ticks, "right"))


def _is_kit(part: Part) -> bool:
    return bool(np.isin(part.notes.pitch, (KICK - 1, KICK)).any())


def _last_chord(lead: LeadSheet) -> int:
    """Where the band stops. A single section that does not close is left to loop."""
    if lead.last_chord is not None:
        return lead.last_chord
    start, end = map(int, lead.grid.lines[-2:])
    if len(lead.form.phrases) - (not lead.form.phrases[0].sung) < 2 or not lead.harmony.chords:
        return end
    middle = start + round(lead.grid.split[-1] * lead.grid.step_ticks[-1])
    return max(start if lead.tune.onset[-1] < middle else middle, lead.harmony.chords[-1].start)


def _laid_chords(harmony: Harmony, passages: list[Passage], scale: float, lines: Ints) -> list[ChordSpan]:
    """Cut at the bar lines too, since each bar may be transposed in its own way."""
    ticks = np.rint(np.array([span[:2] for span in harmony.chords]).reshape(-1, 2) * scale).astype(np.int64)
    table, rows = laid(np.column_stack([ticks[:, 0], ticks[:, 1] - ticks[:, 0]]), passages, 0, 0)
    spans = []
    for (start, length), row in zip(table.tolist(), rows.tolist(), strict=True):
        cuts = [start, *lines[(start < lines) & (lines < start + length)].tolist(), start + length]
        spans += [ChordSpan(*ends, harmony.chords[row].chord) for ends in pairwise(cuts)]
    return spans


def _hook(lead: LeadSheet, turns: list[Turn], last_chord: int) -> Part:
    """Where nobody sings and the band has no riff, an instrument plays the chorus's tune, or else the first one."""
    lines, quarter = lead.grid.lines, lead.timeline.ticks_per_quarter
    part = Part(_HOOK_NAME, lead.tune, _VIBRAPHONE)
    if not any(turn.wants_hook for turn in turns):
        return replace(part, notes=Notes())
    sung = [phrase for phrase in lead.form.phrases if phrase.sung] or lead.form.phrases
    hook = next((phrase for phrase in sung if phrase.role == Role.CHORUS), sung[0])
    bars = np.hstack([np.resize(hook.span if turn.wants_hook else SILENT, len(turn.span)) for turn in turns])
    bars[np.searchsorted(lines[1:-1], lead.tune.onset, "right")] = SILENT
    passages = passages_of(bars, lines, lines, quarter)
    notes = Notes(laid(lead.tune.table, passages, lead.timeline.early_ticks, quarter // 2)[0]).starting_in(
        0, last_chord + 1
    )
    moves = ChordMoves(tuple(_laid_chords(lead.harmony, passages, 1, lines)), lead.harmony, Notes(), quarter)
    return replace(part, notes=without_overlaps(moves.moved(notes, part)).replaced(velocity=_HOOK_VELOCITY))
