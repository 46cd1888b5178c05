import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import MOST_BYTES, MOST_TEXT_BYTES, read_midi, song_from_bytes
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.harmony import Key
from melograft.engine.music.time import Metre
from melograft.resources.examples import example_paths
from tests.engine.files.handmade import C_THEN_E, beats, header, meta, midi, song_of, sysex, track

CLEAN = midi(track(C_THEN_E))
TWO_NOTES = [(0, 1, 60), (1, 1, 64)]
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "type 0": midi(track(C_THEN_E), kind=0),
    "inside RIFF": b"RIFF\x40\0\0\0RMIDdata\x2a\0\0\0" + CLEAN,
    "after a MacBinary header": bytes(128) + CLEAN,
    "trailing junk": CLEAN + b"\x1a" * 77,
    "an unknown chunk": header() + b"XFIH\0\0\0\2hi" + track(C_THEN_E),
    "too few tracks listed": header(tracks=1) + track() + track(C_THEN_E),
    "a track length too long": midi(track(length=9999), track(C_THEN_E)),
    "a track length too short": midi(track(C_THEN_E, length=5)),
    "no end of track": midi(track(C_THEN_E, end=b"")),
    "running status and velocity 0": midi(track("00 90 3C 50  60 3C 00  00 40 50  60 40 00")),
    "running status across a meta": midi(track("00 90 3C 50  60 3C 00", meta(1, b"hi"), "00 40 50  60 40 00")),
    "running status across sysex": midi(track("00 90 3C 50  60 3C 00", sysex("7E"), "00 40 50  60 40 00")),
    "a velocity over 127": midi(track("00 90 3C C8  60 80 3C 00  00 90 40 50  60 80 40 00")),
    "spare note-offs": midi(track("00 80 3C 00  00 80 40 00", C_THEN_E, "00 80 40 00")),
    "clock and song position messages": midi(track("00 F8  00 F2 01 02", C_THEN_E)),
    "an impossible key": midi(track(meta(0x59, b"\x0c\xff"), meta(0x59, b""), C_THEN_E)),
    "an event long after the last note": midi(track(C_THEN_E, "FF FF FF 7F B0 07 64")),
    "Live 9's delta of five bytes": midi(track("00 90 3C 50  60 80 3C 00  8F FF FF FF 00 90 40 50  60 80 40 00")),
    "a delta padded to five bytes": midi(track("00 90 3C 50  80 80 80 80 60 80 3C 00  00 90 40 50  60 80 40 00")),
    "MTrk inside a text": midi(track(meta(1, b"MTrk"), C_THEN_E)),
    "SMPTE time": midi(track(C_THEN_E), division=0xE808),  # 24 frames of 8 ticks: 96 ticks a beat at 120 bpm
}


@pytest.mark.parametrize("data", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_harmless_oddity_gives_the_same_notes_and_no_notice(data):
    song = song_from_bytes(data, "test")
    assert (beats(song), song.bar_count, song.notices) == (TWO_NOTES, 1, ())


@pytest.mark.parametrize(
    ("data", "notice"),
    [
        (header(tracks=3) + track(C_THEN_E), "lists 3 tracks but holds 1"),
        (midi(track(C_THEN_E, "00 90 43 50"))[:-5], "cut short in track 1"),
        (midi(track(meta(0x51, bytes(3)), C_THEN_E)), "impossible tempo"),
        (midi(track(meta(0x58, b"\0\2\x18\x08"), C_THEN_E)), "impossible metre"),
        (midi(track("00 90 3C 50  60 80 3C 00  00 90 40 50")), "never ended"),
    ],
)
def test_a_repair_keeps_the_notes_and_is_named(data, notice):
    song = song_from_bytes(data, "test")
    assert beats(song) == TWO_NOTES
    assert len(song.notices) == 1 and notice in song.notices[0]
    assert (song.bpm, song.metre) == (120, Metre(4, 4))


def test_type_2_patterns_are_laid_end_to_end():
    song = song_of(track(C_THEN_E), track(C_THEN_E), kind=2)
    assert beats(song, 1) == [(2, 1, 60), (3, 1, 64)]
    assert "type 2" in song.notices[0]


def test_overlapping_notes_of_one_pitch_end_in_the_order_that_they_began():
    song = song_of(track("00 90 3C 50  60 90 3C 50  60 80 3C 00  30 80 3C 00"))
    assert beats(song) == [(0, 2, 60), (1, 1.5, 60)]


def test_a_hanging_note_ends_at_the_next_note_of_its_pitch():
    assert beats(song_of(track("00 90 3C 50  60 90 3C 50  60 80 3C 00"))) == [(0, 1, 60), (1, 1, 60)]


def test_a_part_is_a_track_and_a_channel_whatever_its_programs():
    second_channel = "00 91 30 50  60 81 30 00"
    song = song_of(track("00 C0 49", C_THEN_E, "00 C0 41", C_THEN_E, second_channel), track("00 C0 18", C_THEN_E))
    places = [(part.track, part.channel, part.program, len(part.notes)) for part in song.parts]
    assert places == [(0, 0, 0x49, 4), (0, 1, 0, 1), (1, 0, 0x18, 2)]


def test_a_set_up_track_serves_the_parts_on_its_channel():
    (part,) = song_of(track("00 C0 49  00 B0 07 40"), track(C_THEN_E)).parts
    assert (part.program, list(part.controls)) == (0x49, [(0, 0xB0, 7, 0x40)])


@pytest.mark.parametrize(
    ("set_up", "drums"),
    [
        (sysex("41 10 42 12 40 11 15 02 18"), True),  # GS: part 1 is a rhythm part
        (sysex("43 10 4C 08 00 07 02"), True),  # XG: part 1 is in drum mode
        (sysex("43 10 4C 00 00 7E 00") + bytes.fromhex("00 B0 00 7F"), True),  # XG on, then its drum bank
        ("00 B0 00 78", True),  # the GM2 drum bank
        ("00 B0 00 7F", False),  # without XG, bank 127 is the MT-32's pitched sounds
    ],
)
def test_drums_are_whatever_the_set_up_messages_make_them(set_up, drums):
    assert song_of(track(set_up, C_THEN_E)).parts[0].drums is drums


@pytest.mark.parametrize(("last_beat", "bars"), [(8, 2), (16, 4), (9, 1), (400, 1)])
def test_a_loop_keeps_the_silent_bars_that_its_end_of_track_marks(last_beat, bars):
    assert song_of(track(C_THEN_E, end=meta(0x2F, b"", delta=96 * (last_beat - 2)))).bar_count == bars


@pytest.mark.parametrize("minor", [False, True])
@pytest.mark.parametrize("sharps", range(-7, 8))
def test_a_key_signature_keeps_its_spelling(sharps, minor, tmp_path):
    signature = meta(0x59, sharps.to_bytes(signed=True) + bytes([minor]))
    write_midi(song_of(track(signature, C_THEN_E)), tmp_path / "again.mid")
    assert signature in (tmp_path / "again.mid").read_bytes()


def test_tempo_metre_and_key_come_from_any_track():
    conductor = track(meta(0x51, (750_000).to_bytes(3)), meta(0x58, b"\6\3\x24\x08"), meta(0x59, b"\xfd\1"))
    song = song_of(track(C_THEN_E), conductor)
    assert (song.bpm, song.metre, song.key_signature) == (80, Metre(6, 8), Key(0, minor=True))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("主旋律 ピアノ", "cp932"),
        ("主旋律 钢琴", "gbk"),
        ("멜로디 피아노", "cp949"),
        ("Мелодия Бас", "cp1251"),
        ("Flûte Mélodie", "cp1252"),
        ("Trompette en Si♭", "utf-8"),
        ("Mélodie", "utf-8-sig"),
    ],
)
def test_names_are_read_in_the_encodings_that_sequencers_write(name, encoding):
    assert song_of(track(meta(3, name.encode(encoding) + b"\0"), C_THEN_E)).parts[0].name == name


