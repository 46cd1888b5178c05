"""Known tunes set as hymns, quartets and piano pieces, in which the tune is on top and never rests.

Pop songs alone teach the opposite: that a plain top line is a descant, and that a piece opens with an introduction.
Pitches here are steps of the tune's scale until the last moment. A tune's notes carry the id `TUNE`.
"""

from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np
from numpy.random import Generator

from melograft.engine.melody.features.lines import changes, top_line
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints, Notes, folded
from melograft.engine.music.song import Part, Song
from melograft.engine.training.data.rearranging import TUNE

_TRIAD = np.array([0, 2, 4])
_ALTO_TENOR_BASS = (3, 6.5, 11)  # steps under the tune
_ENSEMBLES = [(program,) * 4 for program in (0, 0, 0, 6, 16, 19, 20, 48, 52, 52, 53, 61, 74)]
_ENSEMBLES += [(40, 40, 41, 42), (56, 56, 60, 57), (73, 68, 71, 70), (64, 65, 66, 67)]
_LAYOUTS = {(1, 1, 1, 1): 0.65, (2, 2): 0.15, (1, 3): 0.05, (3, 1): 0.05, (4,): 0.1}  # voices on each staff
_DOUBLINGS = ((), (), (), (), (7,), (2,), (5,), (2, 5), (3, 5), (2, 4, 7))  # steps under the right hand's tune
# The left hand's figures: 0 is the bass, and 1 to 3 a triad above it.
_FIGURES = ("0 123", "0 123 123", "0 123 123 123", "1 3 2 3", "123", "0123", "0 1 2 3", "0 1 2 3 2 1", "0", "01", "1 2")


def in_classical_setting(song: Song, rng: Generator) -> Song:
    """The first part's tune for voices or for piano, saved on as many staves as a copyist might choose."""
    if rng.random() < 0.35:
        return on_staves(for_two_hands(song, rng), *((1, 1), (2,))[rng.integers(2)])
    choir = in_four_parts(song, rng)
    return on_staves(choir, *list(_LAYOUTS)[rng.choice(len(_LAYOUTS), p=list(_LAYOUTS.values()))])


def on_staves(song: Song, *voices: int) -> Song:
    """The parts in order, that many to a staff."""
    staves = (song.parts[first:last] for first, last in pairwise(np.cumsum([0, *voices])))
    return replace(song, parts=tuple(replace(x[0], notes=Notes.joined(part.notes for part in x)) for x in staves))


def in_four_parts(song: Song, rng: Generator) -> Song:
    """Soprano, alto, tenor and bass. The lower voices often have more notes than the tune."""
    quarter = song.ticks_per_quarter
    tune, scale = _in_steps(song, int(rng.choice([40, 60, 100, 200])), rng)
    if rng.random() < 0.7:
        tune = _in_even_beats(tune, quarter * int(rng.choice([1, 1, 1, 2])), rng)
    root, above, busy = tune.pitch - rng.choice(_TRIAD, len(tune)), tune.pitch, rng.uniform(0, 0.7)
    voices, steps = [_embellished(tune, busy * rng.random() / 2, quarter, rng)], np.arange(len(scale))
    for under in _ALTO_TENOR_BASS:
        # Each voice takes the chord tone nearest its home, which follows the tune a little, and keeps under the last.
        home = (tune.pitch + 1.5 * tune.pitch.mean()) / 2.5 - under + rng.normal(0, 0.5 + under / 8, len(tune))
        barred = ~np.isin((steps - root[:, None]) % 7, _TRIAD) | (steps > above[:, None] - (rng.random() < 0.8))
        above = (np.abs(steps - home[:, None]) + 100 * barred).argmin(1)
        voice = _tied(tune.replaced(pitch=above, id=0), rng.choice([0, 0.3, 0.9]), quarter, rng)
        voices.append(_embellished(voice, busy, quarter, rng))
    velocity, programs = rng.integers(60, 110), _ENSEMBLES[rng.integers(len(_ENSEMBLES))]
    lines = [_sounded(voice, scale).replaced(velocity=velocity) for voice in voices]
    return Song(song.title, tuple(map(Part, [""] * 4, lines, programs, strict=True)), song.timeline)


def for_two_hands(song: Song, rng: Generator) -> Song:
    """A piano piece whose register, dynamics and figures change every few bars."""
    quarter = song.ticks_per_quarter
    tune, scale = _in_steps(song, 200, rng)
    starts = song.bar_lines[:: rng.choice([2, 4, 8, 8])]
    sections = starmap(tune.starting_in, pairwise([*starts, song.end]))
    right, left = [], []
    for section in filter(len, sections):
        velocity = rng.integers(50, 100)
        lowest = int(tune.pitch.mean() - rng.uniform(10, 15))
        left.append(_left_hand(section, lowest, quarter, rng).replaced(velocity=velocity))
        line = _embellished(section, rng.choice([0, 0, 0.3, 0.9]), quarter, rng)
        line = line.replaced(pitch=line.pitch + rng.choice([0, 0, 7]), velocity=velocity + rng.choice([0, 0, 12]))
        doubled = line[line.duration >= quarter * rng.choice([0, 0.4, 0.9])]
        under = _DOUBLINGS[rng.integers(len(_DOUBLINGS))]
        right += [line, *(doubled.transposed(-steps).replaced(id=0) for steps in under)]
    hands = (Part("", _sounded(Notes.joined(hand), scale)) for hand in (right, left))
    return Song(song.title, tuple(hands), song.timeline)


