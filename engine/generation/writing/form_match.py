"""How closely each take follows its form: the correlation of their bar-to-bar kinships, kept up as bars change.

There are two of each figure, for kinship half by half and for kinship by figures.
"""

import numpy as np

from melograft.engine.music.notes import Flags, Floats, Ints


class FormMatch:
    def __init__(self, wanted: Floats, pairs: Flags, takes: int) -> None:
        """Until a bar is put in, it counts as being just as the form wants it."""
        self.wanted, self.pairs = wanted, pairs[..., None].astype(np.float32)
        self.count = max(float(pairs.sum()), 1)
        centred = self.pairs * (wanted - (self.pairs * wanted).sum((0, 1)) / self.count)
        size = np.sqrt((centred**2).sum((0, 1)))
        self.pattern = centred / np.maximum(size, 0.02 * self.count**0.5)
        self.kinship = np.tile(wanted.astype(np.float32), (takes, 1, 1, 1))
        terms = self.pairs * wanted, self.pairs * wanted**2, self.pattern * wanted
        self.sums = np.tile([term.sum((0, 1), np.float64) for term in terms], (takes, 1, 1))
        self.trust = np.zeros(len(wanted), np.float32)  # how far each bar's kinships are its final ones

    def given(self, places: Ints, rows: Floats) -> Floats:
        """The match if the bars at `places` had each of these rows (takes, bars, options, 2) of kinship."""
        total, squares, agreement = np.moveaxis(self._sums(places, self._trusted(places[0], rows)), 2, 0)
        spread = np.maximum(squares - total**2 / self.count, 0.002 * self.count)
        return np.asarray(agreement / np.sqrt(spread))

    def put(self, places: Ints, row: Floats, trust: float) -> None:
        row = self._trusted(places[0], row[:, :, None])
        self.sums = self._sums(places, row)[:, 0]
        row[:, places] = self.kinship[:, places[0], places, None]
        self.kinship[:, places], self.kinship[:, :, places] = row.swapaxes(1, 2), row
        self.trust[places] = trust

    def _trusted(self, bar: int, rows: Floats) -> Floats:
        trust = self.trust[:, None, None]
        return np.asarray(trust * rows + (1 - trust) * self.wanted[bar, :, None].astype(np.float32))

    def _sums(self, places: Ints, rows: Floats) -> Floats:
        pairs, pattern = (2 * x[places].sum(0, np.float32) for x in (self.pairs, self.pattern))
        pairs[places] = pattern[places] = 0
        old = self.kinship[:, places[0], :, None]
        change = rows - old
        terms = ((change, pairs), (change * (rows + old), pairs), (change, pattern))
        return np.asarray(self.sums[:, None] + np.stack([(x * y[:, None]).sum(1) for x, y in terms], 2))
