"""Real keys, on an X server that is given one layout after another."""

import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from melograft.ui.live.typing_keys import native_code
from tests.stage import on_linux, running, x_server

# X's numbers for the seventeen piano keys, in order of pitch, and what each layout prints on them.
PIANO = ["38", "25", "39", "26", "40", "41", "28", "42", "29", "43", "30", "44", "45", "32", "46", "33", "47"]
LAYOUTS = {"us": "awsedftgyhujkolp;", "de": "awsedftgzhujkolpö", "fr": "qzsedftgyhujkolpm", "ru": "фцыуваепнрголщдзж"}
LOWER, HIGHER, SOFTER, LOUDER = "52", "53", "54", "55"


@on_linux
@pytest.mark.live
def test_keys_play_by_their_place_on_every_layout():
    script = Path(__file__).with_name("typing_window.py")
    with x_server() as display, running(sys.executable, script, env=display, stdout=-1, text=True) as window:
        assert window.stdout.readline() == "ready\n"
        for layout, characters in LAYOUTS.items():
            subprocess.run(["setxkbmap", layout], env=display, check=True)
            subprocess.run(["xdotool", "key", LOWER, SOFTER, *PIANO, HIGHER, LOUDER], env=display, check=True)
            struck = [[int(word) for word in window.stdout.readline().split()] for _ in PIANO]
            assert struck == [[ord(character), 48 + index, 80] for index, character in enumerate(characters)]


@pytest.mark.parametrize(
    ("platform", "codes"), [("win32", [0x1E, 0x15, 0x27, 0x2C]), ("darwin", [0x00, 0x10, 0x29, 0x06])]
)
def test_other_systems_number_the_same_places_in_their_own_way(platform, codes):
    with mock.patch("sys.platform", platform):
        assert [native_code(letter) for letter in "AY;Z"] == codes
        assert len({native_code(letter) for letter in "AWSEDFTGYHUJKOLP;ZXCV"}) == 21
