"""Public-domain tunes in our own arrangements. `installer/examples.py` builds each .mid from the .toml beside it."""

from pathlib import Path


def example_paths() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.mid"))
