"""What the role network sees of each sung phrase: its place in the song, its tune, its chords and its band.

Most measures count from the song's own mean, since a chorus is high or loud only beside its verse. None reads a word.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.form.band_cues import CRASHES, TOMS
from melograft.engine.music.form import Form, Relation
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Flags, Floats, Ints, Notes
from melograft.engine.music.song import CHORDS_NAME, Song

_MOST_BEATS = 100_000  # a longer file's chords are sampled more thinly, which bounds the memory
_KIT = ((35, 36), (38, 40), (37,), (42, 44), (46,), (51, 53, 59), (39, 54), CRASHES, TOMS)  # General MIDI keys
_FAMILIES = (range(29, 31), range(48, 55), range(56, 68))  # driven guitars, strings and voices, and horns


class RoleFeatures(NamedTuple):
    """A row for each sung phrase. What a song lacks is all zeros."""

    place: Floats
    tune: Floats
    chords: Floats
    band: Floats
    drums: Floats
    letter: Ints  # numbered from 0 with no gaps


def role_features(song: Song, tune: Notes, harmony: Harmony, form: Form) -> RoleFeatures:
    """The form must have a sung phrase."""
    phrases = _Phrases(song, harmony, form)
    letters: dict[str, int] = {}
    letter = np.array([letters.setdefault(phrase.letter, len(letters)) for phrase in form.phrases if phrase.sung])
    measures = (
        _place(form, letter),
        _tune(phrases, tune.as_line()),
        _chords(phrases, harmony),
        _band(phrases, tune),
        _drums(phrases),
    )
    place, line, chords, band, drums = (np.column_stack(x).astype(np.float32).clip(-5, 5) for x in measures)
    return RoleFeatures(place, line, chords, band, drums, letter)


class _Phrases:
    """Adds up whatever happens at some ticks, for each sung phrase."""

    def __init__(self, song: Song, harmony: Harmony, form: Form) -> None:
        self.song = song
        self.sung = np.array([phrase.sung for phrase in form.phrases])
        self.starts = song.bar_lines[[phrase.first_bar for phrase in form.phrases]]
        self.pickups = np.array([phrase.pickup_ticks for phrase in form.phrases])
        self.quarters = np.diff(self.starts, append=song.bar_lines[-1])[self.sung] / song.ticks_per_quarter
        keys = harmony.keys
        in_force = np.searchsorted([span.start for span in keys[1:]], self.starts + song.ticks_per_quarter, "right")
        self.tonic = np.array([span.key.major_tonic for span in keys])[in_force]
        # So that a last chorus a step higher is no higher than the first.
        self.key_shift = (self.tonic - harmony.key.major_tonic + 6) % 12 - 6

    def at(self, ticks: Ints, pickups: Ints | int = 0) -> Ints:
        return np.searchsorted(
            np.maximum.accumulate(self.starts - pickups)[1:], ticks + self.song.timeline.early_ticks, "right"
        )

    def total(self, phrase: Ints, values: Floats | Ints | Flags | None = None) -> Floats:
        return np.bincount(phrase, values, len(self.sung))[self.sung].astype(float)

    def mean(self, phrase: Ints, values: Floats | Ints | Flags) -> Floats:
        """A phrase with no values gets the song's mean."""
        return (self.total(phrase, values) + 0.01 * values.sum() / max(len(values), 1)) / (self.total(phrase) + 0.01)

    def rate(self, phrase: Ints, values: Floats | Ints | Flags | None = None) -> Floats:
        """How many there are in a quarter, on a log scale that starts from 0."""
        return np.log1p(4 * self.total(phrase, values) / self.quarters)

    def beside_the_rest(self, measures: list[Floats]) -> list[Floats]:
        """Each from its mean, and again in units of its spread."""
        apart = [x - np.average(x, weights=self.quarters) for x in measures]
        return [*apart, *(x / (x.std() + 0.05) / 2 for x in apart)]


def _place(form: Form, letter: Ints) -> list[Floats]:
    sung = np.array([phrase.sung for phrase in form.phrases])
    lengths = np.array([phrase.bars for phrase in form.phrases])
    bars, labels = lengths[sung], [phrase.label for phrase in form.phrases if phrase.sung]
    before, count = bars.cumsum() - bars, Counter(labels)
    turns = np.bincount(letter, np.diff(letter, prepend=-1) != 0)
    silent = np.diff((lengths * ~sung).cumsum()[sung], prepend=0, append=lengths[~sung].sum())
    phrase_of = np.repeat(np.arange(len(sung)), lengths)
    echoes = []
    for relation in (Relation.REPEAT, Relation.VARIATION, Relation.SEQUENCE, Relation.RHYTHM):
        pairs = [(echo.bar, echo.source) for echo in form.echoes if echo.relation == relation]
        own, source = phrase_of[np.array(pairs, np.int64).reshape(-1, 2)].T
        within = own == source
        echoes += [
            np.bincount(x, minlength=len(sung))[sung] / bars for x in (own[within], own[~within], source[~within])
        ]
    return [
        2 * before / bars.sum() - 1,
        np.log1p(before) / 2 - 1,
        np.log1p(bars.sum() - before - bars) / 2 - 1,
        np.log1p(lengths.cumsum() - lengths)[sung] / 2 - 1,
        np.full(len(bars), np.log(bars.sum() / 64)),
        np.log2(bars / 6),
        (bars % 4 == 0).astype(float),
        np.log1p(silent[:-1]) / 2,
        np.log1p(silent[1:]) / 2,
        np.log1p(letter),
        np.log(np.bincount(letter))[letter],
        np.log(turns)[letter],
        3 * np.bincount(letter, bars)[letter] / bars.sum(),
        np.log([count[label] for label in labels]),
        np.array([label.count("'") for label in labels]) / 2,
        *np.sqrt(echoes),
    ]


