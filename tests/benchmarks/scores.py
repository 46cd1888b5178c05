"""The figures for reading and writing in docs/lead-sheets.md: `python -m tests.benchmarks.scores DATA`.

It needs MuseScore 3 and music21. DATA holds the folders openewld and musicxml-test-files.
"""

import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from time import process_time
from xml.etree.ElementTree import tostring

import typer
from music21 import converter

from melograft.engine.errors import EngineError
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.musicxml.unpacking import tree_of
from melograft.engine.files.opening import holds_a_song, read_piece
from melograft.engine.notation.notating import notate
from melograft.engine.notation.writing import write_notation


def onsets(song):
    notes = song.parts[0].notes
    return {(round((note.onset - notes.onset[0]) * 12 / song.ticks_per_quarter), note.pitch) for note in notes}


def f1(found, wanted):
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def as_musescore_reads(score, scratch):
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["musescore3", "-o", scratch / "read.mid", score], env=offscreen, capture_output=True, check=True)
    return onsets(read_midi(scratch / "read.mid"))


def spelled_alike(path):
    """For each note outside its key, whether the score ever gives that pitch our name for it."""
    written = {
        (pitch.findtext("step"), round(float(pitch.findtext("alter", "0"))))
        for pitch in tree_of(path.read_bytes()).iter("pitch")
    }
    sheet = read_piece(path).sheet
    notation = notate(sheet)
    return [
        name in written
        for note, name in zip(notation.notes, notation.names, strict=True)
        if note.pitch % 12 not in sheet.harmony.key_at(note.played).scale
    ]


def seconds_each(read, paths):
    read(paths[0])  # loading the library is not timed
    start = process_time()
    for path in paths:
        read(path)
    return (process_time() - start) / len(paths)


def main(data: Path, songs: int = 12):
    with tempfile.TemporaryDirectory() as folder:
        scratch, paths = Path(folder), []
        # Unzipped, since neither of the other readers gets past a damaged list of contents.
        for index, path in enumerate(sorted((data / "openewld").glob("*.mxl"))[1::2][:songs]):
            paths.append(scratch / f"{index}.musicxml")
            paths[-1].write_bytes(tostring(tree_of(path.read_bytes())))
        read, written = [], []
        for path in paths:
            piece = read_piece(path)
            write_notation(piece.sheet, ours := scratch / "ours.musicxml")
            read.append(f1(onsets(piece.song), as_musescore_reads(path, scratch)))
            written.append(f1(onsets(piece.song), as_musescore_reads(ours, scratch)))
        print(f"{len(paths)} songs. Note F1 against MuseScore: read {mean(read):.3f}, written {mean(written):.3f}")
        alike = [same for path in paths for same in spelled_alike(path)]
        print(f"Notes outside the key with a name that the score uses: {sum(alike)} of {len(alike)}")
        ours = seconds_each(read_piece, paths)
        theirs = seconds_each(lambda path: converter.parse(path, format="musicxml", forceSource=True), paths)
        print(f"Reading: {ours * 1000:.0f} ms a file; music21 {theirs * 1000:.0f} ms, {theirs / ours:.1f} times that")

    outcomes = Counter()
    for path in filter(holds_a_song, (data / "musicxml-test-files").iterdir()):
        try:
            read_piece(path)
            outcomes["opens"] += 1
        except EngineError as error:
            outcomes[str(error).partition(": ")[2]] += 1
    print("The format's test files:", dict(outcomes))


if __name__ == "__main__":
    typer.run(main)
