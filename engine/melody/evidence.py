"""What names and lyrics say about the tune, as log odds to add to the part network's scores."""

import re
import unicodedata

import numpy as np

from melograft.engine.melody.features.cells import Cells, frames_at, steps_at
from melograft.engine.music.notes import Flags, Floats, Ints

_LEAST_SYLLABLES = 8
# The first pattern that fits a name counts, so "Backing Vocal" and "Lead Guitar" never reach "vocal" or "lead".
_NAME_ODDS = (
    (
        r"back|\bb\.?g?\.?v\b|\bbk|\bbg|\bharm(?!onica|onium)|counter|contre|gegen|second|2nd|echo|副旋律|和声|和聲|コーラス",
        -1.5,
    ),
    (r"m[ée]lod(?!ic)|vocal|\bvox|\bvoc\b|\bvoz\b|\bvoix|\bvoce|gesang|\bcanto|\bchant\b|singer|\btune\b|lyric", 4.0),
    (r"主旋律|旋律|主唱|人声|人聲|メロ|ボーカル|ヴォーカル|歌|멜로디|보컬|мелод|вокал", 4.0),
    (r"bass(?!oon)|chord|\bpad|accomp|rhythm|\barp|drum|perc|伴奏|ベース", -1.5),
    (r"guit|gtr|synth|saw|square", 0.0),
    (r"\blead|\bvoice\b|soprano(?! sax)|\btheme\b", 2.0),
)
_NAME_PATTERNS = [(re.compile(pattern), odds) for pattern, odds in _NAME_ODDS]


def name_odds(name: str) -> float:
    words = unicodedata.normalize("NFKC", name[:200]).casefold().replace("_", " ")
    return next((odds for pattern, odds in _NAME_PATTERNS if pattern.search(words)), 0.0) if words else 0.0


def lyric_agreement(cells: Cells) -> tuple[Floats, Floats]:
    """The F1 between syllables and strikes, for each part and for each cell. It is 0 where nothing is sung."""
    syllables = np.unique([lyric.tick for lyric in cells.song.lyrics])
    if len(syllables) < _LEAST_SYLLABLES:
        return np.zeros(len(cells.parts)), np.zeros(len(cells.part))
    in_frame = np.bincount(frames_at(steps_at(syllables, cells.lines)), minlength=len(cells.lines))[cells.frame]
    hits = np.minimum(np.bincount(cells.strike_cell, on_syllable(cells, syllables)), in_frame)
    played = np.bincount(cells.strike_cell)
    # A singer's part may also play the introduction, so strikes far from any word count for less.
    strikes = np.bincount(cells.part, played * np.where(in_frame, 1, 0.25))
    return 2 * np.bincount(cells.part, hits) / (strikes + len(syllables)), 2 * hits / (played + in_frame)


def lyric_odds(agreement: Floats) -> Floats:
    """A busy part meets many syllables by chance, so only close agreement counts."""
    return np.interp(agreement, (0.6, 1), (0, 8))


def on_syllable(cells: Cells, syllables: Ints) -> Flags:
    """Which strikes fall within a thirty-second note of one of these ticks, which must be in order."""
    onset, slack = cells.notes[cells.top, 0], cells.song.ticks_per_quarter // 8
    return np.asarray(np.searchsorted(syllables, onset - slack) < np.searchsorted(syllables, onset + slack, "right"))
