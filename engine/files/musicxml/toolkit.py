"""Verovio, which reads scores and engraves them."""

from importlib.resources import files
from typing import Any

lazy import verovio


def loaded(musicxml: str, **options: Any) -> verovio.toolkit | None:
    """A toolkit that holds the score, or None if Verovio cannot read it."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))  # its default holds only in the thread that imported it
    toolkit.setOptions({"inputFrom": "musicxml", **options})
    return toolkit if toolkit.loadData(musicxml) else None
