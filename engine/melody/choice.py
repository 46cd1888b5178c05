"""Choose the tune's part, by weighing the models' vote, the names and the lyrics."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melograft.engine.melody.evidence import lyric_agreement, lyric_odds, name_odds
from melograft.engine.melody.features.cells import Cells, cut_into_cells
from melograft.engine.melody.features.lines import doubling_share, is_single_line, notes_per_strike
from melograft.engine.melody.following import follow_tune
from melograft.engine.melody.inner_line import inner_line
from melograft.engine.melody.odds import log_shares
from melograft.engine.melody.vote import voted_odds
from melograft.engine.music.notes import Flags, Floats, Notes
from melograft.engine.music.song import CHORDS_NAME, MELODY_NAME, Part, Song

HIDDEN_TUNE_CHANCE = 0.98  # that a part's inner line must reach, since the top of any chords is something like a tune

_CERTAIN = 6.0  # log odds
_BASS_PITCH = 48
_UNDISPUTED = 0.995  # a part's chance
_PLAIN_ODDS, _PLAINEST_ODDS = 2.5, 4.0  # a bar's log odds
_SOLE_PLAYER, _DOUBLE = 0.7, 0.75  # shares of the tune's notes


@dataclass(frozen=True)
class Choice:
    cells: Cells
    chances: Floats  # for each of `cells.parts`; what is left of 1 is the chance of no tune
    cell_odds: Floats
    declared: bool  # the song says which part is the tune: by the name Melody, or by being one bare line
    hidden: bool  # the tune was found only once its part's accompaniment was set apart

    @cached_property
    def carries(self) -> Flags:
        """The cells that have the tune."""
        return follow_tune(self.cells, self.cell_odds, int(self.chances.argmax()))


def choose_part(song: Song) -> Choice:
    """The song must have a pitched note."""
    cells = cut_into_cells(song)
    parts = [song.parts[index] for index in cells.parts]
    voted, cell_odds = voted_odds(cells)
    part_agreement, cell_agreement = lyric_agreement(cells)
    sung, named = lyric_odds(part_agreement), np.array([name_odds(part.name) for part in parts])
    odds = voted + sung
    declared = _declared(song, parts, _chances(odds), sung)
    odds += named
    if declared is not None:
        others = np.append(np.delete(odds, declared), 0)
        odds[declared] = max(odds[declared], np.logaddexp.reduce(others) + _CERTAIN)
    chances, hidden = _chances(odds), False
    if chances.sum() < 0.5:
        row = int(chances.argmax())
        chance = _inner_line_chance(song, cells.parts[row])
        if hidden := chance > HIDDEN_TUNE_CHANCE:
            chances *= 1 - chance
            chances[row] += chance
    cell_odds = cell_odds + lyric_odds(cell_agreement) / 2 + (named / 2)[cells.part]
    choice = Choice(cells, chances, cell_odds, declared is not None, hidden)
    return choice if chances.max() > _UNDISPUTED else _heeding_bars(choice)


def _heeding_bars(choice: Choice) -> Choice:
    """A tune that is handed around, or shares a part with chords, may lose the vote to a part that never has it.

    Only then do the bars overrule the vote. If they name another single line, or are unsure, it is more often right.
    """
    cells, best = choice.cells, choice.chances.argmax()
    carried = choice.carries[cells.note_cell]
    tune_cells = cells.note_cell[carried]
    played = np.bincount(cells.part[tune_cells], minlength=len(cells.parts))
    main = played.argmax()
    if played[best] or not played[main]:
        return choice
    winner, player = (cells.song.parts[cells.parts[row]].notes for row in (best, main))
    odds, quarter = np.median(choice.cell_odds[tune_cells]), cells.song.ticks_per_quarter
    handed_around = odds > _PLAIN_ODDS and played[main] < _SOLE_PLAYER * played.sum()
    among_chords = odds > _PLAINEST_ODDS and not is_single_line(player, quarter)
    if not (handed_around or among_chords) or doubling_share(winner, Notes(cells.notes[carried]), quarter) > _DOUBLE:
        return choice
    chances = choice.chances.copy()
    chances[[best, main]] = chances[[main, best]]
    return replace(choice, chances=chances)


def _chances(odds: Floats) -> Floats:
    return np.exp(log_shares(np.append(odds, 0))[:-1])


def _inner_line_chance(song: Song, index: int) -> float:
    """The chance that the line inside this part is the tune. The part network sees only a part's top notes."""
    part = song.parts[index]
    inner = inner_line(part.notes, song.ticks_per_quarter)
    if inner.all() or not inner.any():
        return 0.0
    line, rest = (replace(part, notes=part.notes[which]) for which in (inner, ~inner))
    apart = replace(song, parts=(line, rest, *song.parts[:index], *song.parts[index + 1 :]))
    return float(_chances(voted_odds(cut_into_cells(apart))[0])[0])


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
