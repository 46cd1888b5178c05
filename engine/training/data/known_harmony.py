"""Songs whose keys, chords or phrases people have given: POP909, the Nottingham tunes, and bands' key signatures."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from melograft.engine.analysis.harmony.written_chords import block_chords
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_events import parse_events
from melograft.engine.files.midi_in import in_song_ticks, key_signature, read_midi
from melograft.engine.music.harmony import ChordSpan, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import MELODY_NAME, Part, Song
from melograft.engine.training.data.split import Split, song_files


@dataclass(frozen=True)
class KnownHarmony:
    song: Song  # without the part that gave the chords
    chords: tuple[ChordSpan, ...]
    keys: tuple[KeySpan, ...]  # empty where they are not known
    held_out: bool  # for validation
    phrasings: tuple[tuple[tuple[str, int], ...], ...] = ()  # each annotator's letters and bar counts


def piano_songs(data: Path, split: Split = "train") -> Iterator[KnownHarmony]:
    for path, _, held_out in song_files(data, "pop909-chords", split):
        song = read_midi(path)
        if len(song.parts) == 2:
            yield _with_chords_apart(song, _marked_keys(path, song.end), held_out)


def folk_tunes(data: Path, split: Split = "train") -> Iterator[KnownHarmony]:
    for path, _, held_out in song_files(data, "nottingham", split):
        song = read_midi(path)
        if len(song.parts) == 2 and song.key_signature:
            tune = _with_chords_apart(song, (KeySpan(0, song.end, song.key_signature),), held_out)
            if tune.chords:
                yield tune


def lead_sheets(data: Path, split: Split = "train") -> Iterator[KnownHarmony]:
    for folder, _, held_out in song_files(data, "pop909-phrases", split):
        pitches, sixteenths = np.loadtxt(folder / "melody.txt", np.int64, ndmin=2).T
        rows = zip(120 * (np.cumsum(sixteenths) - sixteenths), 120 * sixteenths, pitches, strict=True)
        tune = Notes([Note(int(onset), int(ticks), int(pitch)) for onset, ticks, pitch in rows if ticks and pitch])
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
        yield KnownHarmony(song, tuple(block_chords(Notes(blocks), 480)), keys, held_out, phrasings)


def bands(data: Path, every: int = 1) -> Iterator[KnownHarmony]:
    """Multi-track songs, with no chords. They have keys if someone set a signature: C major is only the default."""
    for path, _, held_out in song_files(data, "melody-tracks")[::every]:
        with suppress(UnreadableMidi):
            song = read_midi(path)
            keys = _marked_keys(path, song.end) if song.key_signature and song.key_signature.major_tonic else ()
            yield KnownHarmony(replace(song, key_signature=None), (), keys, held_out)


def named_tune(song: Song) -> Notes:
    return Notes.joined(part.notes for part in song.parts if part.name == MELODY_NAME and not part.drums).as_line()


def _with_chords_apart(song: Song, keys: tuple[KeySpan, ...], held_out: bool) -> KnownHarmony:
    chords = block_chords(song.parts[1].notes, song.ticks_per_quarter)
    alone = replace(song, parts=song.parts[:1], key_signature=None, least_ticks=song.end)
    return KnownHarmony(alone, tuple(chords), keys, held_out)


def _marked_keys(path: Path, end: int) -> tuple[KeySpan, ...]:
    events = in_song_ticks(parse_events(path.read_bytes()))
    marks = {meta.tick: key for meta in events.metas if (key := key_signature([meta]))}
    ticks = sorted(marks)
    return tuple(map(KeySpan, ticks, [*ticks, end][1:], map(marks.__getitem__, ticks), strict=True))
