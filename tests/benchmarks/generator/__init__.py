"""The generator beside its baselines, and its speed. docs/generator.md gives the commands and the figures."""
