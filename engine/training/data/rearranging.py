"""New arrangements of songs whose tune is known: it moves between parts, hides in one, or is taken away.

A tune's notes carry the id `TUNE`, so they can be told wherever they end up. No feature reads an id.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from melograft.engine.melody.features.cells import pitched_parts
from melograft.engine.melody.features.lines import changes, doubling_share, notes_per_strike, strike_starts, top_line
from melograft.engine.music.controls import Controls
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.song import Part, Song

TUNE = -1
_LEAD_PROGRAMS = (0, 4, 11, 21, 22, 24, 25, 26, 29, 40, 52, 53, 54, 56, 57, 64, 65, 66, 68, 71, 72, 73, 75, 80, 81)
_BASS_PROGRAMS = range(32, 40)


def marked(song: Song, tune_part: int) -> Song:
    """The song with its tune marked and put first, and without its drums."""
    tune = song.parts[tune_part]
    others = (song.parts[index] for index in pitched_parts(song) if index != tune_part)
    return replace(song, parts=(replace(tune, notes=tune.notes.replaced(id=TUNE)), *others))


def handed_around(song: Song, rng: Generator) -> Song:
    """Stretches of the tune go to a new part, or to an old one that falls silent or plays in the tune's place."""
    parts = list(song.parts)
    tune = parts[0].notes
    cuts = _cuts(song, rng)
    players = int(rng.integers(2, min(len(cuts) + 1, 4) + 1))
    turns = (np.arange(len(cuts) + 1) + rng.integers(players)) % players
    others = list(rng.permutation(range(1, len(parts))))
    player_of_note = turns[np.searchsorted(cuts, tune.onset, "right")]
    left = [tune[player_of_note == 0]]
    for player in range(1, players):
        stretch = tune[player_of_note == player]
        if rng.random() < 0.25:
            stretch = stretch.transposed(rng.choice([-12, 12]))
        if rng.random() < 0.25:
            stretch = stretch.replaced(velocity=(stretch.velocity * rng.uniform(0.7, 1.2)).clip(1, 127))
        if others and rng.random() < 0.55:
            host = parts[index := others.pop()]
            displaced = turns[np.searchsorted(cuts, host.notes.onset, "right")] == player
            parts[index] = replace(host, notes=Notes.joined([host.notes[~displaced], stretch]))
            if player == 1 and rng.random() < 0.5:
                left.append(host.notes[displaced])
        else:
            programs = np.array([parts[0].program, rng.choice(_LEAD_PROGRAMS), rng.integers(112)])
            program = rng.choice(programs, p=[0.15, 0.65, 0.2])
            controls = [Controls(), parts[0].controls, parts[rng.integers(len(parts))].controls][rng.integers(3)]
            parts.append(Part("", stretch, int(program), controls=controls))
    parts[0] = replace(parts[0], notes=Notes.joined(left))
    return replace(song, parts=tuple(parts))


def merged(song: Song, hosts: list[int]) -> Song:
    """The tune and these parts as one, with the sound of the first of them."""
    notes = Notes.joined(song.parts[index].notes for index in (0, *hosts))
    rest = (part for index, part in enumerate(song.parts) if index and index not in hosts)
    return replace(song, parts=(replace(song.parts[hosts[0]], notes=notes), *rest))


def taken_over(song: Song, host: int) -> Song:
    """That part plays the tune's notes in place of its own."""
    parts = list(song.parts)
    parts[host] = replace(parts[host], notes=Notes())
    return merged(replace(song, parts=tuple(parts)), [host])


def harmonised(song: Song, rng: Generator) -> Song:
    """The tune on top of octaves, power chords, or block chords of what the band is playing."""
    tune = top_line(song.parts[0].notes, song.ticks_per_quarter)
    if rng.random() < 0.25:
        below = np.array([12, 5][: rng.integers(1, 3)])
        played = np.ones((len(tune), len(below)), bool)
    else:
        below = np.arange(3, 15)
        played = np.take_along_axis(_sounding(song.pitched_notes, tune.onset), (tune.pitch[:, None] - below) % 12, 1)
        played &= played.cumsum(1) <= rng.integers(1, 5)
        played[tune.duration < np.quantile(tune.duration, max(rng.uniform(-0.5, 0.6), 0))] = False  # passing notes
    voices = Notes.joined(tune[under].transposed(-step) for step, under in zip(below, played.T, strict=True))
    voices = voices.replaced(id=0, velocity=(voices.velocity * min(rng.uniform(0.8, 1.2), 1)).clip(1))
    return replace(song, parts=(replace(song.parts[0], notes=Notes.joined([tune, voices])), *song.parts[1:]))


