"""Keys and chords."""

lazy from melograft.engine.analysis.harmony.keys_and_chords import find_harmony

__all__ = ["find_harmony"]
