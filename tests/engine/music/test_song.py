from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN, VOLUME, Controls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from tests.engine.strategies import songs


@given(songs, st.data())
def test_cutting_a_song_at_a_bar_line_puts_each_note_in_exactly_one_half(song, data):
    line = int(data.draw(st.sampled_from(song.bar_lines[1:].tolist())))
    halves = [song.between(0, line), *[song.between(line, int(song.bar_lines[-1]))] * (line < song.end)]
    ids = [note.id for half in halves for part in half.parts for note in part.notes]
    assert sorted(ids) == list(range(song.next_id))
    assert sum(half.bar_count for half in halves) == song.bar_count


def test_a_note_played_a_hair_early_goes_with_the_bar_that_it_anticipates():
    song = Song("", (Part("", Notes([Note(0, 480, 60), Note(1910, 490, 64, id=1)])),))
    assert list(song.between(0, 1920).parts[0].notes) == [Note(0, 480, 60)]
    assert list(song.between(1920, 3840).parts[0].notes) == [Note(0, 480, 64, id=1)]


def test_an_excerpt_starts_with_its_controllers_where_the_song_had_left_them():
    before = [(0, CONTROLLER, VOLUME, 100), (10, BEND, 0, 70), (20, CONTROLLER, VOLUME, 60), (30, BEND, 0, 64)]
    controls = Controls([*before, (110, CONTROLLER, SUSTAIN, 127), (200, CONTROLLER, SUSTAIN, 0)])
    expected = [(0, CONTROLLER, VOLUME, 60), (0, BEND, 0, 64), (10, CONTROLLER, SUSTAIN, 127)]
    assert list(controls.between(100, 200)) == expected


@given(songs)
def test_transposing_moves_the_key_signature_and_spares_the_drums(song):
    moved = song.transposed(2)
    assert moved.key_signature.tonic == (song.key_signature.tonic + 2) % 12
    assert [new == old for new, old in zip(moved.parts, song.parts, strict=True)] == [p.drums for p in song.parts]


def test_a_rushed_note_joins_the_next_bar_but_a_written_thirty_second_stays():
    song = Song("", (Part("", Notes([Note(1920 - 60, 60, 59), Note(1920 - 50, 480, 64)])),))
    assert song.bar_of(song.pitched_notes).tolist() == [0, 1]
    assert [song.between(start, start + 1920).pitched_notes.pitch.tolist() for start in (0, 1920)] == [[59], [64]]