def test_a_name_keeps_its_markup_as_text_but_loses_control_characters_and_endless_tails():
    song = song_of(track(meta(3, b"<b>a/b</b>\x1b[2J\r\n"), C_THEN_E), track(meta(3, b"x" * 99_999), C_THEN_E))
    assert [part.name for part in song.parts] == ["<b>a/b</b> [2J", "x" * MOST_TEXT_BYTES]


def test_karaoke_syllables_are_lyrics_and_their_header_is_not():
    song = song_of(track(meta(1, b"@TTitle"), meta(1, b"\\Hel"), meta(1, b"lo", delta=96)), track(C_THEN_E))
    assert song.lyrics == ((0, "Hel"), (song.ticks_per_quarter, "lo"))


REFUSED = {
    "it is empty": lambda: b"",
    "not a MIDI file": lambda: b"<html>404</html>",
    "no notes": lambda: midi(track("00 B0 07 64")),
    "no time resolution": lambda: midi(track(C_THEN_E), division=0),
    "larger than 16 MB": lambda: CLEAN + bytes(MOST_BYTES),
    "more than 1,000 tracks": lambda: midi(*[track()] * 1001),
    "more than 256 parts": lambda: midi(*[track(C_THEN_E)] * 257),
    "more than 500,000 notes": lambda: midi(track("00 90 3C 50", b"\0\x3c\x50" * 500_000)),
    "longer than 20,000 bars": lambda: midi(track("FF FF FF 7F B0 07 64" * 5000, C_THEN_E), division=1),
    "more controller events": lambda: midi(track("00 B0 07 64", b"\0\7\x64" * 20_000), *[track(C_THEN_E)] * 256),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(cause, tmp_path):
    (tmp_path / "song.mid").write_bytes(REFUSED[cause]())
    with pytest.raises(UnreadableMidi, match=f"song.mid.*{cause}"):
        read_midi(tmp_path / "song.mid")


def test_a_missing_file_and_a_folder_are_refused_by_name(tmp_path):
    for path, name in ((tmp_path / "gone.mid", "gone.mid"), (tmp_path, tmp_path.name), (".", r"\.")):
        with pytest.raises(UnreadableMidi, match=f"open {name}:"):
            read_midi(path)


@st.composite
def damaged_files(draw):
    data = bytearray(draw(st.sampled_from([*SAME_AS_CLEAN.values(), example_paths()[0].read_bytes()])))
    debris = st.binary(max_size=6) | st.sampled_from(
        [b"MTrk", b"\xff\xff\xff\x7f", b"\0\xff\x58\4\7\5", b"\0\xff\x51\3"]
    )
    for _ in range(draw(st.integers(1, 6))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.sampled_from([0, 1, 2, 4, 10_000]))] = draw(debris)
    return bytes(data)


@given(data=damaged_files())
def test_a_damaged_file_is_refused_or_gives_a_song_that_can_be_saved_and_opened_again(data, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "damaged.mid"
    song = None
    with contextlib.suppress(UnreadableMidi):
        song = song_from_bytes(data, "test")
    if song:
        write_midi(song, path)
        assert [len(part.notes) for part in read_midi(path).parts] == [len(part.notes) for part in song.parts]
