"""The generator's corpus: real tunes as bars, with their chords, phrases and roles."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from melograft.engine.analysis.harmony.keys_and_chords import find_harmony
from melograft.engine.analysis.phrases import find_form
from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song
from melograft.engine.training.data.known_harmony import KnownHarmony, folk_tunes, lead_sheets
from melograft.engine.training.data.known_melody import known_melody, source_of
from melograft.engine.training.data.lyric_roles import lyric_roles
from melograft.engine.training.data.split import song_files
from melograft.engine.training.generator.tunes import Tune, load_tunes, save_tunes

MOST_VERSIONS = 2  # of one song; hits have dozens, which the model would learn by heart
# Songs outside 4/4 are raised above the folk tunes, or every 6/8 ballad would be a jig.
FOLK_WEIGHT, LOOSE_WEIGHT, RARE_METRE_WEIGHT = 0.4, 0.5, 1.5


def load_corpus(data: Path, work: Path) -> list[Tune]:
    cache = work / "tunes.npz"
    if not cache.exists():
        work.mkdir(parents=True, exist_ok=True)
        save_tunes([*written_tunes(data), *band_tunes(_band_sheets(data))], cache)
    return load_tunes(cache)


def written_tunes(data: Path) -> Iterator[Tune]:
    for songs, weight in ((lead_sheets(data), 1.0), (folk_tunes(data), FOLK_WEIGHT)):
        for known in songs:
            sheet = lead_sheet(known)
            yield Tune(transcribe(sheet).bars, sheet.form.phrases, weight, False, known.held_out)


def lead_sheet(known: KnownHarmony) -> Sheet:
    harmony = Harmony(known.keys or find_harmony(known.song).keys, known.chords)
    return _sheet(known.song, known.song.parts[0].notes, harmony)


def band_tunes(sheets: Iterable[tuple[str, bool, Sheet]]) -> list[Tune]:
    """From each sheet with its song and whether that is held out. The versions of a song share one song's weight."""
    tunes: list[tuple[str, Tune]] = []
    for song, held_out, sheet in sheets:
        transcript, metre = transcribe(sheet), sheet.song.metre
        off_grid = np.mean(transcript.note_steps % 3 * (transcript.note_steps % (2 if metre.compound else 4)) > 0)
        loose = bool(transcript.feel.scatter > 0.03 or off_grid > 0.03)
        weight = (LOOSE_WEIGHT if loose else 1) * (1 if metre.numerator in (2, 4) else RARE_METRE_WEIGHT)
        phrases = (replace(p, role=role) for p, role in zip(sheet.form.phrases, lyric_roles(sheet), strict=True))
        tunes.append((song, Tune(transcript.bars, tuple(phrases), weight, loose, held_out)))
    versions = Counter(song for song, _ in tunes)
    return [tune._replace(weight=tune.weight / versions[song] ** 0.5) for song, tune in tunes]


def _sheet(song: Song, tune: Notes, harmony: Harmony) -> Sheet:
    return Sheet(song, Melody(frozenset(tune.id.tolist())), harmony, find_form(song, tune, harmony))


def _band_sheets(data: Path) -> Iterator[tuple[str, bool, Sheet]]:
    versions: Counter[str] = Counter()
    for path, song, held_out in track(song_files(data, "melody-tracks"), "Reading songs"):
        if versions[song] < MOST_VERSIONS and (sheet := band_sheet(path)):
            versions[song] += 1
            yield song, held_out, sheet


def band_sheet(path: Path) -> Sheet | None:
    """None unless the labelled part is a singable line, played near the beat."""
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
    sheet = _sheet(known.song, tune, find_harmony(known.song))
    return replace(sheet, song=replace(sheet.song, lyrics=song.lyrics if known.sung else ()))
