"""The note network's trainer."""
