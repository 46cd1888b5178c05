"""Songs whose tunes are known, for the melody models."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import Memory
from rich.progress import track

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.melody.evidence import lyric_agreement
from melograft.engine.melody.features.cells import cut_into_cells, pitched_parts
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import MELODY_NAME, Song
from melograft.engine.training.data.split import song_files

_SUNG = 0.75  # the agreement at which lyrics outrank a label


@dataclass(frozen=True)
class KnownMelody:
    """A song stripped of its names and lyrics."""

    song: Song
    part: int  # with the tune, by the lyrics if they tell, and else by the label
    label: int
    sung: tuple[int, ...]  # the parts that line up with the lyrics
    syllables: Ints
    source: str  # "lakh", "free", "pop909" or "nottingham"
    held_out: bool

    @property
    def multi_track(self) -> bool:
        return self.source in ("lakh", "free")

    @property
    def certain(self) -> bool:
        """Whether more than a label says which part has the tune."""
        return bool(self.sung) or not self.multi_track


def load_corpus(data: Path, work: Path) -> list[KnownMelody]:
    corpus: list[KnownMelody] = Memory(work, verbose=0).cache(_read_corpus)(data.resolve())
    return corpus


def known_melody(song: Song, source: str, held_out: bool = False) -> KnownMelody | None:
    parts = pitched_parts(song)
    named = [index for index in parts if song.parts[index].name.title() == MELODY_NAME]
    if not (candidates := parts[:1] if source == "nottingham" else named):
        return None
    label = max(candidates, key=lambda index: len(song.parts[index].notes))
    agreement, _ = lyric_agreement(cut_into_cells(song))
    sung = tuple(parts[row] for row in np.argsort(-agreement) if agreement[row] >= max(_SUNG, agreement.max() - 0.08))
    blind = replace(song, parts=tuple(replace(part, name="") for part in song.parts), lyrics=(), markers=())
    syllables = np.array([lyric.tick for lyric in song.lyrics if sung], np.int64)
    return KnownMelody(
        blind, sung[0] if sung and label not in sung else label, label, sung, syllables, source, held_out
    )


def source_of(path: Path) -> str:
    """Which collection a file of melody-tracks came from."""
    return "lakh" if path.name.startswith("o.") else "free"


def _read_corpus(data: Path) -> list[KnownMelody]:
    files = [(file, source_of(file.path)) for file in song_files(data, "melody-tracks")]
    files += [(file, source) for source in ("pop909", "nottingham") for file in song_files(data, source)]
    corpus = []
    for (path, _, held_out), source in track(files, "Reading songs"):
        try:
            corpus.append(known_melody(read_midi(path), source, held_out))
        except UnreadableMidi:
            continue
    return [song for song in corpus if song]
