from dataclasses import replace
from itertools import accumulate

import mido
import pytest
from hypothesis import assume, given

from melograft.engine.errors import UnwritableFile
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import export_notices, write_midi
from melograft.engine.music import keyswitches
from melograft.engine.music.controls import BANK, CONTROLLER, VOLUME, Controls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.time import Metre, MetreChange, Timeline
from tests.engine.strategies import songs

FLUTE = Part("Flute", Notes([Note(0, 480, 72), Note(480, 480, 72)]), program=73)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("written") / "song.mid"


def as_mido_reads(song, path, **options):
    """Each track as pairs of tick and message."""
    write_midi(song, path, **options)
    midi = mido.MidiFile(path, charset="utf-8")
    assert (midi.type, midi.ticks_per_beat) == (1, song.ticks_per_quarter)
    return [list(zip(accumulate(message.time for message in track), track, strict=True)) for track in midi.tracks]


@given(song=songs)
def test_a_written_song_opens_as_the_same_song(song, path):
    assume(all(len(set(part.struck.pitch)) == len(part.notes) for part in song.parts))
    write_midi(song, path)
    again = read_midi(path)
    assert (again.notices, again.key_signature) == ((), song.key_signature)
    assert again.bar_lines.tolist() == song.bar_lines.tolist()
    assert again.timeline.seconds_at(song.end) == pytest.approx(song.timeline.seconds_at(song.end))
    for written, read in zip(song.parts, again.parts, strict=True):
        assert (read.name, read.program, read.drums) == (written.name, written.program, written.drums)
        switches, controls = keyswitches.apart(read.controls)  # which random notes can look like
        assert Notes.joined([read.struck, switches]).replaced(id=0) == written.struck.replaced(id=0)
        assert [c for c in controls if c[1:3] != (CONTROLLER, BANK)] == list(
            written.controls.starting_in(0, song.end + 1)
        )


@given(song=songs)
def test_mido_finds_the_same_notes_and_every_track_ends_on_the_last_bar_line(song, path):
    tracks = as_mido_reads(song, path)
    assert {track[-1][0] for track in tracks} == {song.bar_lines[-1]}
    for part, track in zip(song.parts, tracks[1:], strict=True):
        ons = [(tick, m.note, m.velocity, m.channel == 9) for tick, m in track if m.type == "note_on"]
        offs = {(tick, m.note) for tick, m in track if m.type == "note_off"}
        assert ons == [(note.onset, note.pitch, note.velocity, part.drums) for note in part.struck]
        assert offs == {(note.onset + note.duration, note.pitch) for note in part.struck}


def test_the_examples_are_read_as_mido_reads_them(examples):
    for example in examples.values():
        song = read_midi(example)
        theirs = [sum(m.type == "note_on" for m in track) for track in mido.MidiFile(example).tracks[1:]]
        assert [len(part.notes) for part in song.parts] == theirs
        assert song.timeline.seconds_at(song.bar_lines[-1]) == pytest.approx(mido.MidiFile(example).length)


def test_the_bank_comes_before_the_program_and_a_note_ends_before_its_pitch_is_struck_again(path):
    part = replace(FLUTE, controls=Controls([(0, CONTROLLER, VOLUME, 90), (0, CONTROLLER, BANK, 8)]))
    _, track = as_mido_reads(Song("", (part,)), path)
    sent = [(tick, *message.bytes()[:2]) for tick, message in track if not message.is_meta]
    assert sent[:3] == [(0, 0xB0, BANK), (0, 0xC0, 73), (0, 0xB0, VOLUME)]
    assert sent[3:] == [(0, 0x90, 72), (480, 0x80, 72), (480, 0x90, 72), (960, 0x80, 72)]


def test_each_of_twenty_parts_gets_a_channel_of_its_own_on_some_port(path):
    tracks = as_mido_reads(Song("", (FLUTE,) * 20), path)[1:]
    places = {(track[1][1].port, track[2][1].channel) for track in tracks}
    assert len(places) == 20 and all(channel != 9 for _, channel in places)


def test_a_second_port_gets_a_notice():
    assert export_notices(Song("", (FLUTE,) * 15)) == []
    assert "2 MIDI ports" in export_notices(Song("", (FLUTE,) * 16))[0]


def test_a_bar_cut_short_by_a_change_of_metre_gets_a_metre_of_its_own(path):
    timeline = Timeline(metres=(MetreChange(0, Metre(4, 4)), MetreChange(480, Metre(3, 4))))
    conductor, _ = as_mido_reads(Song("", (FLUTE,), timeline), path)
    written = [(tick, m.numerator, m.denominator) for tick, m in conductor if m.type == "time_signature"]
    assert written == [(0, 1, 4), (480, 3, 4)]


def test_lyrics_and_markers_are_kept(path):
    song = Song("", (FLUTE,), lyrics=(Text(0, "Ô"), Text(480, "nuit")), markers=(Text(0, "Verse"),))
    write_midi(song, path)
    assert (read_midi(path).lyrics, read_midi(path).markers) == (song.lyrics, song.markers)


def test_notes_only_leaves_a_daws_tempo_and_instruments_alone(path):
    part = replace(FLUTE, controls=Controls([(0, CONTROLLER, VOLUME, 90)]))
    kinds = {m.type for track in as_mido_reads(Song("", (part,)), path, notes_only=True) for _, m in track}
    assert kinds == {"time_signature", "track_name", "note_on", "note_off", "end_of_track"}


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UnwritableFile, match="nowhere"):
        write_midi(Song("", (FLUTE,)), tmp_path / "nowhere" / "song.mid")
