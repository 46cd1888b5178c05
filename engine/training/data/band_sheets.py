"""Multi-track songs as lead sheets: the labelled tune, with the keys, chords and phrases that analysis finds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.training.data.known_melody import known_melody, source_of
from melograft.engine.training.data.split import SongFile, song_files

MOST_VERSIONS = 2  # of one song; hits have dozens, which a model would learn by heart


def band_sheets(data: Path) -> Iterator[tuple[SongFile, Sheet]]:
    """Their phrases have no roles, and they keep their lyrics only if these line up with the tune."""
    versions: Counter[str] = Counter()
    for file in track(song_files(data, "melody-tracks"), "Analysing songs"):
        if versions[file.song] < MOST_VERSIONS and (sheet := _band_sheet(file.path)):
            versions[file.song] += 1
            yield file, sheet


def _band_sheet(path: Path) -> Sheet | None:
    """None unless the labelled part is a singable line, played close to the beat."""
    try:
        song = read_midi(path)
    except UnreadableMidi:
        return None
    known = known_melody(song, source_of(path))
    if not known or song.bar_count > 400 or song.metre.numerator == 1:
        return None
    tune = song.parts[known.part].notes
    line = tune.as_line()
    moves = np.abs(np.diff(line.pitch))
    if len(line) < max(40, 0.6 * len(tune)) or np.median(line.pitch) < 48:
        return None
    if (moves > 7).mean() > 0.15 or (moves == 0).mean() > 0.55 or find_feel(song, line).scatter > 0.05:
        return None
    song = replace(known.song, lyrics=song.lyrics if known.sung else ())
    harmony = find_harmony(song)
    return Sheet(song, Melody(frozenset(tune.id.tolist()), known.part), harmony, find_form(song, tune, harmony))
