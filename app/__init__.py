"""Melograft finds the melody and form of a song, and grafts one song's form onto another's content."""
