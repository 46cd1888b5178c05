#!/usr/bin/env python3
"""Install whatever Melograft still needs, then run it. This file uses the standard library only.

    python3 installer/bootstrap.py [ARGUMENT...]       the app: its window, or any of its commands
    python3 installer/bootstrap.py test [ARGUMENT...]  the tests, through pytest
    python3 installer/bootstrap.py bundle              a self-contained app, in dist/

torch is built for CUDA only where nvidia-smi finds a GPU. MELOGRAFT_TORCH=cpu or cuda overrides that.
"""

from __future__ import annotations

import hashlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SYSTEM = sys.platform
PYTHONS = ("3.11", "3.12")  # python-rtmidi has no wheels for later ones
TORCH, TORCH_INDEX = "2.13.0", "https://download.pytorch.org/whl"

# Each task's name is also its extra in pyproject.toml.
TASKS = {"test": ["-m", "pytest"], "bundle": [str(ROOT / "installer" / "bundle.py")]}
# libfluidsynth3 brings ALSA, JACK and GLib, whose package names differ from one release to the next.
APT_PACKAGES = """
    libfluidsynth3 fluidr3mono-gm-soundfont libdbus-1-3 libegl1 libfontconfig1 libgl1 libx11-xcb1 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0
"""
APT_PACKAGES_FOR = {"test": "jackd2 midicsv xdotool xvfb", "bundle": "binutils"}
SOUNDFONT = (
    "https://raw.githubusercontent.com/musescore/MuseScore/v2.3.2/share/sound/FluidR3Mono_GM.sf3",
    "cfcd66d89e8386823400eca64934b14fbea7bf48ba1f00d21189af1262794ec2",
)
WINDOWS_FLUIDSYNTH = (
    "https://github.com/FluidSynth/fluidsynth/releases/download/v2.6.1/fluidsynth-v2.6.1-win10-x64-cpp11.zip",
    "fab7a2e4b85675b66970f97a39bbc239729c5e0f237198b5922a6a73cbc8677c",
)


class SetUpFailed(Exception):
    """Its message says what to do next."""


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments and arguments[0] in TASKS else ""
    try:
        set_up(task)
    except SetUpFailed as error:
        sys.exit(f"Set-up stopped. {error}")
    command = [python_in(VENV), *(TASKS[task] + arguments[1:] if task else ["-m", "melograft", *arguments])]
    if task:
        os.chdir(ROOT)
    if SYSTEM == "win32":  # where exec would hand the prompt back while the app still runs
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def set_up(task: str) -> None:
    """A stamp records each finished step, so that later runs start at once and need no network."""
    recipe = [Path(__file__).read_bytes(), (ROOT / "pyproject.toml").read_bytes(), bytes(ROOT), asked_torch().encode()]
    digest = hashlib.sha256(b"\0".join(recipe)).hexdigest()
    app, this, sound = (VENV / f"set-up-for-{step}" for step in ("app", task or "app", "sound"))

    def is_stamped(stamp: Path) -> bool:
        return stamp.is_file() and stamp.read_text() == digest and os.path.exists(python_in(VENV))

    if not is_stamped(this):
        install_packages(task)
        for stamp in (app, this):
            stamp.write_text(digest)
    if not has_apt() and not is_stamped(sound):
        try:
            install_sound()
            sound.write_text(digest)
        except SetUpFailed as error:
            say(f"Melograft will run without sound. {error}")


def install_packages(task: str) -> None:
    if has_apt():
        apt_install(f"{APT_PACKAGES} {APT_PACKAGES_FOR.get(task, '')}".split())
    if not answer(python_in(VENV), "-m", "pip", "--version") or version_of(python_in(VENV)) not in PYTHONS:
        make_environment(suitable_python(), VENV)
    if task == "bundle" and has_apt() and os.path.realpath(python_in(VENV)).startswith("/usr/bin/"):
        apt_install([f"libpython{version_of(python_in(VENV))}"])  # PyInstaller needs it, and Debian packs it apart
    install_torch()
    say("Installing Melograft and its libraries")
    run(*pip_install("--editable", f".[{task}]" if task else "."), remedy="Check the network, and try again.")


def suitable_python() -> str:
    """This Python if it will do, or else another on the machine, or else one that uv fetches."""
    others = [[f"python{version}"] for version in PYTHONS] + [["py", f"-{version}"] for version in PYTHONS]
    for command in [[sys.executable], *others]:
        if version_of(*command) in PYTHONS:
            return answer(*command, "-c", "import sys; print(sys.executable)")
    say(f"Melograft needs Python {' or '.join(PYTHONS)}; fetching {PYTHONS[-1]} with uv")
    remedy = f"Install Python {PYTHONS[-1]} yourself, and try again."
    tools = ROOT / "build" / "uv"
    make_environment(sys.executable, tools)
    run(python_in(tools), "-m", "pip", "install", "uv", remedy=remedy)
    uv_python = (python_in(tools), "-m", "uv", "python")
    if not answer(*uv_python, "find", "--system", PYTHONS[-1]):
        run(*uv_python, "install", PYTHONS[-1], remedy=remedy)
    return answer(*uv_python, "find", "--system", PYTHONS[-1])


