"""Songs whose keys, chords and phrases people have labelled: POP909 in two editions, and the Nottingham tunes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from melograft.engine.analysis.written_chords import block_chords
from melograft.engine.files.midi_events import parse_events
from melograft.engine.files.midi_in import KEY, read_midi
from melograft.engine.music.harmony import ChordSpan, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song


@dataclass(frozen=True)
class Labelled:
    song: Song  # without the part that gave the chords
    chords: tuple[ChordSpan, ...]
    keys: tuple[KeySpan, ...]  # empty where they are not known
    phrasings: tuple[tuple[tuple[str, int], ...], ...] = ()  # each annotator's letters and bar counts

    @property
    def held_out(self) -> bool:
        """For validation: POP909's numbers and Nottingham's names that end in 2."""
        return self.song.title.endswith("2")


def piano_songs(data: Path, split: str = "train") -> Iterator[Labelled]:
    for path in sorted((data / "pop909-chords" / split).glob("*.mid")):
        song = read_midi(path)
        if len(song.parts) == 2:
            yield _with_chords_apart(song, _marked_keys(path, song.end))


def folk_tunes(data: Path, split: str = "train") -> Iterator[Labelled]:
    for path in sorted((data / "nottingham" / split).glob("*.mid")):
        song = read_midi(path)
        if len(song.parts) == 2 and song.key_signature:
            tune = _with_chords_apart(song, (KeySpan(0, song.end, song.key_signature),))
            if tune.chords:
                yield tune


def lead_sheets(data: Path, split: str = "train") -> Iterator[Labelled]:
    for folder in sorted((data / "pop909-phrases" / split).iterdir()):
        pitches, sixteenths = np.loadtxt(folder / "melody.txt", np.int64, ndmin=2).T
        rows = zip(120 * (np.cumsum(sixteenths) - sixteenths), 120 * sixteenths, pitches, strict=True)
        tune = Notes([Note(*row) for row in rows if row[1] and row[2]])
        blocks, tick = [], 0
        for tones, bass, beats in re.findall(r"\[(.*)\] (\S+) (\d+)", (folder / "finalized_chord.txt").read_text()):
            if tones:
                voicing = [36 + int(bass), *(48 + int(tone) for tone in tones.split(","))]
                blocks += [Note(tick, 480 * int(beats), pitch) for pitch in voicing]
            tick += 480 * int(beats)
        labels = ((folder / f"human_label{annotator}.txt").read_text() for annotator in (1, 2))
        phrasings = tuple(tuple((a, int(n)) for a, n in re.findall(r"([A-Za-z])(\d+)", text)) for text in labels)
        song = Song(folder.name, (Part("", tune),), least_ticks=tick).numbered()
        # This edition's keys are an algorithm's, so take the corrected one where the song has only one.
        keys = _marked_keys(data / "pop909-chords" / split / f"{folder.name}.mid", song.end)
        keys = (keys[0]._replace(start=0),) if len(keys) == 1 else ()
        yield Labelled(song, tuple(block_chords(Notes(blocks), 480)), keys, phrasings)


def _with_chords_apart(song: Song, keys: tuple[KeySpan, ...]) -> Labelled:
    chords = block_chords(song.parts[1].notes, song.ticks_per_quarter)
    return Labelled(replace(song, parts=song.parts[:1], key_signature=None, least_ticks=song.end), tuple(chords), keys)


def _marked_keys(path: Path, end: int) -> tuple[KeySpan, ...]:
    marks = {meta.tick: meta.payload for meta in parse_events(path.read_bytes()).metas if meta.kind == KEY}
    ticks = sorted(marks)
    keys = (
        Key((7 * int.from_bytes(marks[t][:1], signed=True) - 3 * marks[t][1]) % 12, bool(marks[t][1])) for t in ticks
    )
    return tuple(map(KeySpan, ticks, [*ticks[1:], end], keys))
