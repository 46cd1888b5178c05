import json
import os
import shlex
import sys
import wave
from dataclasses import replace

import mido
import pytest

from melograft import read_midi, write_midi
from melograft.engine.music.time import Metre, MetreChange
from tests.engine.analysis.free_playing import freely
from tests.engine.files.handmade import C_THEN_E, meta, midi, track

DRUMS_ONLY = midi(track("00 99 24 50  60 89 24 00" * 8))


def played(part):
    return [(note.onset, note.pitch) for note in part.notes]


def test_find_names_the_track_and_channel_of_the_tune(melograft):
    found = json.loads(melograft("find ode.mid --json").out)
    assert (found["file"], found["track"], found["channel"], found["name"]) == ("ode.mid", 2, 1, "Oboe")
    assert 0.5 < found["confidence"] <= 1 and found["runner_up"]["track"] != 2
    assert melograft("find ode.mid").out.startswith("ode.mid: track 2, channel 1 (Oboe), ")


def test_find_goes_on_past_bad_files_and_then_exits_with_1(melograft, here):
    (here / "a.mid").write_text("not music")
    (here / "deep").mkdir()
    (here / "deep" / "DRUMS.KAR").write_bytes(DRUMS_ONLY)
    (here / "notes.txt").write_text("not a song")
    reply = melograft("find . missing.mid --json", fails=True)
    rows = {os.path.basename(row["file"]): row for row in map(json.loads, reply.out.splitlines())}
    assert list(rows) == ["a.mid", "grace.mid", "green.mid", "ode.mid", "DRUMS.KAR", "missing.mid"]
    assert "not a MIDI file" in rows["a.mid"]["error"] and "missing.mid" in rows["missing.mid"]["error"]
    assert (reply.status, rows["DRUMS.KAR"]["track"], rows["ode.mid"]["track"]) == (1, None, 2)


def test_extract_writes_one_track_named_melody_at_the_notes_own_times(melograft):
    melograft("extract green.mid -o tune.mid")
    (tune,) = read_midi("tune.mid").parts
    assert (tune.name, played(tune)) == ("Melody", played(read_midi("green.mid").parts[1]))


def test_the_composer_can_name_another_part_as_the_melody(melograft):
    melograft("extract green.mid --part 4 -o tune.mid")
    assert played(read_midi("tune.mid").parts[0]) == played(read_midi("green.mid").parts[3])


def test_analyse_gives_key_parts_and_chords_and_phrases_that_cover_the_song(melograft):
    report = json.loads(melograft("analyse ode.mid --json").out)
    assert (report["key"], report["notices"], report["chords"][0]["label"]) == ("D:maj", [], "D:maj")
    assert report["parts"][1] == {"track": 2, "channel": 1, "name": "Oboe", "notes": 62, "drums": False, "melody": True}
    assert [chord["start"] for chord in report["chords"]] == [0, *(chord["end"] for chord in report["chords"][:-1])]
    assert [bar for p in report["phrases"] for bar in range(p["first_bar"], p["first_bar"] + p["bars"])] == [
        *range(1, 17)
    ]
    assert melograft("analyze ode.mid").out.startswith("ode: D major, 4/4, 112 bpm, 16 bars\n")


def test_analyse_names_verses_and_choruses_but_not_in_a_short_tune(melograft, examples):
    write_midi(read_midi(examples["Jingle Bells"]), "bells.mid")
    bells, ode = (json.loads(melograft(f"analyse {name}.mid --json").out)["phrases"] for name in ("bells", "ode"))
    assert [phrase["role"] for phrase in bells] == ["intro", "verse", "verse", "chorus", "chorus"]
    assert {phrase["role"] for phrase in ode} == {None}
    assert "\nB   chorus   21  | " in melograft("analyse bells.mid").out


def test_phrases_count_the_files_own_bars_even_in_a_useless_metre(melograft):
    song = read_midi("ode.mid")
    write_midi(replace(song, timeline=replace(song.timeline, metres=(MetreChange(0, Metre(1, 4)),))), "beats.mid")
    phrases = json.loads(melograft("analyse beats.mid --json").out)["phrases"]
    assert sum(phrase["bars"] for phrase in phrases) == 64
    assert phrases[0]["first_bar"] == 1


def test_a_repair_is_told_on_standard_error_and_in_the_json(melograft, here):
    (here / "cut.mid").write_bytes((here / "ode.mid").read_bytes()[:-50])
    reply = melograft("analyse cut.mid --json")
    assert "cut.mid: The file is cut short" in reply.err
    assert "cut short" in json.loads(reply.out)["notices"][0]


def test_a_hostile_track_name_stays_text_in_the_terminal(melograft, here):
    (here / "odd.mid").write_bytes(midi(track(meta(3, b"\x1b[31m[bold]red[/bold]\r"), C_THEN_E * 8)))
    shown = melograft("analyse odd.mid").out
    assert "[31m[bold]red[/bold]" in shown and not {"\x1b", "\r"} & set(shown)


