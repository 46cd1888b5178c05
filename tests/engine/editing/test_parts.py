from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from melograft.engine.editing import chords, corrections, parts
from melograft.engine.errors import InvalidInput
from melograft.engine.files.project_checks import check_project
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.melody_alone import melody_alone
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Piece, Project
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.typed import parse_chord, parse_chords
from tests.engine.generation.tunes import example, lead_sheet, played


def test_deleting_a_part_leaves_the_tune_and_the_others_their_strips():
    sheet = example("Greensleeves")
    piece = Piece(1, sheet, mix=Mix().with_strip(2, Strip(muted=True)))
    after = parts.without_part(piece, 0)
    assert after.song.parts[after.sheet.melody.part].notes == after.sheet.tune == sheet.tune
    assert [part.name for i, part in enumerate(after.song.parts) if not after.mix.audible(i)] == ["Strings"]
    tuneless = parts.without_part(piece, sheet.melody.part)
    assert (tuneless.sheet.melody.part, tuneless.song.bar_count) == (None, sheet.song.bar_count)
    check_project(Project((after, replace(tuneless, id=2))))


def test_the_last_part_stays():
    piece = parts.without_part(Piece(1, lead_sheet("C4 D4")), 1)
    with pytest.raises(InvalidInput, match="one part"):
        parts.without_part(piece, 0)


def test_a_copy_of_the_tunes_part_plays_its_notes_but_is_not_the_tune():
    piece = Piece(1, example("Greensleeves"))
    after = parts.duplicated(piece, piece.sheet.melody.part)
    assert played(after.song.parts[-1].notes) == played(piece.sheet.tune) and after.sheet.tune == piece.sheet.tune


@pytest.mark.parametrize("above", [True, False])
def test_a_harmony_keeps_to_the_chords_its_side_and_the_chosen_bars(above):
    piece = Piece(1, example("Ode to Joy"))
    once = parts.with_harmony(piece, range(4), above)
    twice = parts.with_harmony(once, range(12, 16), above)
    voice, sheet = twice.song.parts[-1].notes, piece.sheet
    tune = sheet.tune[np.isin(sheet.song.bar_of(sheet.tune) // 4, (0, 3))]
    assert len(twice.song.parts) == len(piece.song.parts) + 1 and np.array_equal(voice.onset, tune.onset)
    intervals = (voice.pitch - tune.pitch) * (1 if above else -1)
    assert set(intervals) <= {3, 4, 5, 7, 8, 9} and np.isin(intervals, (3, 4, 8, 9)).mean() > 0.7
    on_chord = [[note.pitch % 12 in sheet.harmony.chord_at(note.onset).tones for note in x] for x in (tune, voice)]
    assert all(ours for theirs, ours in zip(*on_chord, strict=True) if theirs)


def test_a_chord_typed_under_a_bare_melody_sounds_and_so_do_the_rest():
    sheet = example("Ode to Joy")
    song = melody_alone(sheet.song, sheet.melody)
    piece = Piece(1, replace(sheet, song=song, melody=replace(sheet.melody, part=0, confidences=())))
    assert chords.are_played(piece) and not chords.are_played(Piece(1, sheet))
    rechord = partial(corrections.with_progression, bars=range(1), progression=parse_chords("Bm"))
    blocks = chords.played(piece, rechord).song.parts[-1].notes
    assert set(blocks.starting_in(0, 1).pitch % 12) == {11, 2, 6} and blocks.end.max() == song.bar_lines[-1]


def test_the_chords_on_offer_hold_the_tune():
    sheet = lead_sheet("E4:2 C4:2 | G4:4", "C G")
    offered = [chord.symbol(Key()) for chord in chords.suiting(sheet, 0, 1920)]
    assert offered[0] == "Am" and "C" not in offered and "Fm" not in offered[:5]


@pytest.mark.parametrize(
    ("symbol", "key", "numeral"),
    [("Dm7", Key(), "ii7"), ("Bb", Key(), "bVII"), ("E7", Key(9, True), "V7"), ("Fmaj7", Key(9, True), "VImaj7")],
)
def test_a_numeral_reads_back_as_its_chord(symbol, key, numeral):
    chord = parse_chord(symbol)
    assert chord.numeral(key) == numeral
    assert chords_in_key(
        parse_chords(f"{Chord(key.tonic, 'min' if key.minor else 'maj').numeral(key)} {numeral}"), key
    )[1] == (chord,)
