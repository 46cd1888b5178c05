import numpy as np
import pytest

from melograft.engine.melody.evidence import lyric_agreement, lyric_odds, name_odds
from melograft.engine.melody.features.cells import cut_into_cells
from tests.engine.melody.band import BASS, FLUTE, GUITAR, TUNE, band, sung_to


@pytest.mark.parametrize(
    ("sign", "names"),
    [
        (
            1,
            [
                "Vocal",
                "LEAD VOX",
                "lead",
                "Mélodie",
                "ＶＯＣＡＬ",
                "主旋律",
                "メロディ",
                "main_voice",
                "Harmonica melody",
            ],
        ),
        (0, ["", "Lead Guitar", "Lead 2 (sawtooth)", "Synth Voice", "Melodica", "Bassoon", "Soprano Sax"]),
        (-1, ["Backing Vocals", "Vocal harmony", "Countermelody", "副旋律", "Chords", "Fretless Bass"]),
    ],
)
def test_names_count_for_or_against_a_part_or_not_at_all(sign, names):
    assert {name: np.sign(name_odds(name)) for name in names} == dict.fromkeys(names, sign)


def test_syllables_a_little_early_still_favour_only_the_part_that_sings_them():
    song = band(GUITAR, FLUTE, BASS, lyrics=sung_to(TUNE[1:].shifted(-30)))
    agreement, _ = lyric_agreement(cut_into_cells(song))
    guitar, flute, bass = lyric_odds(agreement)
    assert flute > 7 and max(guitar, bass) < 2


def test_lyrics_written_a_line_at_a_time_say_nothing():
    agreement, _ = lyric_agreement(cut_into_cells(band(GUITAR, FLUTE, lyrics=sung_to(TUNE[::7]))))
    assert not lyric_odds(agreement).any()
