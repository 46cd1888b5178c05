"""Music as people type it; docs/typing.md has the spellings. What is unclear raises `InvalidInput`, and says why."""

from melograft.engine.music.typed.keys import parse_key
from melograft.engine.music.typed.progressions import chords_text, parse_chord, parse_chords
from melograft.engine.music.typed.ranges import parse_bars, parse_pitch, parse_pitch_range
from melograft.engine.music.typed.sections import parse_form

__all__ = [
    "chords_text", "parse_bars", "parse_chord", "parse_chords", "parse_form", "parse_key", "parse_pitch",
    "parse_pitch_range",
]  # fmt: skip
