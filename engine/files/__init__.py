"""MIDI files and projects, in and out."""
