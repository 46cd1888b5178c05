"""Songs whose bar lines can be trusted, with their times in beats, for a simulated player to play."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.notes import Flags, Floats, Ints
from melograft.engine.music.song import MELODY_NAME, Song
from melograft.engine.music.time import Metre
from melograft.engine.training.data.split import Collection, SongFile, song_files

TUNE, LEFT_HAND, BAND, DRUMS = range(4)
_METRES = (Metre(4, 4), Metre(3, 4), Metre(6, 8))
_IN_THREES = (b"\xff\x58\x04\x03\x02", b"\xff\x58\x04\x06\x03")  # the events that declare 3/4 and 6/8
_ONE_IN = 6  # of the other band songs, which are plenty


class WrittenMusic(NamedTuple):
    collection: Collection
    held_out: bool
    metre: Metre
    beat_seconds: float
    bar_lines: Floats
    notes: Floats  # rows of start, end, pitch and velocity, in order
    roles: Ints

    def only(self, notes: Flags | slice) -> WrittenMusic:
        return self._replace(notes=self.notes[notes], roles=self.roles[notes])


def scores(data: Path) -> Iterator[WrittenMusic]:
    bands = {file.song: file for file in song_files(data, "melody-tracks")}.values()
    for index, file in enumerate(bands):
        content = file.path.read_bytes()
        if not index % _ONE_IN or any(event in content for event in _IN_THREES):
            yield from _score(data, "melody-tracks", file)
    for collection in ("pop909-chords", "nottingham"):
        for file in song_files(data, collection):
            yield from _score(data, collection, file)


def _score(data: Path, collection: Collection, file: SongFile) -> Iterator[WrittenMusic]:
    with suppress(UnreadableMidi):
        song = read_midi(file.path)
        piano = collection == "pop909-chords"
        parts = song.parts[:1] if piano else song.parts
        pitched = [part for part in parts if not part.drums]
        if song.metre not in _METRES or not pitched:
            return
        tune = next((part for part in pitched if part.name == MELODY_NAME), pitched[0])
        lowest = min(pitched, key=lambda part: float(np.median(part.notes.pitch)))
        roles = [TUNE if p is tune else LEFT_HAND if p is lowest else DRUMS if p.drums else BAND for p in parts]
        beat = song.metre.beat_ticks(song.ticks_per_quarter)
        notes = np.concatenate([part.notes.table[:, :4] for part in parts]) / (beat, beat, 1, 1)
        notes[:, 1] += notes[:, 0]
        # This edition of POP909 has the right bars, but 100 bpm throughout.
        timed = read_midi(data / "pop909" / "train" / file.path.name) if piano else song
        beat_seconds = np.ptp(timed.timeline.seconds_at(timed.pitched_notes.onset)) / np.ptp(notes[:, 0])
        if _is_on_its_grid(song, beat) and 0.28 < beat_seconds < 1.4:
            order = np.argsort(notes[:, 0], kind="stable")
            role = np.repeat(roles, [len(part.notes) for part in parts])[order]
            lines = song.bar_lines / beat
            yield WrittenMusic(
                collection, file.held_out, song.metre, beat_seconds, lines, notes[order].astype("f4"), role
            )


def _is_on_its_grid(song: Song, beat: int) -> bool:
    onsets = song.pitched_notes.onset
    off_beat = ((onsets - song.bar_lines[song.bar_at(onsets)]) / beat + 0.5) % 1 - 0.5
    return bool((np.abs(off_beat) < 0.05).mean() > 0.2)
