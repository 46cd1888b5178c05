"""The sound process, which joins `sound` to `ports`, and `recording`. Neither Qt nor torch is imported here."""
