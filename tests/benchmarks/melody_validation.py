"""The melody finder on the validation songs, which are the ones that its constants were chosen on.

python -m tests.benchmarks.melody_validation DATA [--work FOLDER]
"""

from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import typer

from melograft.engine.melody.features.lines import is_single_line
from melograft.engine.melody.find import find_melody, rank_parts
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.known_melody import load_corpus
from melograft.engine.training.melody_notes.fit_notes import line_f1


def tune_f1(marked, sung_bars_only=True):
    wanted = marked.pitched_notes[marked.pitched_notes.id == rearranging.TUNE]
    song = marked.numbered()
    found = song.pitched_notes.with_ids(find_melody(song).note_ids)
    if sung_bars_only:
        found = found[np.isin(song.bar_at(found.onset), song.bar_at(wanted.onset))]
    return line_f1(found, wanted)


def likeliest_part(song):
    melody = rank_parts(song)
    return melody.part, 1 - sum(melody.confidences) if melody.part is None else melody.confidences[melody.part]


def sung_songs(held_out):
    songs = [rearranging.marked(known.song, known.part) for known in held_out if known.sung]
    return [song for song in songs if is_single_line(song.parts[0].notes, song.ticks_per_quarter)]


def whole_songs(held_out):
    answers = [(known, *likeliest_part(known.song)) for known in held_out if known.multi_track]
    yield "agrees with lyrics", mean(part in known.sung for known, part, _ in answers if known.sung)
    for source in ("lakh", "free"):
        yield f"{source} labels", mean(part == known.label for known, part, _ in answers if known.source == source)
    yield "wrongly says no tune", mean(part is None for _, part, _ in answers)
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1.01)):
        band = [(chance, part == known.part) for known, part, chance in answers if low <= chance < high]
        stated, right = np.mean(band, 0)
        yield f"right in {len(band)} songs with a mean confidence of {stated:.3f}", right


def moving_tunes(held_out):
    rng, songs = np.random.default_rng(0), sung_songs(held_out)
    yield "note F1, tune stays in its part", mean(map(tune_f1, songs))
    yield "note F1, tune changes part", mean(tune_f1(rearranging.handed_around(song, rng)) for song in songs)


def short_and_tuneless(held_out):
    rng, songs = np.random.default_rng(0), sung_songs(held_out)
    for bars in (2, 8):
        yield (
            f"part of a {bars}-bar clip",
            mean(likeliest_part(rearranging.clipped(x, bars, rng))[0] == 0 for x in songs),
        )
    # A lone bass is left out: a file that is one line is a tune by rule.
    backings = [rearranging.only(song, parts) for song in songs if len(parts := rearranging.backing_parts(song)) > 1]
    yield "bass and chords alone have no tune", mean(likeliest_part(song)[0] is None for song in backings)


def hidden_tunes(held_out):
    songs = sung_songs(held_out)
    shared = [rearranging.merged(song, parts[-1:]) for song in songs[::2] if (parts := rearranging.backing_parts(song))]
    yield "note F1, tune shares a part in a band", mean(map(tune_f1, shared))
    alone = [rearranging.only(song, [0]) for song in shared]
    yield "that part alone is said to have no tune", mean(rank_parts(song).part is None for song in alone)
    rng = np.random.default_rng(0)
    trios = [rearranging.only(rearranging.harmonised(x, rng), [0, *rearranging.backing_parts(x)[:2]]) for x in songs]
    trios = [rearranging.taken_over(song, 2) for song in trios if len(song.parts) == 3]
    yield "note F1, tune on top of block chords", mean(map(tune_f1, trios))
    pianos = [rearranging.marked(known.song, known.part) for known in held_out if known.source == "pop909"]
    pianos = [rearranging.merged(song, list(range(1, len(song.parts)))) for song in pianos]
    yield "note F1, one piano part", mean(tune_f1(song, sung_bars_only=False) for song in pianos)
    flat = [replace(x, parts=(replace(x.parts[0], notes=x.parts[0].notes.replaced(velocity=80)),)) for x in pianos]
    yield "note F1, one piano part, flat velocities", mean(tune_f1(song, sung_bars_only=False) for song in flat)


def main(data: Path, work: Path = Path("build/training")):
    held_out = [known for known in load_corpus(data, work) if known.held_out]
    for measure in (whole_songs, moving_tunes, short_and_tuneless, hidden_tunes):
        for name, value in measure(held_out):
            print(f"{name:60} {value:.3f}")


if __name__ == "__main__":
    typer.run(main)
