import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.files.midi_in import read_midi
from melograft.engine.melody import choice
from melograft.engine.melody.find import find_melody, rank_parts, tune_of_part
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.training.data.classical_settings import on_staves
from tests.engine.melody.band import BAR, BASS, CHOIR, DRUMS, FLUTE, GUITAR, PAD, TUNE, band, f1, line, sounded, sung_to

ANY_NOTES = st.lists(
    st.builds(
        Note, st.integers(0, 6 * BAR), st.integers(1, 2 * BAR), st.integers(0, 127), st.integers(1, 127), st.just(0)
    ),
    max_size=12,
).map(Notes)
ANY_PARTS = st.builds(Part, st.sampled_from(["", "Melody", "Vocal"]), ANY_NOTES, st.integers(0, 127), st.booleans())
ALTO = replace(FLUTE, notes=TUNE.transposed(-12), program=65)


def tune_in(song):
    return sounded(song, find_melody(song).note_ids)


def test_finds_the_tune_in_a_band_with_no_names():
    song = band(PAD, DRUMS, FLUTE, GUITAR, BASS)
    melody = find_melody(song)
    assert melody.part == 2
    assert melody.confidences[2] > 0.9 and melody.confidences[1] == 0
    assert f1(sounded(song, melody.note_ids), TUNE) == 1


def test_finds_the_tune_below_a_higher_accompaniment():
    assert find_melody(band(replace(GUITAR, notes=GUITAR.notes.transposed(24)), ALTO, BASS)).part == 1


@pytest.mark.parametrize(
    ("title", "player"),
    [("Greensleeves", "Recorder"), ("Amazing Grace", "Alto Sax"), ("Oh Susanna", "Fiddle"), ("Ode to Joy", "Oboe")],
)
def test_finds_every_note_of_an_example_tune(examples, title, player):
    song = read_midi(examples[title])
    (part,) = (part for part in song.parts if part.name == player)
    assert find_melody(song).note_ids == set(part.notes.id.tolist())


@given(st.permutations(range(4)))
def test_the_order_of_parts_changes_nothing(order):
    parts = (FLUTE, ALTO, GUITAR, BASS)
    expected = rank_parts(band(*parts)).confidences
    shuffled = rank_parts(band(*(parts[index] for index in order))).confidences
    assert shuffled == pytest.approx([expected[index] for index in order], abs=1e-4)


def test_finds_the_tune_among_forty_parts():
    backing = [replace(part, notes=part.notes.shifted(copy)) for copy in range(13) for part in (PAD, GUITAR, BASS)]
    assert find_melody(band(*backing[:30], FLUTE, *backing[30:])).part == 30


def test_follows_a_tune_that_passes_to_a_new_player():
    first, second = TUNE.starting_in(0, 8 * BAR), TUNE.starting_in(8 * BAR, 16 * BAR)
    assert f1(tune_in(band(Part("", first, 73), PAD, Part("", second, 56), BASS)), TUNE) == 1


@pytest.fixture
def bars_against_the_vote(monkeypatch):
    """The first part wins the vote and has the tune in no bar. No small band sets the two at odds."""

    def vote(cells):
        return np.where(np.arange(len(cells.parts)) == 0, 6.0, 5.0), np.where(cells.part == 0, -5.0, 5.0)

    monkeypatch.setattr(choice, "voted_odds", vote)


def test_the_bars_overrule_the_vote_for_a_tune_among_chords_unless_the_winner_doubles_it(bars_against_the_vote):
    piano = Part("", Notes.joined([TUNE, PAD.notes]))
    assert f1(tune_in(band(GUITAR, piano)), TUNE) > 0.9
    assert rank_parts(band(replace(piano, program=48), piano)).part == 0


@pytest.mark.parametrize(("players", "chosen"), [(1, [0]), (2, [1, 2])])
def test_the_bars_overrule_the_vote_for_a_line_only_if_it_is_handed_around(players, chosen, bars_against_the_vote):
    bars = 16 // players * BAR
    turns = [replace(FLUTE, notes=TUNE.starting_in(turn * bars, (turn + 1) * bars)) for turn in range(players)]
    song = band(GUITAR, *turns)
    assert rank_parts(song).part in chosen
    assert (f1(tune_in(song), TUNE) == 1) == (players == 2)


