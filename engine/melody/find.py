"""Find a song's tune: first its part, then the bars in which it moves to another, then its notes."""

from dataclasses import replace

import numpy as np

from melograft.engine.melody.choice import Choice, choose_part
from melograft.engine.melody.features.cells import pitched_parts
from melograft.engine.melody.features.lines import changes, is_single_line, top_line
from melograft.engine.melody.inner_line import inner_line
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Song

_LEAST_INNER_SHARE = 0.05  # of a part's notes; with fewer the note network has found no line in it
_FAINTEST = 0.08  # of the tune's median velocity


def rank_parts(song: Song) -> Melody:
    """`find_melody`'s part and confidences without its notes, which take longer."""
    return _ranked(song)[0]


def find_melody(song: Song) -> Melody:
    melody, choice = _ranked(song)
    if choice is None or melody.part is None:
        return melody
    in_one_part = choice.declared or choice.hidden or len(choice.cells.parts) == 1
    ids = frozenset() if in_one_part else _followed_notes(choice)
    if ids.isdisjoint(song.parts[melody.part].notes.id.tolist()):
        ids = tune_of_part(song, melody.part)
    return replace(melody, note_ids=ids if choice.declared else _audible(song.pitched_notes.with_ids(ids)))


def tune_of_part(song: Song, part_index: int) -> frozenset[int]:
    """The ids of the line in that part, taking it as given that the part has one."""
    notes, quarter = song.parts[part_index].notes, song.ticks_per_quarter
    if not len(notes):
        return frozenset()
    if is_single_line(notes, quarter) or (inner := inner_line(notes, quarter)).mean() < _LEAST_INNER_SHARE:
        return frozenset(top_line(notes, quarter).id.tolist())
    return frozenset(notes.id[inner].tolist())


def _ranked(song: Song) -> tuple[Melody, Choice | None]:
    confidences = np.zeros(len(song.parts))
    choice = choose_part(song.pedalled) if pitched_parts(song) else None
    if choice:
        confidences[choice.cells.parts] = choice.chances
    part = int(confidences.argmax()) if confidences.sum() >= 0.5 else None
    return Melody(part=part, confidences=tuple(confidences.tolist())), choice


def _audible(tune: Notes) -> frozenset[int]:
    """Files hold count-ins and cues at a velocity of next to nothing. A guide tune that is all like that is kept."""
    return frozenset(tune.id[tune.velocity >= _FAINTEST * np.median(tune.velocity)].tolist())


def _followed_notes(choice: Choice) -> frozenset[int]:
    cells, carries = choice.cells, choice.carries
    turn = np.zeros(len(carries), np.int64)  # a turn lasts until the tune passes to another part
    in_time = np.flatnonzero(carries)[cells.frame[carries].argsort()]
    turn[in_time] = changes(cells.part[in_time]).cumsum()
    note_turn, note_part = turn[cells.note_cell], cells.part[cells.note_cell]
    ids: set[int] = set()
    for row in np.unique(cells.part[carries]):
        notes, turns = cells.song.parts[cells.parts[row]].notes, note_turn[note_part == row]
        ids.update(_line_in_turns(notes, turns, cells.song.ticks_per_quarter))
    return frozenset(ids)


def _line_in_turns(notes: Notes, turn: Ints, ticks_per_quarter: int) -> list[int]:
    """A part may play a bare line in one turn and chords in the next. Turn 0 is where it has no tune."""
    ids: list[int] = []
    inner = None
    carried = np.flatnonzero(turn)
    for rows in np.split(carried, np.flatnonzero(changes(turn[carried]))[1:]):
        played = Notes(notes.table[rows])
        if not is_single_line(played, ticks_per_quarter):
            inner = inner_line(notes, ticks_per_quarter) if inner is None else inner
            if inner[rows].mean() >= _LEAST_INNER_SHARE:
                played = played[inner[rows]]
        ids += top_line(played, ticks_per_quarter).id.tolist()
    return ids
