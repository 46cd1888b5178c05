"""The role network's examples, whose answers come from the lyrics' repeats, and its training run."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.analysis.form.role_features import RoleFeatures, role_features
from melograft.engine.analysis.form.role_network import ROLES, RoleNetwork, RoleSizes
from melograft.engine.analysis.form.roles import may_have_roles
from melograft.engine.music.form import Role
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.sheet import Sheet
from melograft.engine.training.data.lyric_roles import lyric_roles
from melograft.engine.training.data.split import SongFile
from melograft.engine.training.loop import fit

UNKNOWN = -100  # what cross_entropy skips
BATCH_SONGS, EXCERPTS, EXCERPT_SHARE = 48, 2, 0.25
# What each kind of file lacks, and its share of the examples: a band, a piano piece, a lead sheet and a bare melody.
_LACKING = {(): 0.45, ("drums",): 0.1, ("drums", "band"): 0.15, ("drums", "band", "chords"): 0.3}


class RoleExample(NamedTuple):
    features: RoleFeatures
    answers: Ints  # for each sung phrase, its index in ROLES
    bars: Floats


def _with_lyric_roles(sheet: Sheet) -> Sheet:
    named = (replace(phrase, role=role) for phrase, role in zip(sheet.form.phrases, lyric_roles(sheet), strict=True))
    return replace(sheet, form=replace(sheet.form, phrases=tuple(named)))


def role_examples(sheets: Iterable[tuple[SongFile, Sheet]]) -> tuple[list[list[RoleExample]], list[RoleExample]]:
    """For training, each song whole and then in excerpts from its opening; and for validation, whole songs."""
    rng = np.random.default_rng(0)
    training, validation = [], []
    for file, plain in sheets:
        if not plain.song.lyrics or not may_have_roles(plain.form):
            continue
        sheet = _with_lyric_roles(plain)
        if not any(phrase.role == Role.VERSE for phrase in sheet.form.phrases):
            continue
        if file.held_out:
            validation.append(_example(sheet))
            continue
        first = next(phrase.first_bar for phrase in sheet.form.phrases if phrase.role == Role.VERSE)
        ends = [phrase.span.stop for phrase in sheet.form.phrases if phrase.span.stop > first]
        spans = (range(rng.choice([0, first]), rng.choice(ends[: 1 + 2 * len(ends) // 3])) for _ in range(EXCERPTS))
        excerpts = [sheet.of_bars(bars) for bars in spans if may_have_roles(sheet.form.of_bars(bars))]
        training.append([_example(each) for each in (sheet, *excerpts)])
    return training, validation


def _example(sheet: Sheet) -> RoleExample:
    sung = [phrase for phrase in sheet.form.phrases if phrase.sung]
    return RoleExample(
        role_features(sheet.song, sheet.tune, sheet.harmony, sheet.form),
        np.array([ROLES.index(phrase.role) if phrase.role else UNKNOWN for phrase in sung]),
        np.array([phrase.bars for phrase in sung], np.float32),
    )


def _without(example: RoleExample, groups: tuple[str, ...]) -> RoleExample:
    blanks = {group: np.zeros_like(getattr(example.features, group)) for group in groups}
    return example._replace(features=example.features._replace(**blanks))


def _scored(network: RoleNetwork, examples: list[RoleExample]) -> tuple[Tensor, Tensor, Tensor]:
    """The logits and the answers, and each phrase's share of the labelled bars."""
    features, answers, bars = zip(*examples, strict=True)
    wanted = torch.from_numpy(np.concatenate(answers))
    weight = torch.from_numpy(np.concatenate(bars)) * (wanted != UNKNOWN)
    return network(list(features)), wanted, weight / weight.sum()


def train_roles(
    training: list[list[RoleExample]], validation: list[RoleExample], checkpoint: Path, steps: int
) -> tuple[RoleNetwork, RoleSizes]:
    torch.manual_seed(0)
    sizes = RoleSizes(np.hstack(training[0][0].features[:-1]).shape[1])
    network, kinds = RoleNetwork(sizes), list(_LACKING)

    def loss(rng: np.random.Generator) -> Tensor:
        batch = []
        for kind in rng.choice(len(kinds), BATCH_SONGS, p=list(_LACKING.values())):
            song = training[rng.integers(len(training))]
            batch.append(_without(song[-rng.integers(len(song)) if rng.random() < EXCERPT_SHARE else 0], kinds[kind]))
        logits, answers, weight = _scored(network, batch)
        return F.cross_entropy(logits, answers, reduction="none") @ weight

    def bars_right(lacking: tuple[str, ...]) -> float:
        logits, answers, weight = _scored(network, [_without(example, lacking) for example in validation])
        return float(weight[logits.argmax(1) == answers].sum())

    def validate() -> dict[str, float]:
        return {"band": bars_right(kinds[0]), "bare": bars_right(kinds[-1])}

    fit(network, loss, validate, checkpoint, steps, learning_rate=3e-3, weight_decay=0.2)
    return network, sizes
