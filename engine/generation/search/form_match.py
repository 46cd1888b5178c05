"""How closely a draft follows its form."""

import numpy as np

from melograft.engine.generation.search.draft import Draft, Plan
from melograft.engine.music.notes import Floats, Ints


class FormMatch:
    """The correlation between a draft's bar-to-bar kinships and the form's, kept up to date as bars change."""

    def __init__(self, plan: Plan, draft: Draft) -> None:
        outline = plan.outline
        self.pairs = (outline.stated & ~np.eye(len(outline.sung), dtype=bool)).astype(np.float32)
        self.count = max(float(self.pairs.sum()), 1)
        centred = self.pairs * (outline.kinship - (self.pairs * outline.kinship).sum() / self.count)
        self.wanted = centred / max(float(np.sqrt((centred**2).sum())), 0.02 * self.count**0.5)
        self.kinship = draft.codes.kinship(draft.codes)
        terms = self.pairs * self.kinship, self.pairs * self.kinship**2, self.wanted * self.kinship
        self.sums = np.array([term.sum(dtype=np.float64) for term in terms])

    @property
    def value(self) -> float:
        return float(self._correlation(self.sums))

    @property
    def reported(self) -> float:
        """The match to report. A form that states only repeats has no contrast to correlate with."""
        return self.value if self.wanted.any() else float(self.sums[0] / self.count if self.pairs.any() else 1)

    def given(self, places: Ints, rows: Floats) -> Floats:
        """The match if the bars at `places` had each of these rows of kinship to the rest."""
        return self._correlation(self._sums(places, rows))

    def put(self, places: Ints, row: Floats) -> None:
        self.sums = self._sums(places, row)
        self.kinship[places], self.kinship[:, places] = row, row[:, None]
        self.kinship[np.ix_(places, places)] = 1

    def _sums(self, places: Ints, rows: Floats) -> Floats:
        pairs, wanted = 2 * self.pairs[places].sum(0), 2 * self.wanted[places].sum(0)
        pairs[places] = wanted[places] = 0
        old = self.kinship[places[0]]
        return np.asarray(
            self.sums + np.stack([(rows - old) @ pairs, (rows**2 - old**2) @ pairs, (rows - old) @ wanted], -1)
        )

    def _correlation(self, sums: Floats) -> Floats:
        spread = np.maximum(sums[..., 1] - sums[..., 0] ** 2 / self.count, 0.002 * self.count)
        return np.asarray(sums[..., 2] / np.sqrt(spread))
