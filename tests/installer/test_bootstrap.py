import ast
import hashlib
import io
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from installer import bootstrap


def test_set_up_asks_for_the_versions_that_the_package_does():
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == f">={bootstrap.PYTHON}"
    assert (bootstrap.ROOT / ".python-version").read_text().strip() == bootstrap.PYTHON
    assert f"torch>={bootstrap.TORCH}" in project["dependencies"]
    assert project["optional-dependencies"]["midi"] == [bootstrap.RTMIDI]
    assert not any("rtmidi" in library for library in project["dependencies"])


def test_a_suitable_python_is_used_as_it_is_and_a_missing_one_has_no_version(tmp_path):
    assert bootstrap.suitable_python() == sys.executable
    assert bootstrap.version_of(str(tmp_path / "python")) == ""


def test_an_older_python_can_read_set_up_and_is_told_what_is_needed(monkeypatch):
    ast.parse(Path(bootstrap.__file__).read_text(encoding="utf-8"), feature_version=(3, 8))
    monkeypatch.setattr(bootstrap, "version_of", lambda *python: "3.9")
    with pytest.raises(bootstrap.SetUpFailed, match=f"needs Python {bootstrap.PYTHON} or later, and this is 3.9"):
        bootstrap.suitable_python()


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The tasks that set-up installs packages for, on a machine with no apt and no network."""

    def no_network():
        raise bootstrap.SetUpFailed("There is no network.")

    tasks = []
    monkeypatch.setattr(bootstrap, "VENV", tmp_path)
    monkeypatch.setattr(bootstrap, "python_in", lambda environment: sys.executable)
    monkeypatch.setattr(bootstrap, "has_apt", lambda: False)
    monkeypatch.setattr(bootstrap, "install_packages", tasks.append)
    monkeypatch.setattr(bootstrap, "install_sound", no_network)
    monkeypatch.setattr(bootstrap, "succeeds", lambda *command: False)
    return tasks


def test_a_finished_set_up_is_not_repeated_and_missing_sound_stops_nothing(installs, capsys):
    for task in ("test", "", "test", "bundle"):
        bootstrap.set_up(task)
    assert installs == ["test", "bundle"]
    assert capsys.readouterr().err.count("will run without sound") == 4


@pytest.mark.live
def test_set_up_has_built_every_midi_system(installs):
    assert bootstrap.missing_midi_systems() == []


@pytest.mark.parametrize(
    ("system", "remedy"), [("linux", "headers of ALSA, JACK"), ("darwin", "xcode-select"), ("win32", "Build Tools")]
)
def test_ports_that_cannot_be_built_stop_nothing_and_wait_for_new_tools(installs, monkeypatch, capsys, system, remedy):
    def said(tools, missing):
        monkeypatch.setattr(bootstrap, "build_tools", lambda: tools)
        monkeypatch.setattr(bootstrap, "missing_midi_systems", iter([["MIDI"], missing]).__next__)
        bootstrap.set_up("")
        return capsys.readouterr().err

    monkeypatch.setattr(bootstrap, "SYSTEM", system)
    assert remedy in said("none", ["MIDI"])
    assert "Compiling" not in said("none", ["MIDI"])
    assert "Compiling" in (second := said("a compiler", [])) and remedy not in second
    assert "Compiling" not in said("another compiler", [])


@pytest.mark.parametrize(("present", "headers"), [("libjack0", "libjack-dev"), ("other", "libjack-jackd2-dev")])
def test_the_jack_headers_suit_the_jack_that_is_installed(installs, monkeypatch, present, headers):
    monkeypatch.setattr(bootstrap, "apt_installed", lambda: {present})
    assert [package for package in bootstrap.apt_build_tools() if "jack" in package] == [headers]


def test_a_package_counts_as_installed_under_its_newer_name_too(monkeypatch):
    listing = "installed libglib2.0-0t64\nconfig-files libgl1\ninstalled libegl1"
    monkeypatch.setattr(bootstrap, "answer", lambda *command: listing)
    assert bootstrap.apt_installed() == {"libglib2.0-0", "libegl1"}


def test_a_download_is_used_only_if_its_checksum_holds(tmp_path):
    (font := tmp_path / "font.sf3").write_bytes(b"sound")
    assert bootstrap.fetched(font.as_uri(), hashlib.sha256(b"sound").hexdigest()) == b"sound"
    with pytest.raises(bootstrap.SetUpFailed, match="checksum"):
        bootstrap.fetched(font.as_uri(), hashlib.sha256(b"other").hexdigest())
    with pytest.raises(bootstrap.SetUpFailed, match="could not be downloaded"):
        bootstrap.fetched((tmp_path / "gone").as_uri(), "")


def test_only_the_libraries_of_the_windows_archive_are_unpacked(tmp_path):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for name in ("bin/libfluidsynth-3.dll", "bin/sndfile.dll", "bin/fluidsynth.exe", "include/fluidsynth.h"):
            files.writestr(f"fluidsynth-v2/{name}", "")
    bootstrap.unpack_libraries(archive.getvalue(), tmp_path)
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["libfluidsynth-3.dll", "sndfile.dll"]


def test_a_failed_step_says_what_failed_and_what_to_do():
    with pytest.raises(bootstrap.SetUpFailed, match=r"(?s)exit\(3\).*Try again"):
        bootstrap.run(sys.executable, "-c", "exit(3)", remedy="Try again.")
