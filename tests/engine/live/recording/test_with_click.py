import pytest

from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.tempo import Taps, at_tempo
from melograft.engine.live.recording.with_click import Recording, blank_song
from melograft.engine.music.time import Metre
from tests.engine.live.tunes import line, song

BLANK = blank_song(100, Metre(), 480)


def recorded(notes, backing=BLANK, loop=None, now=64):
    messages = [(at, Message(0, 0x90, pitch, 77)) for at, _, pitch in notes]
    messages += [(at + length, Message(0, 0x90, pitch, 0)) for at, length, pitch in notes if length]
    return Recording(backing, loop, 0, messages).clip("Idea", now)


def written(music):
    return [(note.onset, note.duration, note.pitch) for note in music.parts[-1].notes]


def test_the_raw_song_is_kept_behind_the_quantised_one():
    clip = recorded([(-0.04, 0.9, 60), (1.05, 0.4, 62), (1.48, 0.2, 64)])
    assert written(clip.song) == [(0, 480, 60), (480, 240, 62), (720, 120, 64)]
    assert [onset for onset, _, _ in written(clip.raw)] == [0, 504, 710]
    assert clip.song.bpm == 100 and set(clip.song.pitched_notes.velocity) == {77}


def test_triplets_stay_triplets_beside_sixteenths():
    clip = recorded([(at, 0.2, 60) for at in (0.01, 0.27, 0.49, 0.73, 1.0, 1.35, 1.65, 2.02, 2.78)])
    assert clip.song.pitched_notes.onset.tolist() == [0, 120, 240, 360, 480, 640, 800, 960, 1320]


def test_legato_playing_is_written_without_overlaps_but_a_held_bass_stays():
    clip = recorded([(0, 2, 48), (0, 1.15, 60), (1, 0.65, 62), (1.5, 0.5, 64)])
    assert written(clip.song) == [(0, 960, 48), (0, 480, 60), (480, 240, 62), (720, 240, 64)]


def test_a_shuffle_stays_a_shuffle():
    clip = recorded([(beat + at, 0.25, 60) for beat in range(8) for at in (0, 0.68)])
    assert set(clip.song.pitched_notes.onset % 480) == {0, 320}


def test_a_note_in_the_count_in_is_a_pickup_and_empty_bars_before_the_first_note_go():
    assert recorded([(-1, 1, 55), (0, 1, 60)]).song.pitched_notes.onset.tolist() == [1440, 1920]
    assert recorded([(7.95, 1, 55), (9, 1, 60)]).song.pitched_notes.onset.tolist() == [0, 480]


def test_an_overdub_lays_each_pass_of_the_loop_over_the_song():
    backing = song(line(*[48] * 12))
    clip = recorded([(4, 1, 72), (7.5, 2, 74), (7.96, 1, 72), (10, 1, 76)], backing, loop=(4, 8))
    assert clip.song.parts[0] == backing.parts[0]
    assert written(clip.song) == [(1920, 480, 72), (2880, 480, 76), (3600, 240, 74)]
    assert len(set(clip.raw.pitched_notes.id)) == 16


def test_a_key_still_down_ends_with_the_recording_and_no_key_gives_no_clip():
    assert written(recorded([(0, 0, 60)], now=3).song) == [(0, 1440, 60)]
    assert recorded([]) is None


def test_a_new_tempo_keeps_the_songs_changes_in_proportion():
    slower = at_tempo(song(line(*[60] * 8), tempos=[(6, 60)]), 90)
    assert [bpm for _, bpm in slower.timeline.tempos] == [90, 45]


def test_tapping_gives_a_tempo_from_the_third_tap_and_forgets_after_a_pause():
    taps = Taps()
    assert [taps.tap(at) for at in (0, 1, 2, 9, 9.51, 10)] == [
        None,
        None,
        pytest.approx(60),
        None,
        None,
        pytest.approx(120),
    ]
