"""The phrase network's trainer."""
