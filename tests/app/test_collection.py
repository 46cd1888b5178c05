import shutil
from pathlib import Path

import melograft
from melograft.collection import Run


def test_every_name_of_the_api_loads():
    assert all(getattr(melograft, name).__name__ == name for name in melograft.__all__)


def test_outputs_mirror_the_folders_and_no_two_songs_share_a_name(here):
    (here / "songs" / "old").mkdir(parents=True)
    for name in ("a.mid", "A.kar", "old/a.mid", "._a.mid"):
        shutil.copy("ode.mid", here / "songs" / name)
    (here / "songs" / "bad.mid").write_bytes(b"")
    outcomes = list(melograft.extract_all("songs", into="tunes"))
    written = [outcome.result and outcome.result[0].as_posix() for outcome in outcomes]
    assert written == ["tunes/A.mid", "tunes/a (2).mid", None, "tunes/old/a.mid"]
    assert "bad.mid" in outcomes[2].error
    assert all(melograft.read_midi(path).parts[0].name == "Melody" for path in filter(None, written))


def test_a_second_run_finds_its_songs_after_a_change_of_folder(here, monkeypatch):
    list(melograft.extract_all("ode.mid", "green.mid", into="tunes"))
    monkeypatch.chdir("tunes")
    assert [outcome.result[0].name for outcome in melograft.find_all("ode.mid", "green.mid")] == ["Melody"] * 2


def test_a_bug_met_in_one_song_does_not_stop_the_run(here):
    run = Run(lambda file, outputs: 1 / (file.song.title == "green"), {Path("ode.mid"): [], Path("green.mid"): []})
    failed, done = run
    assert "ode.mid" in failed.error and "ZeroDivisionError" in failed.error
    assert done.result == 1
