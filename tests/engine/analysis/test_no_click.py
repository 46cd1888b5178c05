from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.analysis.sheet import analyse
from melograft.engine.analysis.timing.no_click import with_its_own_beats
from melograft.engine.editing.reading import with_detected
from melograft.engine.editing.timing import with_bar_one_at, with_beats_recounted
from melograft.engine.files.midi_in import read_midi
from melograft.engine.jobs.work import detect
from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN, Controls
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.time import Metre
from melograft.resources.examples import example_paths
from tests.engine.analysis.free_playing import freely, seconds_of


@pytest.mark.parametrize(("count", "bpm", "start"), [(4, 78, 1.3), (4, 70, 0)])
def test_free_playing_gets_its_bars_and_metre(count, bpm, start):
    song, downbeats = freely(count, bpm, start)
    sheet = analyse(song)
    lines = sheet.song.timeline.seconds_at(sheet.song.bar_lines)
    assert lines[lines > downbeats[0] - 0.07][: len(downbeats)] == pytest.approx(downbeats, abs=0.07)
    assert sheet.song.metre == Metre(count, 4) and sheet.song.bpm == pytest.approx(bpm, rel=0.1)
    assert "found by ear" in sheet.remarks[0]
    assert with_its_own_beats(sheet.song) is None


def test_all_that_sounds_keeps_its_time():
    song, _ = freely()
    part = replace(
        song.parts[0],
        controls=Controls([(5000, CONTROLLER, SUSTAIN, 127)]),
        note_controls=NoteControls([(9, 200, BEND, 0, 70)]),
    )
    song = replace(song, parts=(part,), lyrics=(Text(7000, "la"),), markers=(Text(9000, "Verse"),))

    def others(song):
        part = song.parts[0]
        bend = part.notes.with_ids([9]).onset[0] + part.note_controls.table[0, 1]
        return song.timeline.seconds_at([part.controls.table[0, 0], bend, song.lyrics[0].tick, song.markers[0].tick])

    heard = with_its_own_beats(song)
    assert seconds_of(heard) == pytest.approx(seconds_of(song), abs=0.002)
    assert others(heard) == pytest.approx(others(song), abs=0.002)


@pytest.mark.parametrize("path", example_paths(), ids=lambda path: path.stem)
def test_a_right_grid_is_left_alone_though_it_is_played_loosely_and_late(path):
    song, rng = read_midi(path), np.random.default_rng(0)
    notes = song.parts[0].notes
    loose = notes.replaced(onset=(notes.onset + rng.normal(0.05, 0.04, len(notes)) * song.ticks_per_quarter).clip(0))
    assert with_its_own_beats(song) is None
    assert with_its_own_beats(replace(song, parts=(Part("", loose),))) is None


def test_the_window_takes_the_found_beats_on_its_first_reading_alone():
    song, _ = freely()
    piece = Piece.unread(1, song)
    for _ in range(2):
        asked = frozenset({Detection.MELODY}) if Detection.MELODY in piece.pending else piece.pending
        piece = with_detected(piece, piece, next(detect(piece.sheet, asked)))
    assert piece.song == with_its_own_beats(song) and piece.sheet.form.bar_count == piece.song.bar_count
    assert next(detect(Piece.unread(1, song).sheet, frozenset({Detection.CHORDS}))).song == song


@pytest.mark.parametrize("factor", [0.5, 2])
def test_found_bars_are_halved_or_doubled_with_no_change_of_sound(factor):
    song = with_its_own_beats(freely()[0])
    recounted = with_beats_recounted(Piece.unread(1, song), factor).song
    assert seconds_of(recounted) == pytest.approx(seconds_of(song), abs=0.003)
    assert (recounted.bpm, recounted.metre) == (song.bpm * factor, song.metre)
    few, many = sorted((each.timeline.seconds_at(each.bar_lines[1:-1]) for each in (song, recounted)), key=len)
    assert np.isin(few.round(2), many.round(2)).all() and len(many) >= 2 * len(few) - 2


def test_found_bars_are_moved_by_starting_bar_one_elsewhere():
    song = with_its_own_beats(freely()[0])
    note = song.pitched_notes.starting_in(song.bar_lines[1] + 400, song.end)[:1]
    moved = with_bar_one_at(Piece.unread(1, song), int(note.onset[0]))
    assert moved.song.pitched_notes.with_ids(note.id).onset[0] == moved.song.bar_lines[moved.lead_in]


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([0, 30, 100, 5000]), st.sampled_from([90, 400, 4000]))
def test_any_noodling_keeps_its_sound(seed, start, pace):
    rng = np.random.default_rng(seed)
    onset = start + np.append(0, rng.exponential(pace, 69).cumsum())
    rows = np.column_stack([onset, rng.integers(1, 900, 70), rng.integers(30, 100, 70), np.full(70, 80), range(70)])
    song = Song("", (Part("", Notes(rows)),))
    heard = with_its_own_beats(song) or song
    assert seconds_of(heard) == pytest.approx(seconds_of(song), abs=0.013)
    assert all(10 <= bpm <= 2000 for _, bpm in heard.timeline.tempos) and (np.diff(heard.bar_lines) > 0).all()