def _in_steps(song: Song, most_notes: int, rng: Generator) -> tuple[Notes, Ints]:
    """The opening of the first part's line, moved to bar 1 and a soprano's range; and the pitch of each step."""
    tune = top_line(song.parts[0].notes, song.ticks_per_quarter)[:most_notes]
    tune = tune.shifted(-int(song.bar_lines[song.bar_at(tune.onset[0])]))
    pitch = folded(tune.pitch + round(rng.uniform(66, 75) - tune.pitch.mean()), 55, 96)
    scales = (np.flatnonzero(np.isin(np.arange(128) % 12, Key(tonic).scale)) for tonic in range(12))
    scale = max(scales, key=lambda pitches: np.isin(pitch, pitches).sum())
    return tune.replaced(pitch=np.searchsorted(scale, pitch), id=TUNE), scale


def _sounded(steps: Notes, scale: Ints) -> Notes:
    return steps.replaced(pitch=scale.take(steps.pitch, mode="clip"))


def _in_even_beats(tune: Notes, beat: int, rng: Generator) -> Notes:
    """A hymn's rhythm: a note to a beat, and a longer one where the tune had its longest."""
    tune = tune[changes(tune.pitch) | (rng.random(len(tune)) < 0.6)]
    room = np.diff(tune.onset, append=tune.end[-1] * 2)
    closes = room > np.quantile(room, 0.85)
    beats = np.where(closes, rng.integers(1, 5), 1 + (rng.random(len(tune)) < rng.choice([0, 0.1, 0.4])))
    ends = (beats + closes * (rng.random() < 0.3)).cumsum() + rng.choice([0, 3])
    return tune.replaced(onset=np.append(ends[0] - beats[0], ends[:-1]) * beat, duration=beats * beat)


def _tied(voice: Notes, chance: float, quarter: int, rng: Generator) -> Notes:
    """Some repeated notes held, and some notes late, as in a suspension."""
    follows = np.append(False, voice.onset[1:] - voice.end[:-1] < quarter // 4)
    struck = changes(voice.pitch) | ~follows | (rng.random(len(voice)) > chance)
    late = (follows & (rng.random(len(voice)) < chance / 8))[struck] * voice.duration[struck] // 2
    onset, end = voice.onset[struck] + late, np.maximum.reduceat(voice.end, np.flatnonzero(struck))
    return voice[struck].replaced(onset=onset, duration=end + np.append(late[1:], 0) - onset)


def _embellished(line: Notes, chance: float, quarter: int, rng: Generator) -> Notes:
    """Some notes give up their second half to a passing note, or less often to a neighbour."""
    leap = np.diff(line.pitch, append=line.pitch[-1])
    split = (rng.random(len(line)) < chance / np.where(np.abs(leap) == 2, 1, 2)) & (line.duration > quarter // 3)
    kept = np.where(split, line.duration // 2, line.duration)
    step = np.where(np.abs(leap) > 1, leap - np.sign(leap), rng.choice([-1, 1], len(line)))
    added = np.column_stack([line.onset + kept, line.duration - kept, line.pitch + step, line.velocity, line.id])
    return Notes.joined([line.replaced(duration=kept), Notes(added[split])])


def _left_hand(tune: Notes, lowest: int, quarter: int, rng: Generator) -> Notes:
    figure = _FIGURES[rng.integers(len(_FIGURES))].split()
    pace, touch = int(quarter * rng.choice([0.25, 0.5, 0.5, 1, 1, 2])), rng.choice([0.5, 1, 1])
    round_ticks = pace * len(figure) * (1 if len(figure) > 2 else int(rng.choice([1, 2, 4])))
    rows = []
    for start in range(tune.onset[0] // round_ticks * round_ticks, tune.end[-1], round_ticks):
        over = tune.pitch[min(int(np.searchsorted(tune.onset, start)), len(tune) - 1)]
        bass = lowest - 3 + (over - rng.choice(_TRIAD) - lowest + 3) % 7
        chord = np.append(bass, np.sort(lowest + 3 + (bass + _TRIAD - lowest - 3) % 7))
        for index in range(round_ticks // pace):
            keys = figure[index % len(figure)]
            rows += [(start + index * pace, int(pace * touch), chord[int(key)], 80, 0) for key in keys]
    return Notes(rows).starting_in(int(tune.onset[0]), int(tune.end[-1]))
