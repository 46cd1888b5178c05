"""Where FluidSynth and a SoundFont are found: beside the app first, then on the system."""

import contextlib
import ctypes.util
import importlib
import io
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import site_data_dir, user_data_dir

from melograft.engine.errors import DeviceUnavailable

_PREFERRED_FONTS = ("FluidR3Mono_GM", "FluidR3_GM", "default-GM", "default")
_HOMEBREW = "/opt/homebrew"  # on Apple silicon, where Python does not look for libraries
_OLDEST = (2, 2)  # before it, the sequencer counts only milliseconds, and would play forty times too slowly
_REMEDY = "run installer/bootstrap.py again, or install"


@cache
def fluidsynth() -> Any:
    """The pyfluidsynth module, which cannot be imported without the library."""
    files = Path(sys.prefix, "fluidsynth").rglob("*fluidsynth*")
    private = next((path for path in files if {".dll", ".dylib", ".so"} & set(path.suffixes)), None)
    os.environ.setdefault("HOMEBREW_PREFIX", _HOMEBREW)  # pyfluidsynth reads it, but only a shell sets it
    find_library = ctypes.util.find_library
    if private:  # pyfluidsynth takes no path
        ctypes.util.find_library = lambda name: str(private)
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # under CI it prints where it found the library
            module = importlib.import_module("fluidsynth")
    except (ImportError, OSError) as error:
        raise DeviceUnavailable(f"There is no sound, because FluidSynth is missing: {_REMEDY} FluidSynth.") from error
    finally:
        ctypes.util.find_library = find_library
    if (found := version(module)) < _OLDEST:
        raise DeviceUnavailable(
            f"There is no sound, because FluidSynth {found[0]}.{found[1]} is too old: "
            f"install {_OLDEST[0]}.{_OLDEST[1]} or later."
        )
    return module


def version(module: Any) -> tuple[int, ...]:
    """Of the library behind the pyfluidsynth module."""
    numbers = [ctypes.c_int() for _ in range(3)]
    module.fluid_version(*numbers)
    return tuple(number.value for number in numbers)


def soundfonts() -> list[Path]:
    """Every installed SoundFont once, the likeliest to be General MIDI first."""
    shares = [f"{sys.prefix}/share", user_data_dir(), *site_data_dir(multipath=True).split(os.pathsep)]
    folders = [Path(share, folder) for share in shares for folder in ("soundfonts", "sounds/sf3", "sounds/sf2")]
    found = [path for folder in folders for path in sorted(folder.glob("*.sf[23]")) if path.is_file()]
    found.sort(key=lambda path: (*_PREFERRED_FONTS, path.stem).index(path.stem))
    return list(dict.fromkeys(path.resolve() for path in found))


def usual_soundfont() -> Path:
    for path in soundfonts():
        return path
    raise DeviceUnavailable(f"There is no sound, because no SoundFont was found: {_REMEDY} a General MIDI SoundFont.")
