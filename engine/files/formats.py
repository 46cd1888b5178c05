"""The kinds of file that Melograft writes. A file is what its suffix says."""

from enum import Enum
from pathlib import Path

from melograft.engine.errors import UnwritableFile


class Format(Enum):
    """Each has its suffixes, the usual one first."""

    MIDI = (".mid", ".midi", ".kar")
    MUSICXML = (".musicxml", ".mxl", ".xml")
    PDF = (".pdf",)
    CHART = (".txt",)
    WAV = (".wav",)
    PROJECT = (".melograft",)

    @classmethod
    def of(cls, path: str | Path) -> Format:
        """The format in which to write `path`."""
        for known in cls:
            if known.matches(path):
                return known
        *others, last = (known.suffix for known in cls)
        cause = f"Melograft writes no {suffix} files" if (suffix := Path(path).suffix) else "it has no suffix"
        raise UnwritableFile(f"Cannot write {path}: {cause}. End its name with {', '.join(others)} or {last}.")

    @property
    def suffix(self) -> str:
        return str(self.value[0])

    @property
    def notated(self) -> bool:
        """Whether it holds a lead sheet for players to read."""
        return self in (Format.MUSICXML, Format.PDF, Format.CHART)

    def matches(self, path: str | Path) -> bool:
        return Path(path).suffix.lower() in self.value

    def require(self, path: str | Path) -> None:
        """For a writer of this format alone."""
        if not self.matches(path):
            raise UnwritableFile(f"Cannot write {path} as {self.name}: its name must end with {self.suffix}.")
