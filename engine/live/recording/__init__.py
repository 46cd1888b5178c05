"""From played keys to a song: with the click, or captured with no click."""
