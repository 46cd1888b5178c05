"""Melody and chords in the chorales and string quartets that come with music21. No model was trained on them.

python -m tests.benchmarks.classical [--work FOLDER]
"""

from pathlib import Path
from statistics import mean

import typer
from joblib import Memory

from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.harmony.written_chords import block_chords, sound_of
from melograft.engine.melody.features.lines import top_line
from melograft.engine.melody.find import rank_parts
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.classical_settings import on_staves
from melograft.engine.training.melody_notes.fit_notes import line_f1
from tests.benchmarks.melody_validation import tune_f1

QUARTER = 480


def song_of(score):
    """All for piano, unnamed and at one velocity, so that only the notes tell."""
    metre, lead_in = score.flatten().getTimeSignatures()[0], score.parts[0].getElementsByClass("Measure")[0].paddingLeft

    def notes(part):
        return [
            Note(round((lead_in + note.offset) * QUARTER), round(note.quarterLength * QUARTER), pitch.midi)
            for note in part.stripTies().flatten().notes
            for pitch in note.pitches
            if note.quarterLength
        ]

    timeline = Timeline(QUARTER, (MetreChange(0, Metre(metre.numerator, metre.denominator)),))
    return rearranging.marked(Song("", tuple(Part("", Notes(notes(part))) for part in score.parts), timeline), 0)


def four_part_songs(composer):
    from music21 import converter, corpus

    paths = [path for path in corpus.getCorePaths() if composer in path.parts and path.suffix == ".mxl"]
    # Every fourth chorale was looked at while the training examples were designed.
    scores = (converter.parse(path) for index, path in enumerate(paths) if index % 4 or composer != "bach")
    return [song_of(score) for score in scores if len(score.parts) == 4]


def melodies(songs):
    yield "the top part is chosen", mean(rank_parts(song).part == 0 for song in songs)
    heights = ([float(part.notes.pitch.mean()) for part in song.parts] for song in songs)
    yield "the top part has the highest mean pitch", mean(each[0] == max(each) for each in heights)
    for voices in ((1, 1, 1, 1), (2, 2), (4,)):
        scores = (tune_f1(on_staves(song, *voices), sung_bars_only=False) for song in songs)
        yield f"note F1 in {len(voices)} parts", mean(scores)
    tops = (line_f1(top_line(song.pitched_notes, QUARTER), song.parts[0].notes) for song in songs)
    yield "note F1 of each chord's top note", mean(tops)


def plain_chords(song):
    """The triads and dominant sevenths that all four voices hold for a whole beat, which need no annotator."""
    notes = song.pitched_notes
    for tick in range(0, song.end, QUARTER):
        held = notes[(notes.onset <= tick) & (notes.end >= tick + QUARTER)]
        if len(held) == 4:
            spans = block_chords(held.replaced(onset=tick), QUARTER)
            yield from ((tick, span.chord) for span in spans if span.chord.quality in ("maj", "min", "dim", "7"))


def harmonies(songs):
    analysed = [(song, find_harmony(song.numbered())) for song in songs]
    pairs = [(found.chord_at(tick), chord) for song, found in analysed for tick, chord in plain_chords(song)]
    yield "plain chords", mean(bool(found) and sound_of(found) == sound_of(chord) for found, chord in pairs)
    tonics = (found.key.tonic == int(song.parts[3].notes.pitch[-1]) % 12 for song, found in analysed)
    yield "the tonic is the last bass note", mean(tonics)


def main(work: Path = Path("build/training")):
    read = Memory(work, verbose=0).cache(four_part_songs)
    chorales, quartets = read("bach"), read("haydn") + read("mozart")
    for title, songs, measure in (
        ("chorales", chorales, melodies),
        ("chorales", chorales, harmonies),
        ("quartet movements", quartets, melodies),
    ):
        for name, value in measure(songs):
            print(f"{len(songs)} {title}: {name}".ljust(60), f"{value:.3f}")


if __name__ == "__main__":
    typer.run(main)
