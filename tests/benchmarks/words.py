"""Typed words against real settings: `python -m tests.benchmarks.words DATA [--validation]`.

Each sung line of a karaoke file is typed with its own hyphens and no `_`, four lines at a time, onto the notes that it
had. English words are split with no hyphens, against the lead sheets of `openewld/`.
"""

import re
import sys
from itertools import batched, islice
from pathlib import Path

import numpy as np
import pyphen

from melograft.engine.errors import EngineError
from melograft.engine.files.opening import read_piece
from melograft.engine.music.words import syllables_of
from melograft.engine.words.fitting import fitted
from melograft.engine.words.lines import NO_NOTE, Words
from melograft.engine.words.splitting import english_syllables
from tests.benchmarks.roles import sung_songs
from tests.engine.words.sung import sheet_of

SONGS = 40


def written_words(data, validation):
    for path in sorted((data / "openewld").glob("*.mxl"))[not validation :: 2][:: 1 + validation]:
        try:
            syllables = syllables_of(read_piece(path).song.lyrics)
        except EngineError:
            continue
        text = "".join(each.text + ("-" if each.joined else " ") for each in syllables).lower()
        yield from (word.split("-") for word in re.findall(r"[a-z']+(?:-[a-z']+)*", text))


def main(data, validation):
    rows = []
    for known, lyrics in islice(sung_songs(data, validation), SONGS):
        sheet = sheet_of(known.song, known.part, lyrics)
        words = Words(sheet)
        for lines in batched((line for line in words.lines if line.notes), 4, strict=False):
            own = [each for line in lines for each in line.syllables]
            last = {line.syllables[-1] for line in lines}
            syllables = [words.syllables[each]._replace(ends_line=each in last) for each in own]
            first, stop = lines[0].notes.start, lines[-1].notes.stop
            places = fitted(sheet.song, words.notes[first:stop], syllables, near_ticks=False) + first
            truth = words.places[own]
            rows += zip(truth != NO_NOTE, places == truth, np.arange(len(own)) + first == truth, strict=True)
    print("Of {:,} syllables: have a note {:.3f}, are laid on it {:.3f}, one a note from the start {:.3f}".format(
        len(rows), *np.mean(rows, 0)
    ))  # fmt: skip

    patterns = pyphen.Pyphen(lang="en_US")
    words = list(written_words(data, validation))
    for name, split in ("ours", english_syllables), ("patterns alone", lambda word: patterns.inserted(word).split("-")):
        pairs = [(word, split("".join(word))) for word in words]
        counts = np.mean([len(word) == len(guess) for word, guess in pairs])
        longer = np.mean([len(word) == len(guess) for word, guess in pairs if len(word) > 1])
        print(f"{len(words):,} words, {name}: as many syllables {counts:.3f}; in words of several {longer:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--validation" in sys.argv)
