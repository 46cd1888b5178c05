"""The line network's examples: from karaoke songs, which notes carry a syllable.

Most parts are plainly no tune and teach nothing, so a tune's rivals are drawn by how far the trees fall for them.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from melograft.engine.melody.evidence import on_syllable
from melograft.engine.melody.features.cells import cut_into_cells
from melograft.engine.melody.features.line_features import LineContext, LineFeatures
from melograft.engine.melody.features.part_features import part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.networks.part_trees import part_trees, tree_scores
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.song import Song
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.known_melody import KnownMelody
from melograft.engine.training.torch_layers import batched, some_stretch, with_gaps

STEPS, BATCH_SONGS, STRETCH_NOTES = 2_000, 64, 96
DROPOUT, GAPS = 0.1, 0.1
_RIVAL_POWER, _DOUBT, _CLIP_SHARE = 0.3, 0.01, 0.2


class Contest(NamedTuple):
    song: Song  # with its tune first
    syllables: Ints
    rivalry: Floats  # for each part, the chance of being drawn as the tune's rival


def contest(known: KnownMelody) -> Contest:
    song = rearranging.marked(known.song, known.part)
    strikes = Strikes(cut_into_cells(song))
    scores = tree_scores(part_trees(), part_features(strikes).part_statistics)
    rivalry = np.exp(_RIVAL_POWER * scores.astype(float)) * np.minimum(strikes.count / 100, 1)
    rivalry[0] = 0
    return Contest(song, np.unique(known.syllables), rivalry / rivalry.sum())


def stretches(contests: list[Contest], rng: Generator) -> tuple[LineFeatures, Floats]:
    """From each of some songs, two stretches of the tune and two of its rivals; and which notes are on a syllable."""
    drawn_lines, answers = [], []
    for index in rng.choice(len(contests), BATCH_SONGS):
        song, syllables, rivalry = contests[index]
        # Or the network would take any short file for an introduction.
        if rng.random() < _CLIP_SHARE:
            clip = rearranging.clipped(song, int(rng.choice([2, 4, 8, 16, 32])), rng)
            song = clip if len(clip.parts[0].notes) else song
        cells = cut_into_cells(rearranging.covered(song, rng))
        strikes, sung = Strikes(cells), on_syllable(cells, syllables)
        context, drawn = LineContext(strikes), (0, 0, *rng.choice(len(rivalry), 2, p=rivalry))
        parts = [cells.parts.index(part) for part in drawn if part in cells.parts]
        lines = {part: context.measures(part) for part in set(parts)}
        for part in parts:
            line = lines[part]
            stretch = some_stretch(len(line), min(len(line), STRETCH_NOTES), rng)
            drawn_lines.append(LineFeatures.of(with_gaps(line[stretch], GAPS, rng)))
            answers.append(sung[strikes.part == part][stretch])
    return batched(drawn_lines), np.concatenate(answers, dtype=np.float32).clip(_DOUBT, 1 - _DOUBT)
