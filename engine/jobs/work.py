"""The jobs that the model process can do.

A job is a `functools.partial` of one of these generators. The models are imported lazily, so that the window can
name a job without loading torch.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from melograft.engine.music.form import Form
from melograft.engine.music.notes import Floats
from melograft.engine.music.project import FIRST_READING, Detection, Piece
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Brief, Locks, Take
lazy from melograft.engine.analysis.echoes import find_echoes
lazy from melograft.engine.analysis.sheet import analyse
lazy from melograft.engine.editing.borrowing import reshaped
lazy from melograft.engine.files.midi_in import read_midi
lazy from melograft.engine.generation.blend import blend
lazy from melograft.engine.generation.graft import graft
lazy from melograft.engine.generation.matrices import attention_matrices
lazy from melograft.engine.generation.vary import vary
lazy from melograft.engine.melody.find import find_melody, tune_of_part
lazy from melograft.resources.examples import example_paths

Job = Callable[[], Iterator[Any]]
TAKES_AT_A_TIME = 4


def detect(sheet: Sheet, detections: frozenset[Detection]) -> Iterator[Sheet]:
    if detections == {Detection.MELODY}:
        yield replace(sheet, melody=find_melody(sheet.song))
    elif detections == {Detection.ECHOES}:
        yield replace(sheet, form=replace(sheet.form, echoes=find_echoes(sheet.song, sheet.tune)))
    else:
        # Only a first reading may move notes to other ticks: later ones must fit what the composer has done since.
        yield analyse(sheet.song, sheet.melody, keep_beats=not detections >= FIRST_READING)


def line_of_part(song: Song, part: int) -> Iterator[frozenset[int]]:
    yield tune_of_part(song, part)


def grafts(content: Sheet, reference: Sheet | Form, brief: Brief, seed: int) -> Iterator[Take]:
    yield from graft(content, reference, brief, seed, TAKES_AT_A_TIME)


def in_place(grafting: Job, piece: Piece, bars: range) -> Iterator[Take]:
    """Each graft, as the whole piece with it in place of those bars."""
    for take in grafting():
        yield replace(take, sheet=reshaped(piece, bars, take.sheet).sheet, origins=())


def variations(sheet: Sheet, brief: Brief, locks: Locks, seed: int, only: range | None) -> Iterator[Take]:
    yield from vary(sheet, brief, locks, seed, TAKES_AT_A_TIME, only)


def blends(sheet: Sheet, other: Sheet, amount: float, brief: Brief, seed: int) -> Iterator[Take]:
    yield from blend(sheet, other, amount, brief, seed, TAKES_AT_A_TIME)


def attention(sheet: Sheet) -> Iterator[dict[str, Floats]]:
    yield attention_matrices(sheet)


def warm_up() -> Iterator[None]:
    """Run every model once on two bars, so that the composer's first request finds them loaded."""
    sheet = analyse(read_midi(example_paths()[0]))
    yield None
    sung = int(sheet.song.bar_at(sheet.tune.onset[0]))
    opening = sheet.of_bars(range(sung, sung + 2))
    next(grafts(opening, opening, Brief(), 0))
