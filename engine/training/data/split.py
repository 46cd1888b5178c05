"""Which songs train, and which are held out of every model's training for validation.

Songs are held out, never files: most of melody-tracks comes in several versions, and POP909 in three editions.
"""

from pathlib import Path
from typing import Literal, NamedTuple

type Collection = Literal["melody-tracks", "pop909", "pop909-chords", "pop909-phrases", "nottingham"]
type Split = Literal["train", "test"]


class SongFile(NamedTuple):
    path: Path  # a folder in pop909-phrases
    song: str  # the same for every version of it
    held_out: bool


def song_files(data: Path, collection: Collection, split: Split = "train") -> list[SongFile]:
    """Held out are the melody-tracks songs whose number divides by 20, and the others whose name ends in 2."""
    folder = data / collection / split
    if collection == "melody-tracks":
        rows = (row.rsplit("\t", 1) for row in folder.with_name(f"{split}-songs.tsv").read_text("utf-8").splitlines())
        return [SongFile(folder / name, number, int(number) % 20 == 0) for name, number in rows]
    paths = folder.glob("*/" if collection == "pop909-phrases" else "*.mid")
    return [SongFile(path, path.stem, path.stem.endswith("2")) for path in sorted(paths)]
