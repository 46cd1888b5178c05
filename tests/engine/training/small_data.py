"""A data folder in miniature, in which every song is the same one: for the trainers and for their benchmarks."""

from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.harmony import Key
from melograft.engine.music.song import Text
from melograft.engine.music.voicing import chords_part
from tests.engine.analysis import written

TUNE, CHORDS = 2 * (written.VERSE + written.CHORUS), 2 * (written.VERSE_CHORDS + written.CHORUS_CHORDS)
BANDS = {"o.1.mid": 1, "o.2.mid": 20, "A - B.mid": 3, "C - D.mid": 40}


def write_data(folder, refrain_first=False):
    def save(song, name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_midi(song, folder / name)

    sheet = written.song(TUNE, chords_part(written.harmony(CHORDS)), key_signature=Key())
    band = written.song(TUNE, *written.band(CHORDS) * 2, key_signature=Key(), lyrics=_words(refrain_first))
    for split, numbers in (("train", ("002", "003")), ("test", ("001",))):
        for number in numbers:
            for collection in ("pop909", "pop909-chords", "nottingham"):
                save(sheet, f"{collection}/{split}/{number}.mid")
            _write_lead_sheet(folder / "pop909-phrases" / split / number)
        for name in BANDS:
            save(band.transposed(2), f"melody-tracks/{split}/{name}")
        (folder / f"melody-tracks/{split}-songs.tsv").write_text("".join(f"{x}\t{n}\n" for x, n in BANDS.items()))
    save(replace(sheet, key_signature=None), "cases/harmony/piano.mid")
    return folder


def _words(refrain_first):
    """A syllable a note. One of the two sections keeps its words when it comes back."""
    words = []
    for section in range(4):
        refrain = section % 2 != refrain_first
        rng = np.random.default_rng(9 if refrain else section)
        notes = written.tune(TUNE).starting_in(8 * section * written.BAR, 8 * (section + 1) * written.BAR)
        words += [Text(note.onset, "".join(rng.choice(list(ascii_lowercase), 3))) for note in notes]
    return tuple(words)


def _write_lead_sheet(folder):
    folder.mkdir(parents=True)
    notes, chords = written.tune(TUNE), written.harmony(CHORDS).chords
    rests = [*(notes.onset[1:] - notes.end[:-1]), 0]
    rows = (f"{note.pitch} {note.duration // 120}\n0 {rest // 120}\n" for note, rest in zip(notes, rests, strict=True))
    (folder / "melody.txt").write_text("".join(rows))
    (folder / "finalized_chord.txt").write_text("".join(f"X {sorted(c.tones)} {c.bass} 4 \n" for *_, c in chords))
    (folder / "human_label1.txt").write_text("A8B8A8B8")
    (folder / "human_label2.txt").write_text("A4A4B8A4A4B8")
