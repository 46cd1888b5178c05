"""Where the bar lines belong, and moving them there. No note ever moves."""

from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from melograft.engine.analysis.harmony.frames import harmonic_notes
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.retiming import retimed
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

LEAST_CHANGES = 8


def with_downbeat_at(song: Song, tick: int) -> Song:
    """Bar lines that fall on `tick`, from the metre change before it to the next. What is left over is a short bar."""
    quarter, tick = song.ticks_per_quarter, max(tick, 0)
    changes = list(song.timeline.metres)
    # A short opening bar is what an earlier move left over, so it is not kept.
    bars = [metre.bar_ticks(quarter) for _, metre in changes[:2]]
    if len(changes) > 1 and changes[1].tick <= bars[0] and changes[1].tick < bars[1]:
        changes[:2] = [MetreChange(0, changes[1].metre)]
    index = sum(change.tick <= tick for change in changes) - 1
    start, metre = changes[index]
    if left_over := (tick - start) % metre.bar_ticks(quarter):
        short = _metre_lasting(left_over, metre, quarter)
        changes[index : index + 1] = [MetreChange(start, short), MetreChange(start + left_over, metre)]
    return replace(song, timeline=replace(song.timeline, metres=tuple(changes)))


def recounted(song: Song, factor: float) -> Song:
    """With that many beats for each that it has, so that it sounds the same. A lone odd bar takes up what is left."""
    quarter, old = song.ticks_per_quarter, song.timeline
    tempos = {round(tick * factor): bpm * factor for tick, bpm in old.tempos}
    lasting = [a for a, b in pairwise(old.metres) if b.tick - a.tick > a.metre.bar_ticks(quarter)] + [old.metres[-1]]
    starts = [MetreChange(round(tick * factor), metre) for tick, metre in lasting]
    metres, first = dict[int, Metre](), starts[0]
    if short := first.tick % first.metre.bar_ticks(quarter):
        metres[0] = _metre_lasting(short, first.metre, quarter)
    metres[short] = first.metre
    for (start, metre), (stop, following) in pairwise(starts):
        if short := (stop - start) % metre.bar_ticks(quarter):
            metres[stop - short] = _metre_lasting(short, metre, quarter)
        metres[stop] = following
    changes = tuple(starmap(MetreChange, metres.items())), tuple(starmap(TempoChange, tempos.items()))
    return retimed(song, Timeline(quarter, *changes))


def has_usable_bars(song: Song) -> bool:
    """Programs that only know the beat write a bar line on every one."""
    return song.metre.bar_ticks(song.ticks_per_quarter) > song.ticks_per_quarter


def in_metre(song: Song, metre: Metre) -> Song:
    return replace(song, timeline=replace(song.timeline, metres=(MetreChange(0, metre),)))


def with_bars_by_ear(song: Song, harmony: Harmony) -> Song:
    """Bars of three or four quarters, laid so that chord changes and long notes fall on their lines."""
    quarter, notes = song.ticks_per_quarter, harmonic_notes(song)
    ticks = notes.onset
    weights: Floats = np.minimum(notes.duration / quarter, 4.0) ** 2
    if not harmony.proposed and len(harmony.chords) > 2:
        ticks, weights = _chord_changes(song, harmony)
    beats = (ticks + quarter // 2) // quarter
    three, four = (np.bincount(beats % count, weights, count) for count in (3, 4))
    accents = three if 3 * three.max() > 1.1 * 4 * four.max() else four
    return with_downbeat_at(in_metre(song, Metre(len(accents), 4)), int(accents.argmax()) * quarter)


def misplaced_downbeat(song: Song, harmony: Harmony) -> int | None:
    """A tick for `with_downbeat_at`, if the chords plainly change on another beat than the file's first."""
    if harmony.proposed or len(harmony.chords) <= LEAST_CHANGES:
        return None
    quarter, metre = song.ticks_per_quarter, song.metre
    beat, whole = metre.beat_ticks(quarter), metre.bar_ticks(quarter)
    ticks, weights = _chord_changes(song, harmony)
    # A chord that is pushed by half a beat belongs to the beat after it.
    bars = song.bar_at(ticks + beat // 2)
    beats = (ticks + beat // 2 - song.bar_lines[bars]) // beat
    regular = np.diff(song.bar_lines)[bars] == whole
    accents = np.bincount(beats[regular], weights[regular], 1)
    best = int(accents.argmax())
    if regular.sum() < LEAST_CHANGES or accents[best] < 0.45 * accents.sum() or accents[0] > 0.2 * accents[best]:
        return None
    return int(song.bar_lines[bars[regular][0]]) + best * beat


def heard_bar_seconds(sheet: Sheet) -> Floats:
    """When each bar line falls as the song is heard, also where the sheet has kept misplaced ones."""
    tick = misplaced_downbeat(sheet.song, sheet.harmony)
    song = sheet.song if tick is None else with_downbeat_at(sheet.song, tick)
    return song.timeline.seconds_at(song.bar_lines)


def _chord_changes(song: Song, harmony: Harmony) -> tuple[Ints, Floats]:
    """Where chords start, and for how many quarters: the long ones mark the downbeats."""
    starts, ends = np.array([(start, end) for start, end, _ in harmony.chords]).T
    return starts, np.minimum((ends - starts) / song.ticks_per_quarter, 4.0)


def _metre_lasting(ticks: int, metre: Metre, quarter: int) -> Metre:
    """A metre of its own, which a MIDI file keeps, if the short bar is a whole number of some note value."""
    for denominator in (1, 2, 4, 8, 16, 32):
        count, rest = divmod(ticks * denominator, 4 * quarter)
        if denominator >= metre.denominator and not rest and count <= 64:
            return Metre(count, denominator)
    return metre
