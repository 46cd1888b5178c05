"""The figures in docs/analysis.md: `python -m tests.benchmarks.analysis DATA [--only NAME]`."""

import time
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median

import numpy as np
import typer

from melograft.engine.analysis.barring import misplaced_downbeat, with_bars_by_ear, with_downbeat_at
from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.time import Metre
from melograft.engine.training.data.known_harmony import bands, folk_tunes, lead_sheets, named_tune, piano_songs
from melograft.engine.training.harmony import chord_clips
from melograft.engine.training.harmony.made_up_band import with_blocks
from melograft.engine.training.phrases import phrase_clips

TIMES = (1, 1, 10, 100)  # the first run loads the networks


def show(name, figures):
    print(f"{name}:", *(f"{what} {value:.3f};" for what, value in figures.items()), flush=True)


def clip(labelled, bars):
    """That many bars from the first sung phrase."""
    song = labelled.song
    first = min(int(song.bar_at(song.parts[0].notes.onset[0] + 2 * song.ticks_per_quarter)), song.bar_count - bars)
    start, end = song.bar_lines[[first, first + bars]].tolist()
    known = Harmony(labelled.keys, labelled.chords).between(start, end)
    return replace(labelled, song=song.between(start, end), chords=known.chords, keys=known.keys)


def keys_and_chords(data):
    show("POP909 piano", chord_clips.agreement(piano_songs(data, "test")))
    for name, tunes in (("POP909", lead_sheets(data, "test")), ("Nottingham", folk_tunes(data, "test"))):
        tunes = [tune for tune in tunes if tune.keys and tune.song.bar_count >= 8]
        show(f"{name}, {len(tunes)} bare melodies", chord_clips.agreement(tunes))
        for bars in (8, 2):
            clips = [clip(tune, bars) for tune in tunes]
            with_chords = chord_clips.agreement(with_blocks(one, np.random.default_rng(0)) for one in clips)
            show(
                f"{name}, key of {bars} bars",
                {"bare": chord_clips.agreement(clips)["key"], "with chords": with_chords["key"]},
            )


def multi_track(data):
    held_out = [band for band in bands(data) if band.held_out]
    signed, remarks = [], Counter()
    for number, band in enumerate(held_out):
        song, found = band.song, find_harmony(band.song)
        if band.keys:
            signed.append(found.key.major_tonic == Harmony(band.keys).key.major_tonic)
        if len(song.timeline.metres) == 1 and song.metre == Metre() and song.bar_count >= 16:
            remarks["songs"] += 1
            remarks["called misplaced as they are"] += misplaced_downbeat(song, found) is not None
            moved = with_downbeat_at(song, (1 + number % 3) * song.ticks_per_quarter)
            tick = misplaced_downbeat(moved, find_harmony(moved))
            remarks["put right once moved"] += tick is not None and tick in song.bar_lines
            unbarred = with_downbeat_at(song, number % 4 * song.ticks_per_quarter)
            by_ear = with_bars_by_ear(unbarred, find_harmony(unbarred))
            remarks["barred by ear"] += by_ear.metre == Metre() and by_ear.bar_lines[1] in song.bar_lines
    show(f"{len(signed)} bands with a key signature", {"agree": mean(signed)})
    songs = remarks.pop("songs")
    show(f"{songs} bands in 4/4", {what: count / songs for what, count in remarks.items()})


def boundaries(data):
    sheets = list(lead_sheets(data, "test"))
    lines = [
        [phrase_clips.boundaries_of(p, one.song.bar_count)[1:-1].tolist() for p in one.phrasings] for one in sheets
    ]
    fours = [range(4, one.song.bar_count, 4) for one in sheets]
    others = {
        "the annotators": mean(phrase_clips.boundary_f1(*pair) for pair in lines),
        "every four bars": mean(
            phrase_clips.boundary_f1(f, x) for f, pair in zip(fours, lines, strict=True) for x in pair
        ),
    }
    show("POP909 phrases", phrase_clips.agreement(sheets) | others)


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(data):
    from music21 import converter

    def music21_harmony(score):
        return score.analyze("key"), [chord.root() for chord in score.chordify().recurse().getElementsByClass("Chord")]

    for name, folder in (("piano", "cases/harmony"), ("band", "melody-tracks/test")):
        ratios = []
        for path in islice(sorted((data / folder).glob("*.mid")), 0, 60, 12):
            song, score = read_midi(path), converter.parse(path, forceSource=True, storePickle=False)
            for drums in [part for part in score.parts if part.recurse().getElementsByClass("Unpitched")]:
                score.remove(drums)
            find_harmony(song)
            ours, theirs = seconds(partial(find_harmony, song)), seconds(partial(music21_harmony, score))
            ratios.append((1000 * ours, 1000 * theirs, theirs / ours))
        show(name, dict(zip(("our ms", "music21 ms", "ratio"), map(median, zip(*ratios, strict=True)), strict=True)))


def growth(data):
    song = next(band.song for band in bands(data) if 90 < band.song.bar_count < 110 and named_tune(band.song))
    for times in TIMES:
        shifts = [int(song.bar_lines[-1]) * turn for turn in range(times)]
        parts = (replace(part, notes=Notes.joined(map(part.notes.shifted, shifts))) for part in song.parts)
        long = replace(song, parts=tuple(parts)).numbered()
        form = partial(find_form, long, named_tune(long), find_harmony(long))
        show(f"{long.bar_count} bars", {"harmony s": seconds(partial(find_harmony, long)), "form s": seconds(form)})


def main(data: Path, only: str = ""):
    for measure in (keys_and_chords, multi_track, boundaries, speed, growth):
        if only in ("", measure.__name__):
            measure(data)


if __name__ == "__main__":
    typer.run(main)
