"""Melograft finds the melody and form of a song, and grafts one song's form onto another's content.

The names here are the Python API. Each loads when it is first used, so that reading a file never waits for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES = {
    "collection": ("extract_all", "find_all", "render_all"),
    "engine.analysis.sheet": ("analyse",),
    "engine.errors": ("EngineError",),
    "engine.files.midi_in": ("read_midi",),
    "engine.files.midi_out": ("write_midi",),
    "engine.generation.graft": ("graft",),
    "engine.generation.vary": ("vary",),
    "engine.live.render": ("render_wav",),
    "engine.melody.extract": ("melody_alone",),
    "engine.melody.find": ("find_melody",),
    "engine.music.take": ("Brief", "ChordSource", "Locks", "Pattern"),
    "engine.music.typed": ("parse_chords", "parse_form", "parse_key"),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if TYPE_CHECKING:
    from melograft.collection import extract_all, find_all, render_all
    from melograft.engine.analysis.sheet import analyse
    from melograft.engine.errors import EngineError
    from melograft.engine.files.midi_in import read_midi
    from melograft.engine.files.midi_out import write_midi
    from melograft.engine.generation.graft import graft
    from melograft.engine.generation.vary import vary
    from melograft.engine.live.render import render_wav
    from melograft.engine.melody.extract import melody_alone
    from melograft.engine.melody.find import find_melody
    from melograft.engine.music.take import Brief, ChordSource, Locks, Pattern
    from melograft.engine.music.typed import parse_chords, parse_form, parse_key
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'melograft' has no attribute {name!r}")
        return getattr(import_module(f"melograft.{_HOMES[name]}"), name)


__all__ = [
    "Brief", "ChordSource", "EngineError", "Locks", "Pattern", "analyse", "extract_all", "find_all", "find_melody",
    "graft", "melody_alone", "parse_chords", "parse_form", "parse_key", "read_midi", "render_all", "render_wav",
    "vary", "write_midi",
]  # fmt: skip
