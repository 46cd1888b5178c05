from dataclasses import replace

import pytest

from melograft.engine.editing.document import Selection
from melograft.engine.jobs import batches
from melograft.engine.music.harmony import Key
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Excerpt, Method, Piece, Project
from melograft.engine.music.take import Brief
from melograft.engine.music.typed import parse_chords
from tests.engine.generation.tunes import example


def first_take(project, batch):
    return batches.piece_for(next(batch.job()), batch, project, 2)


@pytest.mark.parametrize("again", [False, True])
def test_chords_given_with_a_selection_apply_to_it_alone(again):
    sheet, bars = example("Ode to Joy"), range(6, 8)
    project = Project((Piece(1, sheet),), 1, Excerpt(1, bars), None, Method.VARY, Brief(chords=parse_chords("G Em")))
    batch = batches.for_selection(project, Selection(bars=bars), 0, 0) if again else batches.for_project(project, 0, 0)
    old, new = (list(map(s.harmony.chord_at, s.song.bar_lines[:-1])) for s in (sheet, first_take(project, batch).sheet))
    assert [chord.symbol(Key()) for chord in new[6:8]] == ["G", "Em"]
    assert new[:6] + new[8:] == old[:6] + old[8:]


@pytest.mark.parametrize("bars", [None, range(6, 8)])
def test_a_muted_part_stays_muted_in_a_variation(bars):
    piece = Piece(1, example("Ode to Joy"))
    piece = replace(piece, mix=Mix().with_strip(0, Strip(muted=True)))
    project = Project((piece,), 1, Excerpt(1, bars), None, Method.VARY)
    take = first_take(project, batches.for_project(project, 0, 0))
    muted = [part.name for index, part in enumerate(take.song.parts) if not take.mix.audible(index)]
    assert muted == [piece.song.parts[0].name]
