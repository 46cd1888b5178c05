"""How each part was mixed and played, as its controllers tell."""

from typing import NamedTuple

import numpy as np

from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.music.controls import BEND, CONTROLLER, EXPRESSION, PAN, SUSTAIN, VOLUME
from melograft.engine.music.notes import Floats

_MODULATION, _REVERB = 1, 91
_UNSET = {VOLUME: 100, EXPRESSION: 127, PAN: 64, _REVERB: 40, _MODULATION: 0, SUSTAIN: 0, BEND: 64}
_COLUMN = np.full(256, len(_UNSET))
_COLUMN[list(_UNSET)] = range(len(_UNSET))


class ControllerFeatures(NamedTuple):
    measures: Floats  # (parts, n): each control's mean, and how often it moves
    level: Floats  # (parts,) by velocity, volume and expression together: 0 for the loudest, and less for the others


def controller_features(strikes: Strikes) -> ControllerFeatures:
    tables = [strikes.cells.song.parts[index].controls.table for index in strikes.cells.parts]
    _, kind, first, second = np.concatenate(tables).T
    width = len(_UNSET) + 1
    slot = np.repeat(np.arange(len(tables)) * width, list(map(len, tables)))
    slot += _COLUMN[np.where(kind == CONTROLLER, first, kind)]
    count, total = (np.bincount(slot, x, len(tables) * width).reshape(-1, width)[:, :-1] for x in (None, second))
    mean = np.where(count, total / np.maximum(count, 1), list(_UNSET.values())) / 32
    centred = mean - 2
    centred[:, _COLUMN[PAN]] = np.abs(centred[:, _COLUMN[PAN]])
    gain = (mean[:, _COLUMN[[VOLUME, EXPRESSION]]] + 0.05).prod(1)
    level = np.log(strikes.velocity * gain).clip(3) * 2
    return ControllerFeatures(np.concatenate([centred, np.log1p(count) / 4], 1), level - level.max())
