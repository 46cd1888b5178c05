"""How steadily the band plays in grafts of real songs, and how soon: python -m tests.benchmarks.band DATA"""

import sys
import time
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from melograft import Brief, analyse, graft, parse_chords, read_midi
from melograft.engine.arranging.band import band_of, has_band, is_bass
from melograft.engine.editing import chords, corrections
from melograft.engine.music.project import Piece
from melograft.engine.music.take import Pattern

SONGS, STRIDE = 21, 7


def measures(sheet):
    """Short entries and exits of drums and bass in 100 bars; entries and exits of all parts; time on the chord."""
    parts, song = band_of(sheet).parts, sheet.song

    def playing(players):
        return np.isin(np.arange(song.bar_count), [bar for part in players for bar in song.bar_of(part.notes)])

    def changes(players):
        return np.flatnonzero(np.diff(playing(players)))

    core = [[part for part in parts if part.drums], list(filter(is_bass, parts))]
    flicker = sum((np.diff(changes(players)) <= 3).sum() for players in core) / song.bar_count
    line_up = sum(len(changes([part])) for part in parts) / sum(playing([part]).sum() for part in parts)
    notes = [note for part in parts if not part.drums for note in part.notes]
    under = [sheet.harmony.chord_at(note.onset + song.ticks_per_quarter // 4) for note in notes]
    fits = [bool(chord) and note.pitch % 12 in chord.tones for note, chord in zip(notes, under, strict=True)]
    return 100 * flicker, line_up, np.average(fits, weights=[note.duration for note in notes])


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def programs(sheet):
    return {part.program for part in band_of(sheet).parts if not part.drums}


def main(data):
    sheets = (analyse(read_midi(path)) for path in sorted((data / "melody-tracks/test").glob("*.mid"))[::STRIDE])
    songs = list(islice((sheet for sheet in sheets if len(sheet.tune) and has_band(sheet)), SONGS))
    rows = {"The songs themselves": [], "Grafts of one into another": [], "Verse and chorus, typed chords": []}
    kept, shares, edits = [], [], []
    for content, reference in pairwise(songs):
        next(graft(content, "A2"))
        take, seconds = timed(partial(next, graft(content, reference)))
        _, unarranged = timed(partial(next, graft(content, reference, Brief(pattern=Pattern.NONE))))
        typed = next(graft(content, "verse chorus verse chorus", Brief(chords="C G Am F"))).sheet
        for row, sheet in zip(rows.values(), (content, take.sheet, typed), strict=True):
            row.append(measures(sheet))
        kept.append(len(programs(content) & programs(typed)) / len(programs(content)))
        shares.append(1 - unarranged / seconds)
        rechord = partial(corrections.with_progression, bars=range(1), progression=parse_chords("F#m"))
        edits.append(timed(partial(chords.played, Piece(1, take.sheet), rechord))[1])
    for name, row in rows.items():
        print(f"| {name} |", *(f"{x:.2f} |" for x in np.mean(row, 0)))
    print(f"Instruments kept under typed chords: {np.mean(kept):.0%}")
    print(f"The band's share of a take's time: {np.median(shares):.0%}")
    print(f"A chord edit: {1000 * np.median(edits):.0f} ms, at worst {1000 * max(edits):.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
