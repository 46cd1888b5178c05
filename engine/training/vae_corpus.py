"""The generator's corpus: real tunes with their keys and chords, as bars."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.progress import track

from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_in import read_midi
from melograft.engine.generation.tokens.bars import Bars, note_counts
from melograft.engine.generation.tokens.transcript import Transcript, transcribe
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song
from melograft.engine.training.data.known_harmony import KnownHarmony, folk_tunes, lead_sheets
from melograft.engine.training.data.known_melody import known_melody, source_of
from melograft.engine.training.data.split import song_files

MOST_VERSIONS = 2  # of one song; hits have dozens, which the model would learn by heart
# Lead sheets are the cleanest. Songs outside 4/4 are raised above the folk tunes, or every 6/8 ballad would be a jig.
LEAD_SHEET_WEIGHT, FOLK_WEIGHT, RARE_METRE_WEIGHT = 2.0, 0.7, 3.0


@dataclass(frozen=True)
class Corpus:
    bars: Bars
    tune: Ints  # which tune each bar belongs to
    weight: Floats

    def passages(self, rng: np.random.Generator, count: int, tokens: int) -> tuple[Bars, Ints]:
        """Stretches of about that many tokens, end to end, and each bar's row among them."""
        firsts = np.searchsorted(self.weight, rng.random(count) * self.weight[-1])
        spans = np.minimum(firsts[:, None] + np.arange(tokens // 3), len(self.bars) - 1)
        lengths = np.cumsum(note_counts(self.bars[spans]).sum(-1) + 1, 1)
        kept = (lengths <= np.maximum(tokens, lengths[:, :1])) & (self.tune[spans] == self.tune[firsts, None])
        return self.bars[spans[kept]], np.nonzero(kept)[0]

    def tunes(self) -> list[Bars]:
        return np.split(self.bars, np.flatnonzero(np.diff(self.tune)) + 1)


def load_corpus(data: Path, work: Path) -> tuple[Corpus, Corpus]:
    """For training and for validation. Bars are cached in `work`."""
    cache = work / "vae-corpus.npz"
    if not cache.exists():
        tunes, weights, held = zip(*_tunes(data), strict=True)
        work.mkdir(parents=True, exist_ok=True)
        np.savez(cache, bars=np.concatenate(tunes), sizes=list(map(len, tunes)), weights=weights, held=held)
    with np.load(cache) as saved:
        bars, tune = saved["bars"], np.repeat(np.arange(len(saved["sizes"])), saved["sizes"])
        weight, held_out = saved["weights"][tune], saved["held"][tune]
    training, validation = (Corpus(bars[kept], tune[kept], np.cumsum(weight[kept])) for kept in (~held_out, held_out))
    return training, validation


def _sheet(song: Song, tune: Notes, harmony: Harmony) -> Sheet:
    return Sheet(song, Melody(frozenset(tune.id.tolist())), harmony, Form((Phrase(0, song.bar_count, "A"),)))


def _tunes(data: Path) -> Iterator[tuple[Bars, float, bool]]:
    for songs, weight in ((lead_sheets(data), LEAD_SHEET_WEIGHT), (folk_tunes(data), FOLK_WEIGHT)):
        for known in songs:
            yield lead_sheet_bars(known), weight, known.held_out
    versions: Counter[str] = Counter()
    for path, number, held_out in track(song_files(data, "melody-tracks"), "Reading songs"):
        if versions[number] < MOST_VERSIONS and (score := _band_score(path)):
            versions[number] += 1
            rare = score.sheet.song.metre.numerator not in (2, 4)
            yield _sung(score.bars), RARE_METRE_WEIGHT if rare else 1.0, held_out


def lead_sheet_bars(known: KnownHarmony) -> Bars:
    harmony = Harmony(known.keys or find_harmony(known.song).keys, known.chords)
    return _sung(transcribe(_sheet(known.song, known.song.parts[0].notes, harmony)).bars)


def _band_score(path: Path) -> Transcript | None:
    """None unless the labelled part is a singable line, played close to the beat."""
    try:
        known = known_melody(read_midi(path), source_of(path))
    except UnreadableMidi:
        return None
    if not known or known.song.bar_count > 400 or known.song.metre.numerator == 1:
        return None
    tune = known.song.parts[known.part].notes
    line = tune.as_line()
    moves = np.abs(np.diff(line.pitch))
    if len(line) < max(40, 0.6 * len(tune)) or np.median(line.pitch) < 52:
        return None
    if (moves > 7).mean() > 0.15 or (moves == 0).mean() > 0.55:
        return None
    score = transcribe(_sheet(known.song, tune, find_harmony(known.song)))
    off_grid = score.note_steps % 3 * (score.note_steps % (2 if known.song.metre.compound else 4)) > 0
    return None if score.feel.scatter > 0.035 or off_grid.mean() > 0.05 else score


def _sung(bars: Bars) -> Bars:
    """Without the silent bars, but for one after each stretch of tune."""
    sung = note_counts(bars).sum(1) > 0
    return np.asarray(bars[sung | np.append(False, sung[:-1])])