def test_follows_a_tune_whose_players_swap_roles():
    def swapped(before, after, program):
        return Part("", Notes.joined([before.starting_in(0, 8 * BAR), after.starting_in(8 * BAR, 16 * BAR)]), program)

    song = band(swapped(TUNE, GUITAR.notes, 11), swapped(GUITAR.notes, TUNE, 24), BASS)
    assert f1(tune_in(song), TUNE) == 1


def test_a_doubled_tune_gives_one_line_and_the_double_is_the_runner_up():
    song = band(FLUTE, PAD, ALTO, BASS)
    melody = find_melody(song)
    assert {melody.part, melody.runner_up} == {0, 2}
    assert melody.note_ids == set(song.parts[melody.part].notes.id.tolist())


@pytest.mark.parametrize(("muted", "features"), [(4, TUNE[4:]), (len(TUNE), TUNE)])
def test_inaudible_notes_are_left_out_unless_they_are_the_whole_tune(muted, features):
    notes = Notes.joined([TUNE[:muted].replaced(velocity=1), TUNE[muted:]])
    assert f1(tune_in(band(replace(FLUTE, notes=notes), PAD, BASS)), features) == 1


def test_a_part_pasted_over_itself_changes_nothing():
    song = band(GUITAR, replace(FLUTE, notes=Notes.joined([TUNE, TUNE])), BASS)
    assert find_melody(song).confidences == pytest.approx(find_melody(band(GUITAR, FLUTE, BASS)).confidences, abs=1e-3)
    assert len(find_melody(song).note_ids) == len(TUNE)


def test_a_tune_in_octaves_gives_one_line():
    found = tune_in(band(replace(FLUTE, notes=Notes.joined([TUNE, ALTO.notes])), PAD, BASS))
    assert sorted(onset for onset, _ in found) == TUNE.onset.tolist()


@pytest.mark.parametrize("metre", [Metre(4, 4), Metre(1, 4)])
@pytest.mark.parametrize("velocity", [None, 64])
def test_finds_the_tune_inside_one_piano_part(metre, velocity):
    notes = Notes.joined([TUNE, GUITAR.notes])
    piano = Part("", notes.replaced(velocity=velocity) if velocity else notes)
    assert f1(tune_in(band(piano, timeline=Timeline(metres=(MetreChange(0, metre),)))), TUNE) > 0.95


@pytest.mark.parametrize("title", ["Amazing Grace", "Auld Lang Syne", "When the Saints"])
def test_finds_the_tune_of_a_whole_band_saved_on_one_channel(examples, title):
    song = read_midi(examples[title])
    tune = song.pitched_notes.with_ids(find_melody(song).note_ids)
    assert f1(tune_in(replace(song, parts=(Part("", song.pitched_notes),))), tune) > 0.9


def test_finds_a_tune_that_shares_a_channel_with_chords():
    assert f1(tune_in(band(BASS, Part("", Notes.joined([TUNE, PAD.notes]), 4), DRUMS)), TUNE) > 0.95


@pytest.mark.parametrize("voices", [(1, 1, 1, 1), (2, 2), (4,)])
def test_a_hymns_tune_is_its_soprano_on_any_number_of_staves(voices):
    assert f1(tune_in(band(*on_staves(band(*CHOIR), *voices).parts)), CHOIR[0].notes) == 1


def test_finds_a_tune_that_is_played_in_block_chords():
    under = {72: (60, 64, 67), 74: (62, 67, 71), 76: (64, 67, 72), 77: (65, 69, 72), 79: (67, 72, 76), 67: (59, 62)}
    chords = Notes([note._replace(pitch=pitch) for note in TUNE for pitch in (*under[note.pitch], note.pitch)])
    assert f1(tune_in(band(Part("", chords.transposed(-12), 27), BASS)), TUNE.transposed(-12)) == 1


