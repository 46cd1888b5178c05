"""Cutting music at bar lines and joining it again: for the band, the sections of a song and the clipboard."""
