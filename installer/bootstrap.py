#!/usr/bin/env python3
"""Install whatever Melograft still needs, then run it. This file uses the standard library only.

    python3 installer/bootstrap.py [ARGUMENT...]       the app: its window, or any of its commands
    python3 installer/bootstrap.py test [ARGUMENT...]  the tests, through pytest
    python3 installer/bootstrap.py bundle              a self-contained app, in dist/

It must parse on older Pythons too, so that it can look for the one that it needs, or name it.
MELOGRAFT_TORCH=cuda asks for torch's CUDA build, and MELOGRAFT_TORCH_INDEX names a mirror of PyTorch's index.
"""

from __future__ import annotations

import hashlib
import io
import os
import re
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
PYTHON, TORCH, RTMIDI = "3.15", "2.16", "python-rtmidi>=1.5.8"  # the least that pyproject.toml accepts
TORCH_INDEX = "https://download.pytorch.org/whl"
INDEX_PATIENCE = 20  # seconds; some networks drop requests to it without an answer

# Each task's name is also its extra in pyproject.toml.
TASKS = {"test": ["-m", "pytest"], "bundle": [str(ROOT / "installer" / "bundle.py")]}
# libfluidsynth3 brings ALSA and JACK, whose package names differ from one release to the next.
APT_PACKAGES = """
    libfluidsynth3 fluidr3mono-gm-soundfont libdbus-1-3 libegl1 libfontconfig1 libgl1 libx11-xcb1 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0 libglib2.0-0
"""
APT_PACKAGES_FOR = {"test": "jackd2 midicsv musescore3 xdotool xvfb", "bundle": "binutils"}
# Left alone, the build takes any gcc on Windows, and fails on a Mac that has JACK.
RTMIDI_OPTIONS = {"win32": ["-Csetup-args=--vsenv"], "darwin": ["-Csetup-args=-Djack=false"]}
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
    app, this, sound, ports = (VENV / f"set-up-for-{step}" for step in ("app", task or "app", "sound", "ports"))

    def is_stamped(stamp: Path, note: str = "") -> bool:
        return stamp.is_file() and stamp.read_text() == digest + note and os.path.exists(python_in(VENV))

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
    # A build that fell short would only delay each start, until the tools change.
    if not is_stamped(ports) and not is_stamped(ports, build_tools()):
        ports.write_text(digest if install_ports() else digest + build_tools())


def install_packages(task: str) -> None:
    if not answer(python_in(VENV), "-m", "pip", "--version") or not is_suitable(python_in(VENV)):
        make_environment(suitable_python())
    if has_apt():
        apt_install(f"{APT_PACKAGES} {APT_PACKAGES_FOR.get(task, '')}".split())
    if task == "bundle" and has_apt() and os.path.realpath(python_in(VENV)).startswith("/usr/bin/"):
        apt_install([f"libpython{version_of(python_in(VENV))}"])  # PyInstaller needs it, and Debian packs it apart
    install_torch()
    say("Installing Melograft and its libraries")
    run(*pip("install", "--editable", f".[{task}]" if task else "."), remedy="Check the network, and try again.")


def suitable_python() -> str:
    """This Python if it will do, or else another on the machine."""
    for command in ([sys.executable], [f"python{PYTHON}"], ["py", f"-{PYTHON}"]):
        if is_suitable(*command):
            return answer(*command, "-c", "import sys; print(sys.executable)")
    raise SetUpFailed(
        f"Melograft needs Python {PYTHON} or later, and this is {version_of(sys.executable)}. "
        "Install it from https://www.python.org/downloads/ or your package manager, and try again."
    )


def is_suitable(*python: str) -> bool:
    return release(version_of(*python)) >= release(PYTHON)


def make_environment(python: str) -> None:
    if has_apt() and not answer(python, "-m", "ensurepip", "--version"):  # Debian packs it apart
        apt_install([f"python{version_of(python)}-venv"])
    say(f"Making {VENV}")
    run(python, "-m", "venv", "--clear", str(VENV), remedy=f"Check that you may write to {ROOT}.")


def install_torch() -> None:
    """Before all else, where PyPI's build is not the one wanted: it is for CUDA on Linux, and the CPU elsewhere."""
    asked = asked_torch()
    present = answer(python_in(VENV), "-c", "from importlib.metadata import version; print(version('torch'))")
    if not asked and release(present) >= release(TORCH):
        return
    build = {("linux", "cpu"): "cpu", ("win32", "cuda"): "cu132"}.get((SYSTEM, asked or "cpu"))
    if build and present.endswith(f"+{build}") and release(present) >= release(TORCH):
        return
    if build and not install_torch_build(build):
        size = " It holds CUDA, so it is 3 GB to fetch and 5 GB installed." if SYSTEM == "linux" else ""
        say(f"torch's {build} build cannot be had from PyTorch's index, so PyPI's build will do.{size}")
    elif not build and "+" in present:  # pip would settle for it
        succeeds(*pip("uninstall", "--yes", "torch"))


