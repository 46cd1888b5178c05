"""No command replaces a file that nobody named, and a file is what its suffix says."""

import os
import shutil
import wave
from pathlib import Path

import pytest

import melograft as api
from melograft.engine.files.project import read_project

TAKES = "graft ode.mid --form A4 --freedom 1 --takes 2 -o chorus.mid"
UNNAMED = {
    TAKES: "chorus-2.mid",
    "render clip.mid --pair -o mix.wav": "mix-melody.wav",
    "extract clip.mid -o lib/": "lib/clip.mid",
    "export clip.mid -o lib": "lib/clip.mid",
    "extract lib/new -o lib": "lib/clip.mid",
    "render lib/new --pair -o lib": "lib/clip-melody.wav",
    "export clip.mid -o named.melograft": "named.melograft",
}


@pytest.fixture(autouse=True)
def clip(here):
    song = api.read_midi("green.mid")
    (here / "lib" / "new").mkdir(parents=True)
    for path in ("clip.mid", "lib/new/clip.mid"):
        api.write_midi(song.between(int(song.bar_lines[2]), int(song.bar_lines[4])), path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("line", "unnamed"), UNNAMED.items())
def test_a_file_of_the_users_is_kept_and_nothing_is_written(melograft, line, unnamed):
    shutil.copy("grace.mid", unnamed)
    before = files()
    reply = melograft(line, fails=True)
    assert os.path.normpath(unnamed) in reply.err and "is kept" in reply.err and reply.err.count("\n") == 1
    assert files() == before


@pytest.mark.parametrize(("line", "unnamed"), UNNAMED.items())
def test_a_command_runs_again_until_the_user_changes_what_it_wrote(melograft, line, unnamed):
    assert melograft(line).out == melograft(line).out
    written = Path(unnamed).read_bytes()
    Path(unnamed).write_bytes(written[:-1] + bytes([written[-1] ^ 1]))
    before = files()
    assert "is kept" in melograft(line, fails=True).err
    assert files() == before


def test_another_seed_replaces_the_takes_of_the_last_try(melograft):
    melograft(TAKES)
    first = Path("chorus-2.mid").read_bytes()
    melograft(TAKES, "--seed", 9)
    assert Path("chorus-2.mid").read_bytes() != first


@pytest.mark.parametrize(
    "earlier",
    [
        "export ode.mid -o chorus-2.mid",
        "graft ode.mid --form A2 --seed 7 -o chorus-2.mid",
        "graft green.mid --form A2 --freedom 1 --takes 2 -o chorus.mid",
        "vary ode.mid --bars 1-2 --freedom 1 --takes 2 -o chorus.mid",
    ],
)
def test_what_another_run_wrote_is_the_users(melograft, earlier):
    melograft(earlier)
    assert "chorus-2.mid already exists" in melograft(TAKES, fails=True).err


def test_a_renamed_take_is_the_users(melograft):
    melograft(TAKES)
    os.replace("chorus.mid", "chorus-2.mid")
    assert "chorus-2.mid already exists" in melograft(TAKES, fails=True).err


def test_a_file_that_comes_while_the_models_work_is_kept(melograft, monkeypatch):
    graft = api.graft

    def interrupted(*arguments):
        Path("chorus-2.mid").write_text("mine")
        return graft(*arguments)

    monkeypatch.setattr(api, "graft", interrupted)
    assert "is kept" in melograft(TAKES, fails=True).err
    assert Path("chorus-2.mid").read_text() == "mine"


def test_a_folder_run_goes_on_past_a_file_that_it_keeps(melograft):
    shutil.copy("ode.mid", "lib/new")
    melograft("export lib/new/ode.mid -o lib/")
    done, kept = api.extract_all("lib/new", into="lib")
    assert done.result == (Path("lib/clip.mid"),) and "is kept" in kept.error
    assert len(api.read_midi("lib/ode.mid").parts) == len(api.read_midi("ode.mid").parts)


def test_a_slash_makes_a_folder_also_for_a_chosen_part(melograft):
    assert Path(melograft("extract ode.mid --part 1 -o new/tunes/").out.strip()) == Path("new/tunes/ode.mid")
    assert [part.name for part in api.read_midi("new/tunes/ode.mid").parts] == ["Melody"]


@pytest.mark.parametrize("songs", ["lib", "lib/new lib/melodies", "lib/new/clip.mid lib/melodies/clip.mid"])
def test_a_second_run_does_not_extract_its_own_outputs(melograft, songs):
    first = melograft("extract", "lib" if songs == "lib" else "lib/new", "-o", "lib/melodies").out
    before = files()
    assert melograft(f"extract {songs} -o lib/melodies").out == first
    assert files() == before


def test_melodies_that_are_asked_for_are_songs_like_any_other(melograft):
    melograft("extract lib/new -o tunes/old")
    assert Path(melograft("extract tunes/old -o tunes").out.strip()) == Path("tunes/clip.mid")


@pytest.mark.parametrize("line", ["graft clip.mid --form A2", "vary clip.mid", "extract", "export", "render"])
def test_the_suffix_chooses_the_format(melograft, line):
    for name in ("out.MID", "out.wav", "out.melograft"):
        melograft(line if " " in line else f"{line} clip.mid", "-o", name)
    song, project = api.read_midi("out.MID"), read_project("out.melograft")
    with wave.open("out.wav") as audio:
        assert audio.getnframes() / audio.getframerate() > song.timeline.seconds_at(song.end)
    assert project.piece(project.shown).song.pitched_notes.pitch.tolist() == song.pitched_notes.pitch.tolist()


def test_takes_go_into_one_project_beside_their_song(melograft):
    assert melograft(TAKES.replace("chorus.mid", "p.melograft")).out == "p.melograft\n"
    project = read_project("p.melograft")
    assert [piece.full_title for piece in project.pieces] == ["ode", "ode - Take 1", "ode - Take 2"]
    assert project.piece(project.shown).lineage.content == project.content.piece


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("graft ode.mid --form A2 -o take", "has no suffix"),
        ("extract ode.mid -o tunes", "has no suffix"),
        ("render ode.mid -o take.mp3", "writes no .mp3 files"),
        ("vary ode.mid -o takes/", "is a folder"),
        ("extract ode.mid green.mid -o p.melograft", "Give -o a folder"),
        ("export ode.mid --notes-only -o take.wav", "--notes-only is for MIDI"),
    ],
)
def test_a_name_that_fits_no_format_is_refused(melograft, line, cause):
    before = files()
    assert cause in melograft(line, fails=True).err
    assert files() == before


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        ("write_midi", "p.melograft"),
        ("write_midi", "t.wav"),
        ("write_midi", "take"),
        ("render_wav", "p.melograft"),
        ("render_wav", "t.mid"),
        ("write", "p.melograft"),
        ("write", "t.doc"),
    ],
)
def test_the_apis_writers_keep_to_the_suffix_and_spare_a_project(writer, name):
    Path(name).write_text("mine")
    with pytest.raises(api.EngineError, match=name):
        getattr(api, writer)(api.read_midi("clip.mid"), name)
    assert Path(name).read_text() == "mine"
