"""The example songs, laid out as the data sets are. Their labels are the analysis's, so scores on them mean nothing."""

from dataclasses import replace

import numpy as np

from melograft import analyse, read_midi, write_midi
from melograft.engine.music.song import MELODY_NAME, Part, Text
from melograft.engine.music.voicing import chords_part
from melograft.resources.examples import example_paths
from tests.benchmarks.commands import repeated

# By file name, the song's number and its title. The first two numbers are held out of training.
BANDS = {
    "o.1.mid": (20, "Long"),
    "A - B.mid": (40, "Auld Lang Syne"),
    "o.2.mid": (3, "Long"),
    "C - D.mid": (4, "Oh Susanna"),
}


def lay_out(data):
    """Of the songs 002 and 003 in each collection, the first is held out of training."""
    sheets = {path.stem: analyse(read_midi(path)) for path in example_paths()}
    sheets["Long"] = analyse(repeated(sheets["Jingle Bells"].song, 3))  # some benchmarks look for a hundred bars
    for split in ("train", "test"):
        for number, title in (("002", "Jingle Bells"), ("003", "Korobeiniki")):
            save(band(sheets[title]), data / "pop909" / split / f"{number}.mid")
            save(lead_sheet(sheets[title]), data / "pop909-chords" / split / f"{number}.mid")
            save_phrases(sheets[title], data / "pop909-phrases" / split / number)
        for number, title in (("002", "Greensleeves"), ("003", "Amazing Grace")):
            save(lead_sheet(sheets[title]), data / "nottingham" / split / f"{number}.mid")
        for name, (_, title) in BANDS.items():
            save(band(sheets[title]), data / "melody-tracks" / split / name)
        rows = (f"{name}\t{number}\n" for name, (number, _) in BANDS.items())
        (data / "melody-tracks" / f"{split}-songs.tsv").write_text("".join(rows))
    for folder in ("cases/track", "cases/harmony", "midi-test-files"):
        save(sheets["Ode to Joy"].song, data / folder / "ode.mid")


def save(song, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_midi(song, path)


def band(sheet):
    """With the tune named and sung. The words of its B phrases come back, as a chorus's do."""
    song, tune, rng = sheet.song, sheet.tune, np.random.default_rng(0)
    parts = (replace(part, name=MELODY_NAME) if tune.id[0] in part.notes.id else part for part in song.parts)
    chorus = {bar for phrase in sheet.form.phrases if phrase.letter == "B" for bar in phrase.span}
    syllables = np.where(np.isin(song.bar_at(tune.onset), list(chorus)), tune.pitch, rng.integers(99, size=len(tune)))
    words = (f"{'bdfgklmnps'[number // 10]}{'aeiouy'[number % 6]} " for number in syllables)
    return replace(song, parts=tuple(parts), lyrics=tuple(map(Text, tune.onset.tolist(), words, strict=True)))


def lead_sheet(sheet):
    return replace(sheet.song, parts=(Part(MELODY_NAME, sheet.tune), chords_part(sheet.harmony))).numbered()


def save_phrases(sheet, folder):
    folder.mkdir(parents=True)
    quarter = sheet.song.ticks_per_quarter
    starts = np.rint(4 * np.append(sheet.tune.onset, sheet.song.bar_lines[-1]) / quarter).astype(int)
    np.savetxt(folder / "melody.txt", np.column_stack([[0, *sheet.tune.pitch], np.diff(starts, prepend=0)]), "%d")
    chords = (sheet.harmony.chord_at(tick) for tick in range(0, sheet.song.bar_lines[-1], quarter))
    rows = (f"X {sorted(chord.tones)} {chord.bass} 1\n" if chord else "N [] N 1\n" for chord in chords)
    (folder / "finalized_chord.txt").write_text("".join(rows))
    for annotator in (1, 2):
        (folder / f"human_label{annotator}.txt").write_text("".join(f"{x.letter}{x.bars}" for x in sheet.form.phrases))
