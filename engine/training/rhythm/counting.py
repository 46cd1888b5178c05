"""How real tunes, and two hands at a piano, place their notes in the bar. Beats are found by these counts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from rich.progress import track

from melograft.engine.analysis.timing.places import METRES, beats_in, nearest_places
from melograft.engine.analysis.timing.rhythm_counts import WEIGHTS, Rhythm, gap_index, table_name, weigh
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.music.song import MELODY_NAME, Song
from melograft.engine.music.time import Metre
from melograft.engine.training.data.split import Split, song_files

_MOST_SCATTER = 0.02  # in beats; a part played more loosely has no sure places
_NOTES_A_SONG = 150  # so that a long song counts for no more than a short one


def song_paths(data: Path, split: str) -> list[Path]:
    """One version of each song. `split` is train, validation or test."""
    folder: Split = "test" if split == "test" else "train"
    files = list({file.song: file for file in song_files(data, "melody-tracks", folder)}.values())
    files += song_files(data, "pop909-chords", folder) + song_files(data, "nottingham", folder)
    return [file.path for file in files if split == "test" or file.held_out == (split == "validation")]


def playable(path: Path) -> Iterator[tuple[Song, Notes]]:
    """What one might play of a song at a keyboard: its tune, and its tune over a left hand."""
    with suppress(UnreadableMidi):
        song = read_midi(path)
        parts = [part for part in song.parts if not part.drums]
        if len(song.timeline.metres) > 1 or song.metre not in METRES or not parts:
            return
        tune = next((part for part in parts if part.name == MELODY_NAME), parts[0]).notes
        if path.parts[-3] == "pop909-chords":
            choices = [tune]  # the whole piano part
        else:
            left_hand = min(parts, key=lambda part: float(np.median(part.notes.pitch))).notes
            choices = [tune.as_line(), *([Notes.joined([tune.as_line(), left_hand])] if left_hand is not tune else [])]
        for notes in choices:
            if len(notes) >= 24 and np.abs(written_beats(song, notes)[1]).mean() < _MOST_SCATTER:
                yield song, notes


def written_beats(song: Song, notes: Notes) -> tuple[Ints, Floats]:
    """Each note's nearest place, and how many beats it is off."""
    return nearest_places(notes.onset / song.metre.beat_ticks(song.ticks_per_quarter), song.metre)


def phrase_starts(places: Ints) -> Ints:
    """The onsets that come first, or two beats or more after the one before."""
    return np.flatnonzero(np.diff(places, prepend=-12) >= 12)


def _no_counts(metre: Metre) -> Rhythm:
    bar = 6 * beats_in(metre)
    return Rhythm(np.zeros(bar), np.zeros(bar), np.zeros((bar, bar, 2 * bar)), np.zeros((bar, WEIGHTS)))


def _chances(counts: Rhythm) -> Rhythm:
    """Each gap's chance leans on that from its place alone, and that on the same place in any beat."""

    def shares(count: Floats, otherwise: Floats | float, trust: float) -> Floats:
        weighed = count + trust * otherwise
        return np.asarray(weighed / weighed.sum(-1, keepdims=True))

    bar, _, gaps = counts.gap.shape
    by_place = counts.gap.sum(0)
    in_any_beat = np.tile(shares(by_place.reshape(-1, 6, gaps).sum(0), 1 / gaps, 10), (bar // 6, 1))
    gap = shares(counts.gap, shares(by_place, in_any_beat, 30), 20)
    # Someone who sits down to play starts on the downbeat more often than a singer comes in on it.
    first = 0.7 * shares(counts.first, 1 / bar, 10) + 0.3 * (np.arange(bar) == 0)
    weight = shares(counts.weight, shares(counts.weight.sum(0), 1 / WEIGHTS, 1), 20)
    return Rhythm(*map(np.log, (first, shares(counts.last, 1 / bar, 10), gap, weight)))


def rhythm_tables(data: Path) -> dict[str, Floats]:
    counts = {(metre, two_hands): _no_counts(metre) for metre in METRES for two_hands in (False, True)}
    for path in track(song_paths(data, "train"), "Counting rhythms"):
        for song, notes in playable(path):
            places, chords = np.unique(written_beats(song, notes)[0], return_inverse=True)
            weights, two_hands = weigh(chords, notes.pitch)
            count, bar = counts[song.metre, two_hands], 6 * beats_in(song.metre)
            in_bar, starts, share = places % bar, phrase_starts(places), min(1, _NOTES_A_SONG / len(places))
            np.add.at(count.first, in_bar[starts], share)
            np.add.at(count.last, in_bar[starts - 1], share)
            np.add.at(count.gap, (in_bar[:-2], in_bar[1:-1], gap_index(np.diff(places)[1:], bar)), share)
            np.add.at(count.weight, (in_bar, weights), share)
    return {
        table_name(metre, two_hands, name): table.astype(np.float16)
        for (metre, two_hands), count in counts.items()
        for name, table in _chances(count)._asdict().items()
    }