def test_export_turns_a_damaged_type_0_file_into_clean_type_1(melograft, here):
    (here / "old.mid").write_bytes(midi(track(C_THEN_E, "00 91 30 C8", end=b""), kind=0) + b"junk")
    melograft("export old.mid -o new.mid")
    assert (mido.MidiFile("new.mid").type, read_midi("new.mid").notices) == (1, ())
    assert list(map(played, read_midi("new.mid").parts)) == list(map(played, read_midi("old.mid").parts))


def test_render_writes_the_mix_and_the_melody_as_a_pair_of_one_length(melograft):
    assert melograft("render ode.mid --pair -o ode.wav").out.split() == ["ode.wav", "ode-melody.wav"]
    with wave.open("ode.wav") as mix, wave.open("ode-melody.wav") as alone:
        assert mix.getnframes() == alone.getnframes() >= 64 * 60 / 112 * mix.getframerate()
        assert mix.readframes(50_000) != alone.readframes(50_000)


@pytest.mark.parametrize(
    "line",
    [
        "export ode.mid -o ./ode.mid",
        "export ode.mid -o link.mid",
        "extract ode.mid -o ode.mid",
        "extract . -o .",
        "render ode.mid -o ode.mid",
        "graft green.mid --form ode.mid -o ode.mid",
        "vary take-2.mid --takes 2 -o take.mid",
    ],
)
def test_no_command_writes_over_an_input(melograft, here, line):
    os.link("ode.mid", "link.mid")
    os.link("ode.mid", "take-2.mid")
    before = {path: path.read_bytes() for path in here.iterdir()}
    assert "is kept" in melograft(line, fails=True).err
    assert {path: path.read_bytes() for path in here.iterdir()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyse missing.mid", "missing.mid"),
        ("analyse text.mid", "text.mid: it is not a MIDI file"),
        ("export text.melograft -o out.mid", "text.melograft"),
        ("export ode.mid -o nowhere/out.mid", "Cannot write nowhere"),
        ("extract drums.mid -o out.mid", "drums.mid has no melody: it holds only drums"),
        ("extract ode.mid --part 9 -o out.mid", "no pitched part 9"),
        ("extract ode.mid green.mid -o out.mid", "Give -o a folder"),
        ("find empty", "no MIDI or MusicXML files in empty"),
        ("graft ode.mid --form drums.mid -o out.mid", "drums.mid has no melody"),
        ("graft ode.mid --form missing.mid -o out.mid", "Cannot open missing.mid"),
        ("graft ode.mid --form sonata -o out.mid", "'sonata' is not a form"),
        ("graft ode.mid --form AABA --chords reference -o out.mid", "typed form has no chords"),
        ("graft ode.mid --form AABA --chords C,Q -o out.mid", "'Q' is not a chord"),
        ("graft ode.mid --form AABA --bars 9-99 -o out.mid", "ode has 16 bars"),
        ("graft green.mid --form AABA --bars 1 -o out.mid", "green.mid has no melody in bars 1"),
        ("vary ode.mid --bars 9-16 --lock 1-2 -o out.mid", "outside --bars"),
        ("vary ode.mid --lock-notes 1:9 -o out.mid", "has 4 notes"),
    ],
)
def test_a_failure_is_one_line_that_names_its_cause_and_writes_nothing(melograft, here, line, cause):
    (here / "empty").mkdir()
    (here / "drums.mid").write_bytes(DRUMS_ONLY)
    for name in ("text.mid", "text.melograft"):
        (here / name).write_text("not music")
    reply = melograft(line, fails=True)
    assert cause in reply.err and reply.err.count("\n") == 1
    assert not reply.out and not (here / "out.mid").exists()


def test_a_mistyped_command_is_not_taken_for_a_file_to_open(melograft):
    assert "No such command" in melograft("grafy ode.mid", fails=True).err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so_and_shows_a_graft_that_works(melograft, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    said = melograft("", fails=True).err
    assert "no display" in said
    example = shlex.split(said.splitlines()[-1])
    melograft("", *example[example.index("graft") :])
    assert read_midi("take.mid").parts[0].name == "Melody"


def test_analyse_finds_the_bars_of_free_playing_and_still_counts_the_files_own(melograft):
    song, downbeats = freely(bpm=78)
    write_midi(song, "free.mid")
    report = json.loads(melograft("analyse free.mid --json").out)
    assert report["bar_seconds"][1:13] == pytest.approx(downbeats, abs=0.07) and "by ear" in report["remarks"][0]
    f_major = next(chord for chord in report["chords"] if chord["label"].startswith("F:"))
    assert f_major["start"] / 2 == pytest.approx(downbeats[2], abs=0.07)
    assert sum(phrase["bars"] for phrase in report["phrases"]) == report["bars"] == song.bar_count
    assert json.loads(melograft("analyse ode.mid --json").out)["bar_seconds"][:2] == [0, 2.143]
