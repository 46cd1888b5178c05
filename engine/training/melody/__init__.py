"""The part network's trainer."""
