"""The key and chord network's trainer."""
