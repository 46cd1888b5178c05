import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.analysis.sheet import analyse
from melograft.engine.errors import NoMelody
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.recording.capture import capture, reread
from melograft.engine.music.controls import CONTROLLER, SUSTAIN
from melograft.engine.music.harmony import Key
from melograft.engine.music.time import Metre

HOOK = [(0, 1, 64), (1, 0.5, 67), (1.5, 0.5, 69), (2, 1.5, 67), (3.5, 0.5, 64), (4, 1, 62), (5, 0.5, 64)]
HOOK += [(5.5, 0.5, 62), (6, 2, 60)]
WALTZ = [(3 * bar, 1, 43 + 5 * (bar % 2)) for bar in range(4)]
WALTZ += [(3 * bar + beat, 0.5, pitch) for bar in range(4) for beat in (1, 2) for pitch in (55, 60, 64)]
WALTZ += [(0, 2, 76), (2, 1, 74), (3, 3, 72), (6, 2, 79), (8, 1, 77), (9, 3, 76), (12, 3, 72), (12, 3, 48)]


def played(notes, bpm, start=50.0, seed=0):
    """Unevenly, and slowing down by about 5% over eight beats."""
    rng, messages = np.random.default_rng(seed), []
    errors = {beat: rng.normal(0, 0.015) for beat, _, _ in notes}
    for beat, length, pitch in notes:
        on, off = (start + 60 / bpm * at * (0.975 + at / 320) + errors[beat] for at in (beat, beat + 0.85 * length))
        messages += [(on + rng.normal(0, 0.005), Message(0, 0x90, pitch, 80)), (off, Message(0, 0x80, pitch))]
    return messages


def written(song):
    return [(note.onset / 480, note.duration / 480, note.pitch) for note in song.pitched_notes]


@pytest.mark.parametrize("bpm", [84, 104, 126])
def test_an_uneven_hook_is_written_down_with_its_tempo(bpm):
    song = capture(played(HOOK, bpm), 70, "Hook").song
    assert [(beat, pitch) for beat, _, pitch in written(song)] == [(beat, pitch) for beat, _, pitch in HOOK]
    assert song.metre == Metre(4, 4) and song.bar_count == 2 and len(song.timeline.tempos) == 1
    assert song.bpm == pytest.approx(bpm, rel=0.03)


def test_two_hands_give_the_metre_and_the_pickup():
    song = capture(played([(-1, 1, 72), *WALTZ], 132), 70, "Waltz").song
    assert song.metre == Metre(3, 4)
    assert [(beat, pitch) for beat, _, pitch in written(song)[:3]] == [(2, 72), (3, 43), (3, 76)]


def test_the_raw_song_keeps_the_times_that_were_played():
    messages = played(HOOK, 100)
    raw = capture(messages, 70, "Hook").raw
    received, onsets = raw.timeline.seconds_at(raw.pitched_notes.onset), np.array([at for at, _ in messages[::2]])
    assert received - received[0] == pytest.approx(onsets - onsets[0], abs=0.002)


def test_the_last_idea_is_taken_and_a_stray_key_is_not():
    messages = played(WALTZ, 120, start=10) + played(HOOK, 100) + played([(0, 1, 90)], 100, start=65)
    assert capture(messages, 70, "").song.pitched_notes.pitch.tolist() == [pitch for _, _, pitch in HOOK]


def test_a_wrong_tempo_is_corrected_from_the_raw_song():
    clip = capture(played(HOOK, 120), 70, "Hook")
    halved = reread(clip.raw, 60, Metre(4, 4)).song
    assert halved.bpm == pytest.approx(60, abs=2)
    assert np.diff(halved.pitched_notes.onset).tolist() == (np.diff(clip.song.pitched_notes.onset) // 2).tolist()


def test_a_pedal_that_came_up_late_comes_up_within_the_clip():
    pedal = [(49.5, Message(0, CONTROLLER, SUSTAIN, 127)), (57, Message(0, CONTROLLER, SUSTAIN, 0))]
    song = capture(played(HOOK, 100) + pedal, 70, "").song
    assert list(song.parts[0].controls) == [(0, CONTROLLER, SUSTAIN, 127), (8 * 480 - 1, CONTROLLER, SUSTAIN, 0)]


def test_silence_says_what_to_do():
    with pytest.raises(NoMelody, match="play a few notes"):
        capture([], 70, "")


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(0, 2.9), st.floats(0, 12)), min_size=3, max_size=12))
def test_any_fumbling_becomes_a_clip_with_every_key(strokes):
    onsets = np.cumsum([wait for wait, _ in strokes])
    messages = [(at, Message(0, 0x90, 40 + 3 * key, 80)) for key, at in enumerate(onsets)]
    messages += [(at + strokes[key][1], Message(0, 0x80, 40 + 3 * key)) for key, at in enumerate(onsets)]
    clip = capture(messages, 99, "")
    assert len(clip.song.pitched_notes) == len(clip.raw.pitched_notes) == len(strokes)
    assert all(10 < tempo.bpm < 600 for tempo in clip.raw.timeline.tempos)


def test_a_two_handed_clip_is_read_as_a_melody_over_chords_in_its_key():
    chords = [(48, 52, 55), (41, 48, 53, 57), (43, 50, 55, 59), (48, 52, 55)]
    left = [(4 * bar, 4, pitch) for bar, chord in enumerate(chords) for pitch in chord]
    tune = [76, 79, 76, 72, 77, 81, 77, 72, 74, 79, 74, 71, 72]
    sheet = analyse(capture(played([(beat, 1, pitch) for beat, pitch in enumerate(tune)] + left, 100), 70, "").song)
    assert sheet.tune.pitch.tolist() == tune and sheet.harmony.key == Key(0)
    assert [sheet.harmony.chord_at(tick).root for tick in sheet.song.bar_lines[:-1]] == [0, 5, 7, 0]
