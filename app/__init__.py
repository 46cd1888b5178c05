"""Melograft finds the melody and form of a song, and grafts one song's form onto another's content.

The names here are the Python API. Each loads when it is first used, so that reading a file never waits for torch.
"""

lazy from melograft.collection import extract_all, find_all, render_all
lazy from melograft.engine.analysis.sheet import analyse
lazy from melograft.engine.editing.sections import arrange
lazy from melograft.engine.errors import EngineError
lazy from melograft.engine.files.midi_in import read_midi
lazy from melograft.engine.files.midi_out import write_midi
lazy from melograft.engine.generation.blend import blend
lazy from melograft.engine.generation.graft import graft
lazy from melograft.engine.generation.vary import vary
lazy from melograft.engine.live.sound.render import render_wav
lazy from melograft.engine.melody.find import find_melody
lazy from melograft.engine.music.melody_alone import melody_alone
lazy from melograft.engine.music.take import Brief, ChordSource, Locks, Pattern, Shape
lazy from melograft.engine.music.typed import parse_chords, parse_form, parse_key
lazy from melograft.outputs import write
lazy from melograft.song_file import read_sheet, read_song

__all__ = [
    "Brief", "ChordSource", "EngineError", "Locks", "Pattern", "Shape", "analyse", "blend",
    "arrange", "extract_all", "find_all",
    "find_melody", "graft", "melody_alone", "parse_chords", "parse_form", "parse_key", "read_midi", "read_sheet",
    "read_song", "render_all", "render_wav", "vary", "write", "write_midi",
]  # fmt: skip
