"""Weigh what is heard, the names and the lyrics, and follow the tune from part to part."""

from dataclasses import dataclass, replace

import numpy as np

from melograft.engine.melody.cells import Cells, cut_into_cells
from melograft.engine.melody.evidence import lyric_agreement, lyric_odds, name_odds
from melograft.engine.melody.hearing import heard_odds
from melograft.engine.melody.inner_line import inner_line
from melograft.engine.melody.lines import changes, doubling_share, is_single_line, notes_per_strike
from melograft.engine.melody.odds import log_shares
from melograft.engine.music.notes import Flags, Floats, Notes
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part, Song

# Chosen on the validation songs; `python -m tests.benchmarks.melody_validation` measures their effect.
SWITCH_COST = 2.0  # in log odds, of the tune passing to another part
REST_ODDS = -1.0  # a bar of tune that is missed costs a composer more than a fill that is kept
HIDDEN_TUNE_CHANCE = 0.98  # that a second hearing must reach, since the top of any chords is something like a tune

_CERTAIN = 6.0  # log odds
_BASS_PITCH = 48
_UNDISPUTED = 0.97  # a part's chance
_PLAIN_ODDS, _SOLE_PLAYER, _DOUBLE = 2.5, 0.7, 0.75  # a bar's log odds; shares of the tune's notes


@dataclass(frozen=True)
class Choice:
    cells: Cells
    chances: Floats  # for each of `cells.parts`; what is left of 1 is the chance of no tune
    cell_odds: Floats
    declared: bool  # the song says which part is the tune: by the name Melody, or by being one bare line
    hidden: bool  # the tune was heard only once its part's accompaniment was set apart


def choose_part(song: Song) -> Choice:
    """The song must have a pitched note."""
    cells = cut_into_cells(song)
    parts = [song.parts[index] for index in cells.parts]
    heard, cell_odds = heard_odds(cells)
    part_agreement, cell_agreement = lyric_agreement(cells)
    sung, named = lyric_odds(part_agreement), np.array([name_odds(part.name) for part in parts])
    odds = heard + sung
    declared = _declared(song, parts, _chances(odds), sung)
    odds += named
    if declared is not None:
        odds[declared] = max(odds[declared], np.logaddexp.reduce(np.append(np.delete(odds, declared), 0)) + _CERTAIN)
    chances, hidden = _chances(odds), False
    if chances.sum() < 0.5:
        row = int(chances.argmax())
        chance = _second_hearing(song, cells.parts[row])
        if hidden := chance > HIDDEN_TUNE_CHANCE:
            chances *= 1 - chance
            chances[row] += chance
    cell_odds = cell_odds + lyric_odds(cell_agreement) / 2 + (named / 2)[cells.part]
    choice = Choice(cells, chances, cell_odds, declared is not None, hidden)
    return choice if chances.max() > _UNDISPUTED else _heeding_bars(choice)


def follow_tune(choice: Choice) -> Flags:
    """The cells that carry the tune, at most one in a frame, by Viterbi over which part has it.

    A part keeps the tune through its rests, so a double or a fill has to be better for some bars to take it over.
    """
    cells = choice.cells
    by_frame = cells.frame.argsort(kind="stable")
    frames = np.split(by_frame, np.flatnonzero(changes(cells.frame[by_frame]))[1:])
    gain = np.logaddexp(choice.cell_odds - REST_ODDS, 0)  # over a rest
    merit = np.zeros(len(cells.parts))
    merit[choice.chances.argmax()] = SWITCH_COST / 2
    trail = []
    for in_frame in frames:
        leader = merit.argmax()
        taken_over = merit < merit[leader] - SWITCH_COST
        merit[taken_over] = merit[leader] - SWITCH_COST
        merit[cells.part[in_frame]] += gain[in_frame]
        trail.append((leader, taken_over))
    part = merit.argmax()
    carries = np.zeros(len(cells.part), bool)
    for in_frame, (leader, taken_over) in zip(frames[::-1], trail[::-1], strict=True):
        carries[in_frame] = cells.part[in_frame] == part
        part = leader if taken_over[part] else part
    return carries & (choice.cell_odds > REST_ODDS)


def _heeding_bars(choice: Choice) -> Choice:
    """A tune that is handed around may leave each of its players less likely than a part that never has it.

    Only then do the bars overrule the vote. If they name one other part, or are unsure, it is more often right.
    """
    cells, best = choice.cells, choice.chances.argmax()
    carried = follow_tune(choice)[cells.note_cell]
    tune_cells = cells.note_cell[carried]
    played = np.bincount(cells.part[tune_cells], minlength=len(cells.parts))
    main = played.argmax()
    if played[best] or played[main] >= _SOLE_PLAYER * played.sum():
        return choice
    notes, tune = cells.song.parts[cells.parts[best]].notes, Notes(cells.notes[carried])
    unsure = np.median(choice.cell_odds[tune_cells]) < _PLAIN_ODDS
    if unsure or doubling_share(notes, tune, cells.song.ticks_per_quarter) > _DOUBLE:
        return choice
    chances = choice.chances.copy()
    chances[[best, main]] = chances[[main, best]]
    return replace(choice, chances=chances)


def _chances(odds: Floats) -> Floats:
    return np.exp(log_shares(np.append(odds, 0))[:-1])


def _second_hearing(song: Song, index: int) -> float:
    """The chance that the line inside this part is the tune. The part network hears only a part's top notes."""
    part = song.parts[index]
    inner = inner_line(part.notes, song.ticks_per_quarter)
    if inner.all() or not inner.any():
        return 0.0
    line, rest = (replace(part, notes=part.notes[which]) for which in (inner, ~inner))
    apart = replace(song, parts=(line, rest, *song.parts[:index], *song.parts[index + 1 :]))
    return float(_chances(heard_odds(cut_into_cells(apart))[0])[0])


def _declared(song: Song, parts: list[Part], chances: Floats, sung: Floats) -> int | None:
    quarter = song.ticks_per_quarter
    if len(song.parts) == 1 and is_single_line(parts[0].notes, quarter):
        return 0
    names = [part.name.strip().casefold() for part in parts]
    if not (named := [row for row, name in enumerate(names) if name == MELODY_NAME.casefold()]):
        return None
    row, rival = max(named, key=chances.__getitem__), int(chances.argmax())
    notes = parts[row].notes
    outplayed = chances[row] < 0.02 and chances[rival] > 0.5 and names[rival] != CHORDS_NAME.casefold()
    accompanies = notes.pitch.mean() < _BASS_PITCH or notes_per_strike(notes, quarter) > 2
    return None if outplayed and (accompanies or sung[row] == 0 < sung[rival]) else row
