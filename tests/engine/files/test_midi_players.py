import io
from dataclasses import replace

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.files.midi_in import song_from_bytes
from melograft.engine.files.midi_out import export_notices
from melograft.engine.melody.find import find_melody
from melograft.engine.music.melody_alone import melody_alone
from melograft.engine.music.notes import Note, Notes
from tests.engine.files.saved import (
    BASS,
    KEYS,
    KIT,
    QUARTER,
    TUNE,
    bend,
    controller,
    exported,
    file_of,
    notes,
    opened,
    parameter,
    performance,
    pitches,
    program,
    track,
)

ZONE = parameter(6, 15)
OPEN_STRINGS = (64, 59, 55, 50, 45, 40)
LOW_TUNE = [(at, length, pitch - 12) for at, length, pitch in TUNE]
STRUMS = [(bar * 2, 1.9, pitch + bar % 3) for bar in range(8) for pitch in (64, 59, 56, 52, 47, 40)]


def expressive(played, channels):
    """Each note on the next channel, with a scoop, a swell and a timbre of its own."""
    events = []
    for index, (at, length, pitch) in enumerate(played):
        channel = channels[index % len(channels)]
        events += bend(-0.001 * (index % 5 + 1), channel, at) + controller(74, 20 + index % 90, channel, at)
        events += notes([(at, length, pitch)], channel) + bend(0.001 * (index % 3), channel, at + length / 4)
        events.append((at + length / 2, mido.Message("aftertouch", value=30 + index % 90, channel=channel)))
    return events


def on_strings(played, first_channel=0):
    string = {pitch: next(i for i, low in enumerate(OPEN_STRINGS) if pitch >= low) for _, _, pitch in played}
    return [notes([x for x in played if string[x[2]] == i], first_channel + i) for i in range(6)]


def by_pitch(played):
    return {pitch: [x for x in played if x[2] == pitch] for _, _, pitch in played}


ONE_PLAYER = {
    "MPE": (TUNE, [track("Synth", ZONE, expressive(TUNE, range(1, 16)))]),
    "MPE's upper zone": (TUNE, [track("", parameter(6, 4, 15), expressive(TUNE, range(11, 15)))]),
    "MPE declared in another track": (TUNE, [track("", ZONE), track("Synth", expressive(TUNE, range(1, 16)))]),
    "MPE undeclared": (TUNE, [track("Synth", expressive(TUNE, range(1, 16)))]),
    "MPE on two channels": (TUNE, [track("Synth", expressive(TUNE, (1, 2)))]),
    "MPE chords": (KEYS, [track("Pad", expressive(KEYS, range(1, 9)))]),
    "strings": (LOW_TUNE, [track("", *(program(25, c) for c in range(6)), *on_strings(LOW_TUNE))]),
    "strings with no program": (LOW_TUNE, [track("Guitar", *on_strings(LOW_TUNE, 10))]),
    "strummed strings with no name": (STRUMS, [track("", *on_strings(STRUMS))]),
    "a track a string": (STRUMS, [track(f"Guitar {i}", x) for i, x in enumerate(on_strings(STRUMS))]),
    "a track a pitch": (TUNE, [track(f"Harp {pitch}", notes(x)) for pitch, x in by_pitch(TUNE).items()]),
    "a nameless track a pitch": (BASS, [track("", notes(x)) for x in by_pitch(BASS).values()]),
    "two hands": (TUNE + BASS, [track("Piano RH", notes(TUNE)), track("Piano LH", notes(BASS, 1))]),
    "two staves": (TUNE + BASS, [track("Piano", notes(TUNE)), track("", notes(BASS))]),
}


@pytest.mark.parametrize(("played", "tracks"), ONE_PLAYER.values(), ids=ONE_PLAYER)
def test_one_player_is_one_part_and_is_exported_as_played(played, tracks, tmp_path):
    song = opened(*tracks)
    (part,) = song.parts
    assert (pitches(part.notes), part.drums) == (pitches(played), False)
    data = exported(song, tmp_path)
    assert performance(data) == performance(file_of(*tracks))
    assert [pitches(part.notes) for part in song_from_bytes(data, "").parts] == [pitches(played)]