def _tune(phrases: _Phrases, line: Notes) -> list[Floats]:
    song, quarter = phrases.song, phrases.song.ticks_per_quarter
    phrase = phrases.at(line.onset, phrases.pickups)
    pitch = line.pitch - phrases.key_shift[phrase]
    height, move = (pitch - np.median(pitch)) / 4, np.abs(np.diff(pitch, prepend=pitch[0])).clip(0, 12)
    room = np.diff(line.onset, append=line.end[-1]) / quarter
    rest, length = room - line.duration / quarter, np.log2((line.duration / quarter).clip(0.1, 4))
    into_bar = (line.onset - song.bar_lines[song.bar_at(line.onset + song.timeline.early_ticks)]) / quarter
    sixteenth = np.rint(4 * into_bar)
    opens, closes = np.diff(phrase, prepend=-1) != 0, np.diff(phrase, append=-1) != 0
    highest, lowest = np.zeros((2, len(phrases.sung)))
    highest[phrase[opens]] = np.maximum.reduceat(height, np.flatnonzero(opens))
    lowest[phrase[opens]] = np.minimum.reduceat(height, np.flatnonzero(opens))
    shares = (move == 0, move > 4, room > 1.4, room < 0.3, rest > 0.9, sixteenth == 0, sixteenth % 4 == 0)
    degree = np.eye(12)[(line.pitch - phrases.tonic[phrase]) % 12].T
    lateness = (line.onset - phrases.starts[phrase]) / quarter
    compared = [
        *(phrases.mean(phrase, x) for x in (height, length, move / 2, np.log2(room.clip(0.1, 4)))),
        *(3 * phrases.mean(phrase, x) for x in shares),
        highest[phrases.sung],
        lowest[phrases.sung],
        phrases.rate(phrase),
        phrases.rate(phrase, line.duration / quarter),
        *(phrases.total(phrase, x * where) for x in (height, length) for where in (opens, closes)),
        phrases.total(phrase, np.tanh(lateness / 2) * opens),
    ]
    return [
        *phrases.beside_the_rest(compared),
        *(3 * phrases.mean(phrase, x) for x in degree),
        *(phrases.total(phrase, x * closes) for x in degree),
    ]


def _chords(phrases: _Phrases, harmony: Harmony) -> list[Floats]:
    """Proposed chords follow from the tune, and so tell nothing more."""
    spans = () if harmony.proposed else harmony.chords
    rows = [(start, end, chord.root) for start, end, chord in spans]
    start, end, root = np.array(rows, np.int64).reshape(-1, 3).T
    whole = int(phrases.song.bar_lines[-1])
    step = max(phrases.song.ticks_per_quarter, whole // _MOST_BEATS)
    beats = np.arange(step // 2, whole, step)
    span = np.searchsorted(start, beats, "right") - 1
    sounds = beats < np.append(end, 0)[span]
    phrase = phrases.at(beats[sounds])
    degree = np.eye(12)[(root[span[sounds]] - phrases.tonic[phrase]) % 12].T
    shares = [phrases.total(phrase, x) / phrases.quarters * 3 for x in degree]
    opens, closes = np.diff(phrase, prepend=-1) != 0, np.diff(phrase, append=-1) != 0
    return [
        *phrases.beside_the_rest([phrases.rate(phrases.at(start))]),
        *(x - x.mean() for x in shares),
        *(phrases.total(phrase, x * where) for where in (opens, closes) for x in degree),
    ]


def _band(phrases: _Phrases, tune: Notes) -> list[Floats]:
    song = phrases.song
    parts = [part for part in song.parts if not part.drums and part.name != CHORDS_NAME]
    tables = [part.notes.table[~np.isin(part.notes.id, tune.id)] for part in parts]
    onset, duration, pitch, velocity, _ = np.concatenate([tune.table[:0], *tables]).T
    player = np.repeat(np.arange(len(parts)), list(map(len, tables)))
    program = np.array([part.program for part in parts], np.int64)[player]
    phrase, quarter = phrases.at(onset), song.ticks_per_quarter
    length = (duration / quarter).clip(0.1, 4)
    step, tune_step = (np.rint(ticks * 4 / quarter).astype(np.int64) for ticks in (onset, tune.onset))
    doubles = np.isin(step * 12 + pitch % 12, tune_step * 12 + tune.pitch % 12)
    with_the_tune = np.isin(step, tune_step) & (step % 4 != 0)
    playing = np.unique(phrase * len(parts) + player) // max(len(parts), 1)
    kinds = (doubles, with_the_tune, pitch < 48, pitch > 76, *(np.isin(program, x) for x in _FAMILIES))
    compared = [
        np.log1p(phrases.total(playing)) * 3,
        phrases.rate(phrase),
        phrases.rate(phrase, length),
        *(phrases.rate(phrase, x) for x in kinds),
        *(phrases.mean(phrase, x) for x in (pitch / 4, velocity / 8, np.log2(length))),
        phrases.mean(phrases.at(tune.onset), tune.velocity / 8) * bool(len(onset)),
    ]
    return phrases.beside_the_rest(compared)


def _drums(phrases: _Phrases) -> list[Floats]:
    hits = Notes.joined(part.notes for part in phrases.song.parts if part.drums)
    phrase = phrases.at(hits.onset)
    rates = [phrases.rate(phrase, np.isin(hits.pitch, keys)) for keys in _KIT]
    return phrases.beside_the_rest([*rates, phrases.rate(phrase), phrases.mean(phrase, hits.velocity / 8)])
