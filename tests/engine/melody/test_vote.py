from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.melody import vote
from melograft.engine.melody.features.cells import cut_into_cells
from melograft.engine.melody.features.line_features import LineContext
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.find import rank_parts
from melograft.engine.melody.vote import sung_agreement
from melograft.engine.music.notes import Notes
from tests.engine.melody.band import BAR, BASS, FLUTE, GUITAR, PAD, TUNE, band, line

SOLO = replace(FLUTE, notes=line("72:.25 74:.25 76:.25 79:.25 81:.25 84:.25 83:.25 77:.25 " * 16).shifted(16 * BAR))


def agreement_of(*rivals):
    return sung_agreement(Strikes(cut_into_cells(band(*rivals, PAD, BASS))), np.arange(len(rivals)))


def test_a_tune_sounds_more_sung_than_a_solo_or_an_arpeggio_on_the_same_instrument():
    tune, solo, arpeggio = agreement_of(FLUTE, SOLO, replace(FLUTE, notes=GUITAR.notes))
    assert tune > max(solo, arpeggio)


def test_a_tune_beats_a_double_that_leaves_half_out_and_one_that_adds_a_solo():
    half, more = TUNE.starting_in(8 * BAR, 16 * BAR), Notes.joined([TUNE, SOLO.notes])
    tune, *doubles = agreement_of(FLUTE, replace(FLUTE, notes=half), replace(FLUTE, notes=more))
    assert tune > max(doubles) + 0.1


def test_two_bars_give_the_line_network_less_say_than_the_whole_tune():
    clip = band(*(replace(part, notes=part.notes.starting_in(0, 2 * BAR)) for part in (FLUTE, PAD, BASS)))
    (short,), (whole,) = sung_agreement(Strikes(cut_into_cells(clip)), np.arange(1)), agreement_of(FLUTE)
    assert 0 < short < 0.5 < whole


def test_a_rival_that_enters_after_the_last_scored_note_agrees_with_nothing(monkeypatch):
    monkeypatch.setattr(vote, "_MOST_NOTES", 40)
    tune, solo = agreement_of(FLUTE, SOLO)
    assert tune > solo == 0


@pytest.mark.parametrize("steps", [-2, 2])
def test_a_second_voice_in_thirds_that_joins_halfway_does_not_win(steps):
    scale = np.flatnonzero(np.isin(np.arange(128) % 12, (0, 2, 4, 5, 7, 9, 11)))
    late = TUNE.starting_in(8 * BAR, 16 * BAR)
    second = replace(FLUTE, notes=late.replaced(pitch=scale[np.searchsorted(scale, late.pitch) + steps]))
    melody = rank_parts(band(second, FLUTE, PAD, BASS))
    assert (melody.part, melody.runner_up) == (1, 0)


@given(st.integers(-11, 11))
def test_transposing_a_song_changes_only_the_height_of_its_lines(semitones):
    song = band(FLUTE, GUITAR, PAD, BASS)
    before, after = (LineContext(Strikes(cut_into_cells(x))).measures(0) for x in (song, song.transposed(semitones)))
    assert after[:, 0] == pytest.approx(before[:, 0] + semitones / 12, abs=1e-5)
    assert after[:, 1:] == pytest.approx(before[:, 1:], abs=1e-5)
