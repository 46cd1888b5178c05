"""The line network's trainer."""
