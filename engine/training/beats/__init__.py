"""The beat network's trainer."""
