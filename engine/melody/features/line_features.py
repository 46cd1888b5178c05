"""What the line network sees of a part: its top line note by note, against the key, the bass and the other voices."""

from typing import NamedTuple

import numpy as np

from melograft.engine.melody.features.cells import STEPS
from melograft.engine.melody.features.controllers import controller_features
from melograft.engine.melody.features.lines import changes, count_alike, distinct, strides
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.music.notes import Floats, Ints

_WIDEST = 13  # semitones; wider leaps are all alike
_RUN_NOTES = 5
_LONGEST_WAIT = 1.5 * STEPS  # from note to note within one passage
# How much each degree of a major scale is played, in it and in its relative minor. A row for each tonic.
_SCALES = np.array([np.roll([5, 0, 3, 0, 4.5, 3, 0, 4, 0.5, 4, 0, 2.5], tonic) for tonic in range(12)])
_SECOND_VOICES = ((3, 4), (5, 7, 8, 9), (12, 24))


class LineFeatures(NamedTuple):
    """Of one stretch of a line, or of a training batch of them. Links come in pairs: one back, one on."""

    measures: Floats  # (notes, n)
    # Links, each (notes, 2), by how many notes they span:
    one: Ints
    two: Ints
    four: Ints
    eight: Ints
    sixteen: Ints

    @classmethod
    def of(cls, measures: Floats) -> LineFeatures:
        return cls(measures, *(strides(len(measures), size) for size in (1, 2, 4, 8, 16)))


class LineContext:
    """What a line is measured against. It is worked out once for all of a song's parts."""

    def __init__(self, strikes: Strikes) -> None:
        self.strikes = strikes
        cells, steps = strikes.cells, (strikes.cell_frame.max() + 1) * STEPS
        kept = distinct(cells.notes[:, 0], cells.notes[:, 2])
        duration, pitch, start = cells.notes[kept, 1], cells.notes[kept, 2], strikes.step[cells.note_strike[kept]]
        held = np.rint(duration * 4 / cells.song.ticks_per_quarter).clip(1, 4 * STEPS).astype(np.int64)
        # A rough key, since the key network would need torch.
        self.tonic = int((_SCALES @ np.bincount(pitch % 12, np.minimum(held, 8), 12)).argmax())
        rises, falls = (np.bincount(x * 12 + pitch % 12, None, (steps + 4 * STEPS) * 12) for x in (start, start + held))
        self.sounding = (rises - falls).reshape(-1, 12).cumsum(0)
        self.bass = np.full(steps // 8, 127)  # in each half of a frame
        np.minimum.at(self.bass, start // 8, pitch)
        alone = strikes.size == 1
        self.voices = np.sort(strikes.step[alone] * 256 + strikes.pitch[alone])
        self.players = np.bincount(strikes.cell_frame)
        family = np.array([cells.song.parts[index].program // 8 for index in cells.parts])
        self.sounds = np.column_stack([family[:, None] == np.arange(16), *controller_features(strikes)]).astype(
            np.float32
        )

    def measures(self, part: int) -> Floats:
        """(strikes, n) for one of the cells' parts."""
        strikes = self.strikes
        rows = slice(*np.searchsorted(strikes.part, (part, part + 1)))
        pitch, step = strikes.pitch[rows], strikes.step[rows]
        sounding = self.sounding[step]
        with_it = sounding[np.arange(len(step)), pitch % 12]
        run = np.convolve(pitch, 128 ** np.arange(_RUN_NOTES))[_RUN_NOTES // 2 :][: len(pitch)]
        measures = [
            (pitch - 66) / 12,
            strikes.height[rows],
            *(np.log2(x[rows].clip(0.03, 8)) + 1 for x in (strikes.room_seconds, strikes.seconds, strikes.room)),
            np.tanh(strikes.rest_seconds[rows] * 4),
            np.log(strikes.size[rows]),
            strikes.accent[rows] * 1.5,
            strikes.loudness[rows],
            strikes.lateness[rows] * 4,
            *(~changes(x[rows]) for x in (strikes.room, strikes.length, strikes.loudness)),
            np.log(count_alike(run)).clip(0, 3),
            step / (len(self.players) * STEPS) * 2 - 1,
            np.log(self.players[step // STEPS] / self.players.mean()) * 2,
            strikes.company[rows],
            with_it / sounding.sum(1).clip(1) * 3,
            with_it == 1,
            self._voices_at(step * 256 + pitch) > 1,
            *self._place_in_song(step),
        ]
        for intervals in _SECOND_VOICES:
            for side in (-1, 1):
                measures.append(self._voices_at(step * 256 + pitch + side * np.array(intervals)[:, None]).any(0))
        classes = [
            (strikes.interval[rows].clip(-_WIDEST, _WIDEST) + _WIDEST, 2 * _WIDEST + 1),
            (step % STEPS, STEPS),
            ((pitch - self.tonic) % 12, 12),
            ((pitch - self.bass[step // 8]) % 12, 12),
        ]
        columns = [np.array(measures, np.float32).T, *(kind[:, None] == np.arange(count) for kind, count in classes)]
        return np.concatenate([*columns, np.tile(self.sounds[part], (len(step), 1))], 1)

    def _place_in_song(self, step: Ints) -> list[Floats]:
        """Introductions, solos and endings are told by where they fall, and by the rests that set them apart."""
        end = len(self.players) * STEPS
        enters = np.diff(step, prepend=-np.inf) > _LONGEST_WAIT
        passage = enters.cumsum() - 1
        first, last = step[enters], step[np.roll(enters, -1)]
        of_note = [step, end - step, step - step[0], step[-1] - step, step - first[passage], last[passage] - step]
        of_passage = [last - first, first - np.append(0, last[:-1]), np.append(first[1:], end) - last]
        distances = np.array([*of_note, *(x[passage] for x in of_passage)]) / STEPS
        played = changes(step // STEPS).sum() / len(self.players)
        return [*np.log1p(distances.clip(0, 300)) / 2, np.full(len(step), played * 2)]

    def _voices_at(self, places: Ints) -> Ints:
        return np.searchsorted(self.voices, places, "right") - np.searchsorted(self.voices, places)