@pytest.mark.parametrize("case", ["MPE", "strings", "a track a pitch", "two hands"])
def test_the_whole_tune_is_found(case):
    played, tracks = ONE_PLAYER[case]
    song = opened(*tracks)
    assert pitches(melody_alone(song, find_melody(song)).parts[0].notes) == pitches(played[: len(TUNE)])


_VOICES = [[(at, length, pitch - drop) for at, length, pitch in TUNE[i:]] for i, drop in enumerate((0, 4, 9, 15))]
SEVERAL_PLAYERS = {
    "a band in one track": (3, [track("", notes(TUNE), notes(KEYS, 1), notes(BASS, 2))]),
    "a choir in one track": (4, [track("", *(notes(voice, i) for i, voice in enumerate(_VOICES)))]),
    "an echo": (2, [track("", notes(TUNE), notes([(at + 0.5, *rest) for at, *rest in TUNE], 1))]),
    "a verse each": (2, [track("", notes(TUNE[:12]), notes(TUNE[12:], 1))]),
    "a piano's tune and chords": (2, [track("Melody", notes(TUNE)), track("Piano", notes(KEYS))]),
    "a piano and nameless drums": (2, [track("Piano", notes(TUNE)), track("", notes(KIT))]),
    "a stereo pair": (2, [track("Synth Left", notes(TUNE)), track("Synth Right", notes(TUNE))]),
    "MPE in a band": (
        3,
        [track("", ZONE, expressive(TUNE, range(1, 16))), track("", notes(BASS, 2)), track("", notes(KIT, 9))],
    ),
}


@pytest.mark.parametrize(("count", "tracks"), SEVERAL_PLAYERS.values(), ids=SEVERAL_PLAYERS)
def test_several_players_stay_apart(count, tracks):
    assert len(opened(*tracks).parts) == count


def test_mpe_shares_one_port_with_a_band_and_no_channel(tmp_path):
    _, tracks = SEVERAL_PLAYERS["MPE in a band"]
    song = opened(*tracks)
    data = exported(song, tmp_path)
    used = [{m.channel for m in x if not m.is_meta} for x in mido.MidiFile(file=io.BytesIO(data)).tracks[1:]]
    assert used == [set(range(9)), {10}, {9}]
    assert (performance(data), export_notices(song)) == (performance(file_of(*tracks)), [])


def test_a_glide_is_heard_by_mpes_wide_bend_range():
    glide = notes([(0, 2, 60)], 1) + bend(7 / 48, 1, 0.1) + notes([(0, 2, 48)], 2)
    assert pitches(opened(track("", ZONE, glide)).parts[0].notes) == [(0, 48), (0, 67)]


@given(order=st.permutations(range(8)), copied=st.integers(0, 7))
def test_expression_follows_notes_that_are_moved_copied_and_transposed(order, copied, tmp_path_factory):
    played = [(beat, 0.9, 60 + beat) for beat in range(8)]
    data = file_of(track("", ZONE, expressive(played, range(1, 16))))
    song = song_from_bytes(data, "")
    (part,) = song.parts
    moved = Notes([list(part.notes)[old]._replace(onset=new * QUARTER) for new, old in enumerate([*order, copied])])
    song = replace(song, parts=(replace(part, notes=moved),)).numbered(50).transposed(2)

    def courses(data, shift):
        return {
            (key + shift, start, *((at - tick, *x) for at, *x in rest))
            for tick, key, (start, *rest) in performance(data)
        }

    assert courses(exported(song, tmp_path_factory.getbasetemp()), 0) == courses(data, 2)


def test_a_new_note_starts_from_rest(tmp_path):
    song = opened(*ONE_PLAYER["MPE"][1])
    (part,) = song.parts
    longer = replace(part, notes=Notes([*part.notes, Note(33 * QUARTER, QUARTER, 60, 90, song.next_id)]))
    assert performance(exported(replace(song, parts=(longer,)), tmp_path))[-1] == (33 * QUARTER, 60, [(0, 0, 64)])
