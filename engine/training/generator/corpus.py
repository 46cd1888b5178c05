"""The generator's corpus: real tunes as bars, with their chords, phrases and roles."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from melograft.engine.analysis.harmony.keys_and_chords import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.training.data.band_sheets import band_sheets
from melograft.engine.training.data.known_harmony import KnownHarmony, folk_tunes, lead_sheets
from melograft.engine.training.data.lyric_roles import lyric_roles
from melograft.engine.training.data.split import SongFile
from melograft.engine.training.generator.tunes import Tune, load_tunes, save_tunes

# Songs outside 4/4 are raised above the folk tunes, or every 6/8 ballad would be a jig.
FOLK_WEIGHT, LOOSE_WEIGHT, RARE_METRE_WEIGHT = 0.4, 0.5, 1.5


def load_corpus(data: Path, work: Path) -> list[Tune]:
    cache = work / "tunes.npz"
    if not cache.exists():
        work.mkdir(parents=True, exist_ok=True)
        save_tunes([*written_tunes(data), *band_tunes(band_sheets(data))], cache)
    return load_tunes(cache)


def written_tunes(data: Path) -> Iterator[Tune]:
    for songs, weight in ((lead_sheets(data), 1.0), (folk_tunes(data), FOLK_WEIGHT)):
        for known in songs:
            sheet = lead_sheet(known)
            yield Tune(transcribe(sheet).bars, sheet.form.phrases, weight, False, known.held_out)


def lead_sheet(known: KnownHarmony) -> Sheet:
    harmony = Harmony(known.keys or find_harmony(known.song).keys, known.chords)
    song, tune = known.song, known.song.parts[0].notes
    return Sheet(song, Melody(frozenset(tune.id.tolist())), harmony, find_form(song, tune, harmony))


def band_tunes(sheets: Iterable[tuple[SongFile, Sheet]]) -> list[Tune]:
    """The versions of a song share one song's weight."""
    tunes: list[tuple[str, Tune]] = []
    for (_, song, held_out), sheet in sheets:
        transcript, metre = transcribe(sheet), sheet.song.metre
        off_grid = np.mean(transcript.note_steps % 3 * (transcript.note_steps % (2 if metre.compound else 4)) > 0)
        loose = bool(transcript.feel.scatter > 0.03 or off_grid > 0.03)
        weight = (LOOSE_WEIGHT if loose else 1) * (1 if metre.numerator in (2, 4) else RARE_METRE_WEIGHT)
        phrases = (replace(p, role=role) for p, role in zip(sheet.form.phrases, lyric_roles(sheet), strict=True))
        tunes.append((song, Tune(transcript.bars, tuple(phrases), weight, loose, held_out)))
    versions = Counter(song for song, _ in tunes)
    return [tune._replace(weight=tune.weight / versions[song] ** 0.5) for song, tune in tunes]
