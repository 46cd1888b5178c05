"""Where a tune's notes fall against the beat."""
