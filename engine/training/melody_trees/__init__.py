"""The part trees' trainer."""
