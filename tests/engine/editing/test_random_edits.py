"""Whatever is done to a song's sections, it stays sound, and undo, save and open are exact."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.editing import borrowing, links, sections
from melograft.engine.editing import notes as edits
from melograft.engine.editing.document import Document
from melograft.engine.errors import InvalidInput
from melograft.engine.files.project import read_project, write_project
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.joining.layout import laid_out
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Piece, Project
from melograft.engine.music.sheet import Melody
from tests.engine import strategies
from tests.engine.editing.pieces import CHORUS, little_take, song_piece


def nudged(piece, bars, place):
    ids = piece.sheet.tune.starting_in(*piece.ticks_of(bars)).id.tolist()
    return links.mirrored(piece, edits.reshaped(piece, ids, lambda notes: edits.moved(notes, 120 * place, 1)))


EDITS = (
    sections.moved,
    sections.duplicated,
    nudged,
    lambda piece, bars, place: sections.deleted(piece, bars),
    lambda piece, bars, place: sections.with_empty_bars(piece, place, len(bars)),
    lambda piece, bars, place: sections.with_new_section(piece, place, len(bars)),
    lambda piece, bars, place: sections.resized(piece, piece.sheet.form.phrase_at(bars[0]), place),
    lambda piece, bars, place: sections.split(piece, bars[0]),
    lambda piece, bars, place: sections.joined(piece, bars),
    lambda piece, bars, place: sections.named(piece, bars, ("Chorus", "Q", "Loud", "")[place % 4]),
    lambda piece, bars, place: links.linked(piece, bars),
    lambda piece, bars, place: borrowing.transposed(piece, bars, place % 5 - 2),
    lambda piece, bars, place: borrowing.with_bars_of(piece, range(place, place), song_piece(9), CHORUS),
    lambda piece, bars, place: borrowing.with_bars_of(piece, bars, piece, range(min(place, bars[0]), bars.stop)),
)


def with_tune(song):
    """Its first pitched part is the tune, in phrases of two bars."""
    piece = Piece.unread(1, song)
    part = next((index for index, part in enumerate(song.parts) if not part.drums), None)
    melody = Melody() if part is None else Melody(frozenset(song.parts[part].notes.id.tolist()), part)
    firsts = range(0, song.bar_count, 2)
    form = Form(tuple(Phrase(bar, min(2, song.bar_count - bar), "AB"[bar // 2 % 2]) for bar in firsts))
    return replace(piece, sheet=replace(piece.sheet, melody=melody, form=form), pending=frozenset())


pieces = st.sampled_from([song_piece(), little_take(1)]) | strategies.songs.map(with_tune)
steps = st.lists(st.tuples(st.sampled_from(EDITS), *[st.integers(0, 99)] * 3), min_size=1, max_size=6)


@given(pieces, steps)
def test_undo_redo_save_and_open_are_exact(tmp_path_factory, piece, steps):
    document, path = Document(), tmp_path_factory.mktemp("edits") / "song.melograft"
    document.reset(Project((piece,)).showing(1))
    history = [document.project]
    for edit, first, length, place in steps:
        count = document.piece.song.bar_count
        bars = range(count)[first % count :][: length % 4 + 1]
        with suppress(InvalidInput):
            edited = edit(document.piece, bars, place % (count + 1))
            document.apply("Edit", lambda project, edited=edited: replace(project, pieces=(edited,)))
        history += [document.project] * (document.project != history[-1])
        sheet = document.piece.sheet
        ids = Notes.joined(part.notes for part in sheet.song.parts).id.tolist()
        assert len(set(ids)) == len(ids) and document.piece.locks.notes <= sheet.melody.note_ids <= set(ids)
        assert sheet.harmony.keys[-1].end == sheet.song.bar_lines[-1]
        write_project(document.project, path)
        assert read_project(path) == document.project
    for travel, states in ((document.undo, history[-2::-1]), (document.redo, history[1:])):
        for state in states:
            travel()
            assert document.project == state


@given(pieces)
def test_bars_that_stay_neighbours_are_not_touched(piece):
    song, again = piece.song, laid_out(piece.sheet, range(piece.song.bar_count)).sheet.song
    assert again.parts == song.parts and np.array_equal(again.bar_lines, song.bar_lines)
    assert np.allclose(*(each.timeline.seconds_at(song.bar_lines) for each in (song, again)))


@given(pieces, st.randoms())
def test_no_note_hangs_over_a_join(piece, random):
    order = random.sample(range(piece.song.bar_count), piece.song.bar_count)
    layout = laid_out(piece.sheet, order)
    song = layout.sheet.song
    notes = Notes.joined(part.notes for part in song.parts)
    band = notes[~np.isin(notes.id, layout.sheet.tune.id)]
    for place, (bar, following) in enumerate(zip(layout.order, layout.order[1:], strict=False), 1):
        line = song.bar_lines[place]
        assert following == bar + 1 or not ((band.onset < line - song.timeline.early_ticks) & (band.end > line)).any()
    assert song.bar_count == len(layout.order)
