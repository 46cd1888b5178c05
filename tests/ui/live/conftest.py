from contextlib import closing

import pytest

from melograft.engine.live.preferences import Preferences, write_preferences
from melograft.ui.live.player import Player


@pytest.fixture(autouse=True)
def usual_preferences():
    yield
    write_preferences(Preferences())


@pytest.fixture
def mute_player(qapp):
    """On a machine with no sound device and no MIDI system."""
    with closing(Player()) as player:
        yield player