@pytest.mark.parametrize("parts", [(DRUMS,), (PAD,), (PAD, BASS, DRUMS), ()])
def test_pads_and_drum_loops_have_no_tune(parts):
    melody = find_melody(band(*parts))
    assert melody.part is None and not melody.note_ids
    assert len(melody.confidences) == len(parts) and sum(melody.confidences) < 0.5


@pytest.mark.parametrize("text", ["60 62 64 65 67:2 64:2", "40:4 43:4", "60 60 60 60 60 60 60 60"])
def test_a_bare_line_of_two_bars_is_a_tune(text):
    assert f1(tune_in(band(Part("", line(text)))), line(text)) == 1


def test_finds_the_tune_in_two_bars_of_a_band():
    assert find_melody(band(GUITAR, FLUTE, BASS).between(0, 2 * BAR)).part == 1


@pytest.mark.parametrize("name", ["Vocal", "Lead", "主旋律", "MELODIA"])
@pytest.mark.parametrize("named", [0, 1])
def test_a_name_settles_a_close_contest(name, named):
    parts = [FLUTE, FLUTE, PAD, BASS]
    parts[named] = replace(FLUTE, name=name)
    assert find_melody(band(*parts)).part == named


@pytest.mark.parametrize("name", ["Lead Guitar", "Lead", "Vocal"])
def test_a_misleading_name_does_not_win(name):
    assert find_melody(band(replace(GUITAR, name=name), ALTO, PAD, BASS)).part == 1


@pytest.mark.parametrize("singer", [0, 1])
def test_lyrics_tell_the_singer_from_a_canon(singer):
    parts = (FLUTE, replace(FLUTE, notes=TUNE.shifted(BAR + 120), name="Lead"), PAD, BASS)
    assert find_melody(band(*parts, lyrics=sung_to(parts[singer].notes))).part == singer


def test_every_note_of_a_line_named_melody_is_the_tune_however_dull():
    dull = line("60:4 " * 8 + "62:.0625 60:3.9375")
    assert f1(tune_in(band(Part("Melody", dull), FLUTE, replace(PAD, name="Chords"))), dull) == 1


def test_a_low_line_named_melody_under_its_chords_is_the_tune():
    low = TUNE.transposed(-36)
    assert f1(tune_in(band(Part("Melody", low), replace(PAD, name="Chords"))), low) == 1


@pytest.mark.parametrize("part", [BASS, PAD])
def test_the_name_melody_on_plain_accompaniment_is_overruled(part):
    assert find_melody(band(replace(part, name="Melody"), FLUTE, GUITAR)).part == 1


def test_any_part_that_a_composer_picks_gives_a_line():
    song = band(BASS, PAD, Part("", Notes()))
    assert f1(sounded(song, tune_of_part(song, 0)), BASS.notes) == 1
    onsets = [onset for onset, _ in sounded(song, tune_of_part(song, 1))]
    assert len(onsets) == len(set(onsets)) > 8
    assert tune_of_part(song, 2) == set()


@given(st.lists(ANY_PARTS, max_size=4))
def test_any_notes_give_a_line_of_pitched_notes_or_no_tune(parts):
    song = band(*parts)
    melody = find_melody(song)
    tune = song.pitched_notes.with_ids(melody.note_ids)
    assert len(tune) == len(melody.note_ids) == len(set(tune.onset.tolist()))
    assert (melody.part is None) == (not melody.note_ids)
    assert min(melody.confidences, default=0) >= 0 and sum(melody.confidences) <= 1 + 1e-6
    assert rank_parts(song) == replace(melody, note_ids=frozenset())


def test_memory_follows_the_notes_and_not_parts_times_bars():
    song = band(*(Part("", line("60 62 64 65").shifted(index * 78 * BAR)) for index in range(256)))
    tracemalloc.start()
    find_melody(song)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 256 * song.bar_count * 32  # a padded layer alone would take 256 bytes for each


def test_finding_a_melody_imports_no_torch():
    script = "import sys, melograft.engine.melody.find; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
