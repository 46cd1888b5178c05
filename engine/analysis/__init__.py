"""Key, chords and phrases."""
