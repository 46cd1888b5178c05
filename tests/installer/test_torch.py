"""Which torch set-up takes, by real pip, from an index on this machine that holds empty wheels."""

import os
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pip
import pytest

from installer import bootstrap

VERSION = f"{bootstrap.TORCH}.0"


@pytest.fixture(scope="module")
def pip_alone(tmp_path_factory):
    """A copy, since the folder that pip is in also holds the real torch."""
    return shutil.copytree(Path(pip.__file__).parent, tmp_path_factory.mktemp("tools") / "pip").parent


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch, pip_alone):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / "venv")
    python = bootstrap.python_in(bootstrap.VENV)
    monkeypatch.setattr(bootstrap, "python_in", lambda _: python)
    monkeypatch.setattr(bootstrap, "SYSTEM", "linux")
    for name in [name for name in os.environ if name.startswith(("PIP_", "MELOGRAFT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PYTHONPATH", str(pip_alone))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("MELOGRAFT_TORCH_INDEX", (tmp_path / "index").as_uri())


@pytest.fixture
def offer(tmp_path):
    def offer(build, *versions):
        (folder := tmp_path / "index" / build / "torch").mkdir(parents=True)
        names = [f"torch-{version}-py3-none-any.whl" for version in versions]
        (folder / "index.html").write_text("".join(f'<a href="{name}">{name}</a>' for name in names))
        for version, name in zip(versions, names, strict=True):
            with zipfile.ZipFile(folder / name, "w") as wheel:
                about = f"torch-{version}.dist-info"
                wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
                wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
                wheel.writestr(f"{about}/RECORD", "")

    return offer


def installed():
    return [path.stem.removeprefix("torch-") for path in bootstrap.VENV.rglob("torch-*.dist-info")]


def test_the_newest_cpu_build_is_taken_once_and_given_up_for_cuda_on_request(offer, monkeypatch, capfd):
    offer("cpu", "2.9.0+cpu", f"{VERSION}+cpu", "99.0")
    bootstrap.install_torch()
    assert installed() == [f"{VERSION}+cpu"]
    capfd.readouterr()
    bootstrap.install_torch()
    assert capfd.readouterr().err == ""
    monkeypatch.setenv("MELOGRAFT_TORCH", "cuda")
    bootstrap.install_torch()
    assert installed() == []


def test_windows_needs_the_index_only_for_cuda(offer, monkeypatch, capfd):
    offer("cu132", f"{VERSION}+cu132")
    monkeypatch.setattr(bootstrap, "SYSTEM", "win32")
    bootstrap.install_torch()
    assert capfd.readouterr().err == ""
    monkeypatch.setenv("MELOGRAFT_TORCH", "cuda")
    bootstrap.install_torch()
    assert installed() == [f"{VERSION}+cu132"]


def test_a_cpu_build_that_is_too_old_is_left_alone(offer, capfd):
    offer("cpu", "2.9.0+cpu")
    bootstrap.install_torch()
    assert installed() == [] and "PyPI's build will do" in capfd.readouterr().err


@pytest.mark.parametrize("silent", [False, True], ids=["refuses", "never answers"])
def test_an_index_that_cannot_be_reached_stops_nothing(monkeypatch, capfd, silent):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if silent:
            server.listen()
        monkeypatch.setattr(bootstrap, "INDEX_PATIENCE", 2)
        monkeypatch.setenv("MELOGRAFT_TORCH_INDEX", f"http://127.0.0.1:{server.getsockname()[1]}")
        bootstrap.install_torch()
    assert installed() == [] and "It holds CUDA" in capfd.readouterr().err
