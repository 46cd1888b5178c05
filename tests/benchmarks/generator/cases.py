"""Pairs of unseen lead sheets to graft, cut at the phrase starts that people marked."""

from dataclasses import replace

import numpy as np

from melograft.engine.analysis.sheet import analyse
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.song import MELODY_NAME
from melograft.engine.music.voicing import chords_part
from melograft.engine.training.data.known_harmony import folk_tunes, lead_sheets


def unseen(data, read=lead_sheets, split="test"):
    """The test songs, or with `split="train"` those held out for validation."""
    return [known for known in read(data, split) if split == "test" or known.held_out]


def lead_sheet(known):
    melody = replace(known.song.parts[0], name=MELODY_NAME)
    return replace(known.song, parts=(melody, chords_part(Harmony((), known.chords)))).numbered()


def excerpt(known, bars, rng):
    """That many bars, nearly all sung, as a song; None if it has no such stretch."""
    song = lead_sheet(known)
    sung = np.bincount(song.bar_at(song.parts[0].notes.onset), minlength=song.bar_count) > 0
    starts = np.cumsum([0, *(length for _, length in known.phrasings[0])]) if known.phrasings else [1, 9]
    starts = [s for s in starts if s + bars <= song.bar_count and sung[s] and sung[s : s + bars].mean() >= 0.87]
    if not starts:
        return None
    start = rng.choice(starts)
    return song.between(*song.bar_lines[[start, start + bars]].tolist())


def pairs(data, count, content_bars=8, form_bars=8, split="test", folk=False):
    """Sheets of content and of reference. With no `form_bars`, the reference is a whole song."""
    rng = np.random.default_rng(content_bars)
    references = unseen(data, split=split)
    contents = [k for k in unseen(data, folk_tunes, split) if k.song.metre.numerator % 3 == 0] if folk else references
    found = []
    while len(found) < count:
        ours, theirs = contents[rng.integers(len(contents))], references[rng.integers(len(references))]
        content = excerpt(ours, content_bars, rng)
        reference = excerpt(theirs, form_bars, rng) if form_bars else lead_sheet(theirs)
        if content and reference and ours is not theirs:
            found.append((analyse(content), analyse(reference)))
    return found
