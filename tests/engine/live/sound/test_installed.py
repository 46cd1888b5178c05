import ctypes.util
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.live.sound.installed import fluidsynth
from tests.stage import on_linux


def test_a_fluidsynth_with_the_old_sequencer_is_refused():
    def version(major, minor, _):
        major.value, minor.value = 2, 1

    with (
        mock.patch.object(fluidsynth(), "fluid_version", version),
        pytest.raises(DeviceUnavailable, match="2.1 is too old: install 2.2"),
    ):
        fluidsynth.__wrapped__()


@on_linux
def test_homebrews_library_is_found_by_a_program_that_no_shell_started(tmp_path):
    fluidsynth()
    name = ctypes.util.find_library("fluidsynth") or "fluidsynth"
    library = next(word for word in Path("/proc/self/maps").read_text().split() if name in word and ".so" in word)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libfluidsynth.dylib").symlink_to(library)
    program = f"""
import ctypes.util
ctypes.util.find_library = lambda name: None
from melograft.engine.live.sound import installed
installed._HOMEBREW = {str(tmp_path)!r}
print(installed.fluidsynth().lib)
"""
    environment = {name: value for name, value in os.environ.items() if name != "HOMEBREW_PREFIX"}
    assert str(tmp_path) in subprocess.check_output([sys.executable, "-c", program], text=True, env=environment)
