"""The trainer of the beat finder's rhythm counts."""
