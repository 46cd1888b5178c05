"""The piano roll and the lanes that share its time axis."""
