from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.melody.cells import cut_into_cells
from melograft.engine.melody.find import rank_parts
from melograft.engine.melody.hearing import line_odds
from melograft.engine.melody.line_features import Setting
from melograft.engine.melody.strikes import Strikes
from tests.engine.melody.band import BAR, BASS, FLUTE, GUITAR, PAD, TUNE, band, line

SOLO = replace(FLUTE, notes=line("72:.25 74:.25 76:.25 79:.25 81:.25 84:.25 83:.25 77:.25 " * 16).shifted(16 * BAR))


def setting_of(song):
    return Setting(Strikes(cut_into_cells(song)))


def test_a_tune_sounds_more_like_one_than_a_solo_or_an_arpeggio_on_the_same_instrument():
    setting = setting_of(band(FLUTE, SOLO, replace(FLUTE, notes=GUITAR.notes), PAD, BASS))
    tune, solo, arpeggio = (line_odds(setting, part) for part in range(3))
    assert tune > 0 > max(solo, arpeggio)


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
    before, after = (setting_of(each).measures(0) for each in (song, song.transposed(semitones)))
    assert after[:, 0] == pytest.approx(before[:, 0] + semitones / 12, abs=1e-5)
    assert after[:, 1:] == pytest.approx(before[:, 1:], abs=1e-5)
