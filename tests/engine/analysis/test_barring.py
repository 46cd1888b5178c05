from dataclasses import replace

import pytest

from melograft.engine.analysis.barring import misplaced_downbeat, with_downbeat_at
from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.time import Metre, MetreChange, Timeline
from tests.engine.analysis.written import BAR, CHORUS_CHORDS, QUARTER, VERSE, VERSE_CHORDS, band, harmony, song


@pytest.mark.parametrize("metre", ["4/4", "3/4", "6/8", "2/2"])
@pytest.mark.parametrize("tick", [0, 160, 240, QUARTER, 2 * BAR + 3 * QUARTER])
def test_bar_lines_move_and_notes_do_not(metre, tick):
    before = song(VERSE, metre=metre)
    after = with_downbeat_at(before, tick)
    assert tick in after.bar_lines and (after.parts, after.metre) == (before.parts, before.metre)
    assert with_downbeat_at(after, 0) == before


def test_a_second_move_replaces_the_first():
    assert with_downbeat_at(with_downbeat_at(song(VERSE), 480), 1440) == with_downbeat_at(song(VERSE), 1440)


def test_moved_bar_lines_survive_in_a_file(tmp_path):
    write_midi(with_downbeat_at(song(VERSE), 720), tmp_path / "a.mid")
    assert read_midi(tmp_path / "a.mid").bar_lines[:3].tolist() == [0, 720, 720 + BAR]


def test_a_later_metre_keeps_its_place():
    waltz = MetreChange(4 * BAR, Metre(3, 4))
    mixed = replace(song(VERSE), timeline=Timeline(metres=(MetreChange(0, Metre()), waltz)))
    assert with_downbeat_at(mixed, QUARTER).timeline.metres[1:] == (MetreChange(QUARTER, Metre()), waltz)


@pytest.mark.parametrize("beats", range(4))
def test_chords_that_change_off_the_downbeat_show_where_it_belongs(beats):
    parts = band(VERSE_CHORDS + CHORUS_CHORDS)
    late = song(*(replace(part, notes=part.notes.shifted(beats * QUARTER)) for part in parts))
    assert misplaced_downbeat(late, find_harmony(late)) == (beats * QUARTER or None)


def test_pushed_chords_and_two_chords_a_bar_are_no_fault():
    straight = harmony(2 * VERSE_CHORDS)
    pushed = replace(straight, chords=tuple(span._replace(start=span.start - 240) for span in straight.chords[1:]))
    for chords in (pushed, harmony(4 * VERSE_CHORDS, BAR // 2)):
        assert misplaced_downbeat(song(2 * VERSE), chords) is None
