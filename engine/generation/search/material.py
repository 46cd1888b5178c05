"""What the content gives to a take: its bars, their pickups, and the habits that new bars should keep."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import PITCHES, STEP, WHITE_KEYS, Bars, Breath
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.generation.vae.codes import Codes
from melograft.engine.generation.vae.network import Vae
from melograft.engine.music.grid import BEAT
from melograft.engine.music.notes import Flags, Floats, Ints

WIDEST_STEP = 7  # semitones; a wider move is a leap that a singer feels
# Two bars alone surprise the decoder unduly, so a tune counts as having this many usual notes besides its own.
_USUAL_SURPRISE, _DOUBT = 1.3, 20
_LEAST_COMPASS, _HEADROOM = 14, 2


@dataclass(frozen=True)
class Pickups:
    """The content's upbeats, each with the bar that it leads into."""

    starts: Ints  # the step where each begins
    before: Bars
    after: Bars

    def ends(self, bars: Bars) -> Flags:
        """Which of them each bar ends with: (bars, pickups)."""
        differs = bars["pitch"][:, None] != self.before["pitch"]
        return np.asarray(~(differs & (self.starts[:, None] <= STEP)).any(-1))

    def awaited(self, bars: Bars) -> Flags:
        """Which of them each bar opens as if it followed."""
        differs = bars["pitch"][:, None] != self.after["pitch"]
        reach = np.maximum(self.after["split"], tokens.first_step(self.after) + 1)
        return np.asarray(~(differs & (reach[:, None] > STEP)).any(-1))

    def parted(self, before: Bars, after: Bars) -> Floats:
        """For each pair, 1 if an upbeat leads nowhere, and 1 if a phrase has lost its own: (before, after)."""
        ends, awaited = self.ends(before), self.awaited(after)
        apart = ~(ends @ awaited.T)
        return np.asarray(apart * (1.0 * ends.any(1, keepdims=True) + awaited.any(1)))


@dataclass(frozen=True)
class Material:
    transcript: Transcript
    codes: Codes
    pickups: Pickups
    surprise: float  # nats a note under the decoder alone, which new bars should not pass
    fits: Floats  # how well each bar suits its chords; for a silent bar, how well the rest do
    notes_a_bar: float
    repeated: float  # the share of its moves that stay on one pitch
    places: Flags  # the steps where a new note may start
    pitches: Flags  # the pitches that a new note may take, beside those of its chord
    compass: tuple[int, int]

    @property
    def bars(self) -> Bars:
        return self.transcript.bars


def material_of(vae: Vae, transcript: Transcript) -> Material:
    bars = transcript.bars[transcript.sung]
    bars["breath"] = Breath.ANY
    losses = vae.decoder(bars, vae.decoder.silence(len(bars)), np.zeros(len(bars), np.int64))
    nats = float((losses.onsets + losses.pitches).sum())
    _, step = np.nonzero(bars["pitch"])
    pitch = bars["pitch"][bars["pitch"] > 0].astype(np.int64)

    # A division of the beat, or a chromatic note, must be more than a slip for new bars to use it.
    usual = np.flatnonzero(np.bincount(step % BEAT) > 0.02 * len(step))
    eighths = (0, 4, 8) if bars["compound"].mean() > 0.5 else (0, 6)
    classes = np.union1d(WHITE_KEYS % 12, np.flatnonzero(np.bincount(pitch % 12) > 0.03 * len(pitch)))
    low, high = np.percentile(pitch, (1, 99), method="nearest")
    room = max(_HEADROOM, (_LEAST_COMPASS - (high - low) + 1) // 2)
    return Material(
        transcript,
        Codes.of(vae, transcript.bars),
        _pickups(transcript),
        (nats + _USUAL_SURPRISE * _DOUBT) / (len(pitch) + len(bars) + _DOUBT),
        np.where(transcript.sung, tokens.chord_fit(transcript.bars), tokens.chord_fit(bars).mean()),
        len(pitch) / len(bars),
        float(np.mean(np.diff(pitch) == 0)) if len(pitch) > 1 else 0,
        np.isin(STEP % BEAT, [*usual, *eighths]),
        np.isin(np.arange(PITCHES) % 12, classes),
        (max(int(low - room), 1), min(int(high + room), PITCHES - 1)),
    )


def _pickups(transcript: Transcript) -> Pickups:
    led_into = np.flatnonzero(transcript.sung[1:] & transcript.sung[:-1]) + 1
    led_into = led_into[np.unique(tokens.first_equals(*(transcript.bars["pitch"][led_into - i] for i in (0, 1))))]
    ticks = np.array([pickup_ticks(transcript.sheet.song, transcript.notes, bar) for bar in led_into.tolist()])
    before = transcript.bars[led_into - 1]
    starts = np.floor(before["steps"] - ticks / transcript.grid.step_ticks[led_into - 1] - 0.5).astype(np.int64)
    # Longer than this, the notes are a bar's own material and no longer an upbeat.
    kept = (ticks > 0) & (starts >= before["steps"] // 2 - 1) & (starts <= tokens.last_step(before))
    return Pickups(starts[kept], before[kept], transcript.bars[led_into[kept]])