def backing_parts(song: Song) -> list[int]:
    """The parts that no one would call a tune: basses, and chords that do not move with the tune."""
    quarter, tune = song.ticks_per_quarter, song.parts[0].notes

    def is_backing(part: Part) -> bool:
        if part.program in _BASS_PROGRAMS:
            return bool(part.notes.pitch.mean() < 50)
        return _plays_chords(part.notes, quarter) and doubling_share(part.notes, tune, quarter) < 0.3

    return [index for index, part in enumerate(song.parts) if index and is_backing(part)]


def only(song: Song, parts: list[int]) -> Song:
    return replace(song, parts=tuple(song.parts[index] for index in parts))


def clipped(song: Song, bars: int, rng: Generator) -> Song:
    """That many bars' worth of notes around some note of the first part, left at their own times."""
    notes = next(part.notes for part in song.parts if len(part.notes))
    length = bars * 4 * song.ticks_per_quarter
    start = int(song.bar_lines[song.bar_at(rng.choice(notes.onset) - rng.integers(length // 2))])
    parts = (replace(part, notes=part.notes.starting_in(start, start + length + 1)) for part in song.parts)
    return replace(song, parts=tuple(parts))


def covered(song: Song, rng: Generator) -> Song:
    """The same parts, as someone else might have played and saved them."""
    return resaved(_reinterpreted(song, rng), rng)


def _reinterpreted(song: Song, rng: Generator) -> Song:
    """As another arranger might have set it: at another tempo, and with parts a little louder, shorter or higher."""

    def played(part: Part) -> Part:
        louder, longer = rng.normal(1, 0.06, 2)
        duration, velocity = np.rint(part.notes.duration * longer), np.rint(part.notes.velocity * louder)
        notes, program = part.notes.replaced(duration=duration.clip(1), velocity=velocity.clip(1, 127)), part.program
        if program not in _BASS_PROGRAMS and rng.random() < 0.1:
            notes = notes.transposed(rng.choice([-12, 12]))
        if program in _LEAD_PROGRAMS and rng.random() < 0.15:
            program = int(rng.choice(_LEAD_PROGRAMS))
        return replace(part, notes=notes, program=program)

    pace = rng.lognormal(0, 0.08)
    tempos = tuple(change._replace(bpm=change.bpm * pace) for change in song.timeline.tempos)
    return replace(song, parts=tuple(map(played, song.parts)), timeline=replace(song.timeline, tempos=tempos))


def resaved(song: Song, rng: Generator) -> Song:
    """The song as another program might have saved it: in another key, or without its sounds, mix or dynamics."""
    parts = list(song.parts)
    bare, unmixed, flat, moved = rng.random(4) < (0.12, 0.25, 0.1, 0.3)
    if bare:
        parts = [replace(part, program=0) for part in parts]
    if bare or unmixed:
        parts = [replace(part, controls=Controls()) for part in parts]
    if flat or bare and rng.random() < 0.5:
        parts = [replace(part, notes=part.notes.replaced(velocity=90)) for part in parts]
    song = replace(song, parts=tuple(parts))
    return song.transposed(int(rng.integers(-4, 5))) if moved else song


def _sounding(notes: Notes, ticks: Ints) -> Flags:
    """(ticks, 12): the pitch classes that are held at each of these ticks, which are in order."""
    held = np.zeros((len(ticks) + 1, 12), np.int64)
    np.add.at(held, (np.searchsorted(ticks, notes.onset), notes.pitch % 12), 1)
    np.add.at(held, (np.searchsorted(ticks, notes.end), notes.pitch % 12), -1)
    return held.cumsum(0)[:-1] > 0


def _plays_chords(notes: Notes, quarter: int) -> bool:
    """Hooks and riffs are played in octaves, thirds and power chords, so these count only if they mostly stay put."""
    strike = strike_starts(notes.onset, notes.duration, quarter).cumsum() - 1
    triads = np.bincount(np.unique(strike * 12 + notes.pitch % 12) // 12) >= 3
    moves = changes(top_line(notes, quarter).pitch)
    return bool(triads.mean() > 0.25 or notes_per_strike(notes, quarter) > 1.8 and moves.mean() < 0.45)


def _cuts(song: Song, rng: Generator) -> Ints:
    """Where the tune changes hands: at a few bar lines, every so many bars, or after rests."""
    tune = song.parts[0].notes
    match rng.integers(4):
        case 0 | 1:
            sections = int(rng.integers(2, 6))
            places = (np.arange(1, sections) + rng.uniform(-0.4, 0.4, sections - 1)) / sections
            cuts = song.bar_lines[song.bar_at(np.quantile(tune.onset, places))]
        case 2:
            every = rng.choice([2, 4, 8, 8, 16, 16, 32])
            cuts = song.bar_lines[rng.integers(every) :: every]
        case _:
            entries = tune.onset[1:][tune.onset[1:] - tune.end[:-1] >= song.ticks_per_quarter]
            cuts = entries[rng.random(len(entries)) < rng.uniform(0.1, 0.6)]
    return cuts if len(cuts) else tune.onset[[len(tune) // 2]]
