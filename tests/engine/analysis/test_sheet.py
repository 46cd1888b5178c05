from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.analysis.barring import in_metre
from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, Timeline
from tests.engine.analysis.written import BAR, CHORUS, CHORUS_CHORDS, QUARTER, VERSE, VERSE_CHORDS, band, song

SONG = song(VERSE + CHORUS, *band(VERSE_CHORDS + CHORUS_CHORDS))


def with_onsets(move):
    return replace(SONG, parts=tuple(replace(p, notes=p.notes.replaced(onset=move(p.notes.onset))) for p in SONG.parts))


def test_the_examples_are_heard_in_their_own_keys_with_no_help_from_the_signature(examples):
    for path in examples.values():
        played = read_midi(path)
        assert analyse(replace(played, key_signature=None)).harmony.key == played.key_signature, path.stem


def test_a_plain_song_draws_no_remark():
    sheet = analyse(SONG)
    assert (sheet.song, sheet.tune, sheet.remarks) == (SONG, SONG.parts[0].notes, ())


@pytest.mark.parametrize(
    ("move", "remark"),
    [
        (lambda onset: onset + 80 * (onset % QUARTER > 0), "swings"),
        (lambda onset: onset + np.random.default_rng(0).integers(0, 90, len(onset)), "loosely"),
        (lambda onset: onset + QUARTER, "beat 2"),
    ],
)
def test_odd_timing_is_remarked_on(move, remark):
    played = with_onsets(move)
    sheet = analyse(played)
    assert [remark in text for text in sheet.remarks] == [True] and sheet.song == played


def test_bars_of_one_beat_give_way_to_bars_found_by_ear(examples):
    played = in_metre(with_onsets(lambda onset: onset + 3 * QUARTER), Metre(1, 4))
    sheet = analyse(played)
    assert sheet.song.parts == played.parts and "1/4" in sheet.remarks[0]
    assert sheet.song.bar_lines[:3].tolist() == [0, 3 * QUARTER, 3 * QUARTER + BAR]
    waltz = read_midi(examples["Amazing Grace"])
    assert np.array_equal(analyse(in_metre(waltz, Metre(1, 4))).song.bar_lines, waltz.bar_lines)


def test_a_melody_that_is_given_is_kept_even_if_empty():
    sheet = analyse(SONG, Melody())
    assert sheet.melody == Melody() and not any(phrase.sung for phrase in sheet.form.phrases)


@pytest.mark.parametrize("seed", range(40))
def test_any_notes_in_any_metres_give_spans_in_order_that_cover_the_song(seed):
    rng = np.random.default_rng(seed)
    end = int(rng.choice([1, 500, 5000, 60_000]))

    def part():
        rows = rng.integers((0, 1, 0, 1, 0), (end, 3000, 128, 128, 1), (rng.choice([1, 3, 80]), 5))
        return Part(str(rng.choice(["", "Chords"])), Notes(rows), int(rng.integers(128)), rng.random() < 0.2)

    ticks = np.union1d(0, rng.integers(0, end, rng.integers(4))).tolist()
    metres = tuple(MetreChange(t, Metre(int(rng.choice([1, 3, 7, 64])), 2 ** int(rng.integers(6)))) for t in ticks)
    played = Song("Noise", (part(), part()), Timeline(metres=metres)).numbered()
    sheet = analyse(played, Melody(frozenset(played.parts[0].notes.as_line().id.tolist()), 0))
    keys, phrases = sheet.harmony.keys, sheet.form.phrases
    assert [key.start for key in keys] + [sheet.song.bar_lines[-1]] == [0] + [key.end for key in keys]
    assert [bar for phrase in phrases for bar in phrase.span] == list(range(sheet.song.bar_count))
    assert all(a < b for a, b, _ in sheet.harmony.chords)
    assert np.diff([tick for span in sheet.harmony.chords for tick in span[:2]]).min(initial=0) >= 0
    assert all(echo.source < echo.bar for echo in sheet.form.echoes)
    assert any(phrase.sung for phrase in phrases) == bool(sheet.tune)
