"""Opening a song, whether it is MIDI or MusicXML."""

from contextlib import suppress
from pathlib import Path

from melograft.engine.files.formats import Format
from melograft.engine.files.midi_in import MIDI_SUFFIXES, read_midi
lazy from melograft.engine.files.musicxml.reading import read_score
lazy from melograft.engine.music.project import Piece

SONG_SUFFIXES = (*MIDI_SUFFIXES, *Format.MUSICXML.value)
_OPENING_BYTES = 8192


def holds_a_song(path: Path) -> bool:
    """For searching a folder, where most .xml files are no scores."""
    if path.suffix.lower() == ".xml" and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return b"<score-" in file.read(_OPENING_BYTES).replace(b"\0", b"")
    return path.name.lower().endswith(SONG_SUFFIXES)


def read_piece(path: Path) -> Piece:
    """With whatever the file does not state left pending."""
    return read_score(path) if Format.MUSICXML.matches(path) else Piece.unread(1, read_midi(path))
