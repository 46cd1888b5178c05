"""Tests need no screen, and never touch the user's own settings, projects, speakers or keyboard."""

import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from melograft.resources.examples import example_paths

# Set on import, since Qt and the worker processes read these before any fixture runs.
_HOME = tempfile.TemporaryDirectory(prefix="melograft-tests-")
os.environ.update(
    QT_QPA_PLATFORM="offscreen",
    ALSA_CONFIG_PATH=os.devnull,
    JACK_DEFAULT_SERVER="melograft-none",
    JACK_NO_START_SERVER="1",
    PIPEWIRE_REMOTE=f"{_HOME.name}/none",
    PULSE_SERVER=f"unix:{_HOME.name}/none",
)
for _kind in ("CACHE", "CONFIG", "DATA", "STATE"):
    os.environ[f"XDG_{_kind}_HOME"] = os.path.join(_HOME.name, _kind.lower())
for _kind in ("APPDATA", "LOCAL_APPDATA"):
    os.environ[f"WIN_PD_OVERRIDE_{_kind}"] = os.path.join(_HOME.name, _kind.lower())

_PATIENT = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("seeded", _PATIENT, derandomize=True, max_examples=60)
settings.register_profile("fuzz", _PATIENT, derandomize=False, max_examples=10_000)
settings.load_profile("seeded")


def pytest_unconfigure():
    _HOME.cleanup()


@pytest.fixture(scope="session")
def examples():
    """The example songs' paths by title."""
    return {path.stem: path for path in example_paths()}
