"""Corpora and trainers. Nothing else in the package imports them."""