def make_environment(python: str, folder: Path) -> None:
    if has_apt() and not answer(python, "-m", "ensurepip", "--version"):  # Debian packs it apart
        apt_install([f"python{version_of(python)}-venv"])
    say(f"Making {folder}")
    run(python, "-m", "venv", "--clear", str(folder), remedy=f"Check that you may write to {ROOT}.")


def install_torch() -> None:
    """Before all else, since pip would otherwise take the CUDA build, of several gigabytes, on any Linux machine."""
    cuda = asked_torch() == "cuda" if asked_torch() else bool(answer("nvidia-smi", "-L"))
    say(f"Installing torch {TORCH}{' for CUDA' if cuda else ''}")
    if not any(succeeds(*pip_install("--no-deps", *source)) for source in torch_sources(SYSTEM, cuda)):
        raise SetUpFailed("torch could not be installed. Check the network, and try again.")


def torch_sources(system: str, cuda: bool) -> list[list[str]]:
    """pip's arguments, to try in turn. PyPI's torch is the CUDA build on Linux, and the CPU build elsewhere."""
    if system == "linux" and not cuda:
        return [["--no-index", f"torch=={TORCH}+cpu"], ["--index-url", f"{TORCH_INDEX}/cpu", f"torch=={TORCH}+cpu"]]
    if system == "win32" and cuda:
        return [["--index-url", f"{TORCH_INDEX}/cu130", f"torch=={TORCH}+cu130"]]
    return [[f"torch==={TORCH}"]]  # == would settle for a +cpu build that is already here


def asked_torch() -> str:
    asked = os.environ.get("MELOGRAFT_TORCH", "").lower()
    if asked not in ("", "cpu", "cuda"):
        raise SetUpFailed("MELOGRAFT_TORCH must be cpu or cuda.")
    return asked


def has_apt() -> bool:
    return SYSTEM == "linux" and shutil.which("apt-get") is not None


def apt_install(packages: list[str]) -> None:
    listing = answer("dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package}\n").splitlines()
    if missing := [package for package in packages if f"installed {package}" not in listing]:
        say(f"Installing system packages: {' '.join(missing)}")
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        succeeds(*apt, "update")  # an unrelated source that is down need not stop us
        remedy = f"Ask an administrator to run: apt-get install {' '.join(missing)}"
        run(*apt, "install", "--yes", "--no-install-recommends", *missing, remedy=remedy)


def install_sound() -> None:
    """FluidSynth and the SoundFont where apt does not supply them, in the places that the engine looks first."""
    soundfont = VENV / "share" / "soundfonts" / "FluidR3Mono_GM.sf3"
    if not soundfont.exists():
        soundfont.parent.mkdir(parents=True, exist_ok=True)
        soundfont.write_bytes(fetched(*SOUNDFONT))
    if SYSTEM == "win32":
        unpack_libraries(fetched(*WINDOWS_FLUIDSYNTH), VENV / "fluidsynth")
    elif SYSTEM == "darwin":
        run("brew", "install", "fluid-synth", remedy="Install Homebrew (https://brew.sh), and try again.")
    elif not answer(python_in(VENV), "-c", "import fluidsynth; print('found')"):
        raise SetUpFailed("Install FluidSynth with your system's package manager.")


def fetched(url: str, sha256: str) -> bytes:
    say(f"Downloading {url}")
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            content: bytes = response.read()
    except OSError as error:
        raise SetUpFailed(f"{url} could not be downloaded: {error}.") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise SetUpFailed(f"{url} does not have the checksum that it should.")
    return content


def unpack_libraries(archive: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder, [name for name in files.namelist() if name.endswith(".dll")])


def python_in(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if SYSTEM == "win32" else "bin/python"))


def pip_install(*arguments: str) -> list[str]:
    return [python_in(VENV), "-m", "pip", "install", "--disable-pip-version-check", *arguments]


def version_of(*python: str) -> str:
    return answer(*python, "-c", "import sys; print(*sys.version_info[:2], sep='.')")


def answer(*command: str) -> str:
    """What a command prints, or nothing if it is missing or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def succeeds(*command: str) -> bool:
    """Its output goes to standard error, so that a first run's standard output holds only the app's results."""
    try:
        return subprocess.call(command, stdout=sys.stderr, cwd=ROOT) == 0
    except OSError:
        return False


def run(*command: str, remedy: str) -> None:
    if not succeeds(*command):
        raise SetUpFailed(f"This failed: {shlex.join(command)}\n{remedy}")


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
