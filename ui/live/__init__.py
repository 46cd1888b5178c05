"""The window's side of sound, recording and the way to the DAW."""
