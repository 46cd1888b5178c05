import pytest

from melograft.engine.live.preferences import Preferences, write_preferences
from tests.stage import PATIENCE_MS


@pytest.fixture(autouse=True)
def usual_preferences():
    yield
    write_preferences(Preferences())


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