def install_torch_build(build: str) -> bool:
    index = ["--index-url", f"{os.environ.get('MELOGRAFT_TORCH_INDEX') or TORCH_INDEX}/{build}"]
    say(f"Looking for torch's {build} build")
    listing = answer(*pip("index", "versions", "torch", *index, "--retries", "0"), timeout=INDEX_PATIENCE)
    newest = max(re.findall(rf"\b[\d.]+\+{build}\b", listing), key=release, default="")
    return release(newest) >= release(TORCH) and succeeds(*pip("install", "--no-deps", *index, f"torch=={newest}"))


def asked_torch() -> str:
    asked = os.environ.get("MELOGRAFT_TORCH", "").lower()
    if asked not in ("", "cpu", "cuda"):
        raise SetUpFailed("MELOGRAFT_TORCH must be cpu or cuda.")
    return asked


def has_apt() -> bool:
    return SYSTEM == "linux" and shutil.which("apt-get") is not None


def apt_install(packages: list[str]) -> None:
    installed = apt_installed()
    if missing := [package for package in packages if package not in installed]:
        say(f"Installing system packages: {' '.join(missing)}")
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        succeeds(*apt, "update")  # an unrelated source that is down need not stop us
        remedy = f"Ask an administrator to run: apt-get install {' '.join(missing)}"
        run(*apt, "install", "--yes", "--no-install-recommends", "--no-remove", *missing, remedy=remedy)


def apt_installed() -> set[str]:
    """Newer releases end some names in t64, and apt still takes the plain ones."""
    listing = answer("dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package}\n").splitlines()
    return {re.sub("t64$", "", line.split()[1]) for line in listing if line.startswith("installed ")}


def install_ports() -> bool:
    """Compiles python-rtmidi, which has no wheels. True if it then has every MIDI system that it should."""
    if not missing_midi_systems():
        return True
    if has_apt():
        try:
            apt_install(apt_build_tools())
        except SetUpFailed as error:  # what is here may still do
            say(str(error))
    say("Compiling python-rtmidi, for MIDI ports")
    # pip would keep, and cache, an earlier build that lacks JACK.
    succeeds(*pip("install", "--force-reinstall", "--no-cache-dir", RTMIDI, *RTMIDI_OPTIONS.get(SYSTEM, [])))
    if missing := missing_midi_systems():
        tools = {
            "darwin": "Xcode's tools (xcode-select --install)",
            "win32": "Microsoft's Visual C++ Build Tools",
        }.get(SYSTEM, "a C++ compiler, pkg-config and the headers of ALSA, JACK and Python")
        say(f"Melograft will run without {' or '.join(missing)} ports. To have them, install {tools}, and start again.")
    return not missing


def missing_midi_systems() -> list[str]:
    wanted = {"darwin": ["CoreMIDI"], "win32": ["Windows MultiMedia"]}.get(SYSTEM, ["ALSA", "JACK"])
    listing = "import rtmidi; print(*map(rtmidi.get_api_display_name, rtmidi.get_compiled_api()))"
    built = answer(python_in(VENV), "-c", listing).lower()
    return [system for system in wanted if system.lower() not in built]


def apt_build_tools() -> list[str]:
    jack = "libjack-dev" if "libjack0" in apt_installed() else "libjack-jackd2-dev"  # JACK 1 and 2 exclude each other
    python = [] if python_headers() else [f"python{version_of(python_in(VENV))}-dev"]
    return ["g++", "pkg-config", "libasound2-dev", jack, *python]


def python_headers() -> str:
    listing = "import pathlib, sysconfig; print(*pathlib.Path(sysconfig.get_path('include')).glob('Python.h'))"
    return answer(python_in(VENV), "-c", listing)


def build_tools() -> str:
    """A digest of what this machine has to compile python-rtmidi with."""
    if SYSTEM == "win32":
        vswhere = os.path.expandvars(r"%ProgramFiles(x86)%\Microsoft Visual Studio\Installer\vswhere.exe")
        found = [answer(vswhere, "-products", "*", "-find", r"VC\Tools\MSVC\*\bin\*\*\cl.exe")]
    elif SYSTEM == "darwin":
        found = [answer("xcode-select", "--print-path")]
    else:
        libraries = [answer("pkg-config", "--modversion", library) for library in ("alsa", "jack")]
        found = [answer("c++", "--version"), python_headers(), *libraries]
    return hashlib.sha256(ascii(found).encode()).hexdigest()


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


def pip(*arguments: str) -> list[str]:
    return [python_in(VENV), "-m", "pip", "--disable-pip-version-check", *arguments]


def version_of(*python: str) -> str:
    return answer(*python, "-c", "import sys; print(*sys.version_info[:2], sep='.')")


def release(version: str) -> list[int]:
    """Its numbers, to compare by: [2, 16, 0] for 2.16.0+cpu, and none for no version."""
    return [int(number) for number in re.findall(r"\d+", version.partition("+")[0])]


def answer(*command: str, timeout: float | None = None) -> str:
    """What a command prints, or nothing if it is missing, fails or runs out of time."""
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, errors="replace", cwd=ROOT, timeout=timeout
        ).strip()
    except (OSError, subprocess.SubprocessError):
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
