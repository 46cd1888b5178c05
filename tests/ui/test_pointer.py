import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stage import on_linux, running, x_server


@pytest.mark.journey
@on_linux
def test_a_real_pointer_drags_a_songs_form_onto_the_roll(examples, tmp_path):
    command = sys.executable, Path(__file__).with_name("pointed_at.py"), examples["Oh Susanna"], examples["Ode to Joy"]
    with x_server() as display:
        display |= {"XDG_DATA_HOME": os.fspath(tmp_path)}
        with running(*command, env=display, stdout=subprocess.PIPE, text=True) as window:
            x, y, roll_x, roll_y = map(int, window.stdout.readline().split())
            stops = [(x + 20, y), (x + 60, y), (roll_x - 20, roll_y), (roll_x, roll_y)]
            for pause in (0.1, 0.5, 2):  # a busy machine needs a slower hand
                moves = " ".join(f"mousemove {to_x} {to_y} sleep {pause}" for to_x, to_y in stops)
                subprocess.run(f"xdotool mousemove {x} {y} mousedown 1 {moves} mouseup 1".split(), env=display)
                if select.select([window.stdout], [], [], 60 * pause)[0]:
                    break
            else:
                pytest.fail("no take came of the drag")
            assert window.stdout.readline().strip() == "Oh Susanna in the form of Ode to Joy"
