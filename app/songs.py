"""The files that a command is given: finding them, opening them, and naming their outputs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import melograft
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.files.midi_in import MIDI_SUFFIXES, read_midi
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import Song
lazy from melograft.engine.files.project import PROJECT_SUFFIX, song_to_export
lazy from melograft.engine.melody.find import tune_of_part


def open_song(path: Path) -> Song:
    """A MIDI file's song, or a project's current take or song."""
    if path.suffix.lower() not in MIDI_SUFFIXES and path.suffix.lower() == PROJECT_SUFFIX:
        return song_to_export(path)
    return read_midi(path)


def melody_of(song: Song, part: int | None = None) -> Melody:
    """The melody as found, or the line in `part`, which counts from 1 as `analyse` lists them."""
    if part is None:
        return melograft.find_melody(song)
    if not 1 <= part <= len(song.parts) or song.parts[part - 1].drums:
        raise InvalidInput(f"{song.title} has no pitched part {part}; `melograft analyse` lists its parts.")
    return Melody(tune_of_part(song, part - 1), part - 1, tuple(float(i == part - 1) for i in range(len(song.parts))))


def sung_melody(song: Song, path: Path, part: int | None = None) -> Melody:
    """The melody, for work that cannot do without one."""
    if not len(song.pitched_notes):
        raise NoMelody(f"{path.name} has no melody: it holds only drums.")
    if not (melody := melody_of(song, part)).note_ids:
        raise NoMelody(f"{path.name} has no melody: none of its parts plays a tune. Choose one with --part.")
    return melody


def midi_files(path: Path) -> Iterator[Path]:
    """The MIDI files under a folder, in order. Anything else is passed on, to open or to fail by its own name."""
    if not os.path.isdir(path):
        yield path
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders.sort()
        for name in sorted(names):
            # macOS leaves a file of attributes, named ._song.mid, beside each song on a foreign disk.
            if name.lower().endswith(MIDI_SUFFIXES) and not name.startswith("._"):
                yield Path(folder, name)
    yield from (Path(error.filename) for error in unreadable)


def mirrored(paths: Sequence[Path], folder: Path, endings: Sequence[str]) -> dict[Path, tuple[Path, ...]]:
    """For each song, a file with each ending at the same place under `folder`. No two songs get the same name."""
    outputs: dict[Path, tuple[Path, ...]] = {}
    taken: set[str] = set()
    for root in paths:
        for path in (path for path in midi_files(root) if path not in outputs):
            place = (folder if path == root else folder / path.relative_to(root).parent) / path.stem
            stem, copies = str(place), 1
            while any(f"{stem}{ending}".casefold() in taken for ending in endings):
                copies += 1
                stem = f"{place} ({copies})"
            outputs[path] = tuple(Path(stem + ending) for ending in endings)
            taken.update(str(output).casefold() for output in outputs[path])
    return outputs
