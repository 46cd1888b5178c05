"""Finding the songs in folders, and naming their outputs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from melograft.receipts import has_receipt
lazy from melograft.engine.files.opening import holds_a_song


def song_files(path: Path) -> Iterator[Path]:
    """The MIDI and MusicXML files under a folder, in order. Anything else is passed on, to open or to fail."""
    if not os.path.isdir(path):
        yield path
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders.sort()
        for name in sorted(names):
            # macOS leaves a file of attributes, named ._song.mid, beside each song on a foreign disk.
            if not name.startswith("._") and holds_a_song(Path(folder, name)):
                yield Path(folder, name)
    yield from (Path(error.filename) for error in unreadable)


def mirrored(command: str, paths: Sequence[Path], folder: Path, endings: Sequence[str]) -> dict[Path, tuple[Path, ...]]:
    """For each song, a file with each ending at the same place under `folder`. No two songs get the same name."""
    outputs: dict[Path, tuple[Path, ...]] = {}
    taken: set[str] = set()
    for root in paths:
        for path in song_files(root):
            if path in outputs or (endings and _is_among_outputs(path, folder, root) and has_receipt(path, command)):
                continue
            place = (folder if path == root else folder / path.relative_to(root).parent) / path.stem
            stem, copies = str(place), 1
            while any(f"{stem}{ending}".casefold() in taken for ending in endings):
                copies += 1
                stem = f"{place} ({copies})"
            outputs[path] = tuple(Path(stem + ending) for ending in endings)
            taken.update(str(output).casefold() for output in outputs[path])
    return outputs


def _is_among_outputs(path: Path, folder: Path, root: Path) -> bool:
    """Whether `path` is in an output folder that lies among the songs, as in `extract midi -o midi/melodies`."""
    song, output, searched = (Path(os.path.realpath(p)) for p in (path, folder, root.parent if root == path else root))
    return song.is_relative_to(output) and output.is_relative_to(searched)
