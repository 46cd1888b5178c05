"""The generator's corpus, lessons and trainer."""
