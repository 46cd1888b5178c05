"""Syllables go where their notes go. One whose note is erased stays, so that a note drawn there takes it up."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.chart import stretches
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.words import Syllable, lyrics_of
from melograft.engine.words.fitting import fitted, ticks_at
from melograft.engine.words.lines import NO_NOTE, Words


def followed(before: Sheet, after: Sheet) -> Sheet:
    """`after`, with the words of `before` on its tune. In bars where new notes replace old ones they are laid anew."""
    if not before.song.lyrics or before.tune == after.tune:
        return after
    words, tune = Words(before), after.tune
    ids = owners(words, before.tune)
    onsets, earlier = (dict(zip(each.id.tolist(), each.onset.tolist(), strict=True)) for each in (tune, before.tune))
    pitches = dict(zip(tune.id.tolist(), tune.pitch.tolist(), strict=True))
    moved = (
        (each._replace(tick=onsets[note]) if onsets.get(note) not in (None, earlier.get(note)) else each, note)
        for each, note in zip(words.syllables, ids, strict=True)
    )
    in_order = sorted(moved, key=lambda pair: (pair[0].tick, -pitches.get(pair[1], -1)))
    after = with_syllables(after, [syllable for syllable, _ in in_order])
    new, gone = tune[~np.isin(tune.id, before.tune.id)], before.tune[~np.isin(before.tune.id, tune.id)]
    return _laid_anew(after, after.song.bar_of(Notes.joined([new, gone]))) if len(new) and len(gone) else after


def owners(words: Words, tune: Notes) -> list[int]:
    """The id of each syllable's note. Where a note was moved onto another, their syllables run from the top down."""
    ids = np.append(words.notes.id, NO_NOTE)[words.places]
    for index in np.flatnonzero((np.diff(words.ticks) == 0) & (ids[1:] == NO_NOTE)) + 1:
        tick = int(words.ticks[index])
        struck = tune.starting_in(tick, tick + 1).id[::-1]
        place = index - np.searchsorted(words.ticks, words.ticks[index])
        ids[index] = struck[place] if place < len(struck) else NO_NOTE
    return list(ids.tolist())


def with_syllables(sheet: Sheet, syllables: list[Syllable]) -> Sheet:
    in_order = sorted(syllables, key=lambda syllable: syllable.tick)
    return replace(sheet, song=replace(sheet.song, lyrics=lyrics_of(in_order)))


def _laid_anew(sheet: Sheet, bars: Ints) -> Sheet:
    song, words = sheet.song, Words(sheet)
    syllables, notes, early = list(words.syllables), words.notes, song.timeline.early_ticks
    own_bars = song.bar_at(words.ticks + early)
    for loose, run in stretches(np.isin(own_bars, bars)):
        if not loose:
            continue
        first = int(words.places[: run.start].max(initial=NO_NOTE)) + 1
        later = words.places[run.stop :]
        free = notes[first : int(later[later != NO_NOTE].min(initial=len(notes)))]
        free = free[np.isin(song.bar_of(free), bars)]
        places = fitted(song, free, syllables[run.start : run.stop], near_ticks=True)
        old = words.ticks[run.start : run.stop]
        ticks = np.where(places == NO_NOTE, old, np.append(free.onset, 0)[places])
        # A syllable with no note stays where it was, as long as that keeps the words in order.
        if (np.diff(ticks) <= 0).any():
            ticks = ticks_at(places, free.onset, int(old[0]), int(old[-1]))
        low = words.ticks[run.start - 1] if run.start else 0
        high = words.ticks[run.stop] if run.stop < len(syllables) else None
        for index, tick in zip(run, ticks.clip(low, high).tolist(), strict=True):
            syllables[index] = syllables[index]._replace(tick=tick)
    return with_syllables(sheet, syllables)
