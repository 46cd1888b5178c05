"""The part network's examples, its loss and its training run."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from melograft.engine.melody.features.cells import cut_into_cells, frames_at, pitched_parts, steps_at
from melograft.engine.melody.features.part_features import PartFeatures, part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.networks.part_network import PartSizes, score_parts
from melograft.engine.music.notes import Floats
from melograft.engine.music.song import Song
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.classical_settings import in_classical_setting
from melograft.engine.training.data.known_melody import KnownMelody
from melograft.engine.training.loop import fit
from melograft.engine.training.torch_layers import TorchLayers, batched, with_gaps

STEPS, BATCH_SONGS = 4_500, 40
DROPOUT, GAPS = 0.1, 0.15
_SOURCE_SHARES = {"lakh": 0.76, "free": 0.14, "pop909": 0.06, "nottingham": 0.04}
_CLASSICAL_SHARE = 0.08
# How often a label is wrong, when lyrics have confirmed it and when nothing has.
_DOUBT_IF_CERTAIN, _DOUBT = 0.005, 0.08


class PartExample(NamedTuple):
    """Of one song, or of a batch of them."""

    features: PartFeatures
    part_share: Floats  # (parts,) of the tune's notes
    cell_share: Floats  # (cells,) of the tune's notes in that frame
    frame_weight: Floats  # (frames,)
    doubt: Floats  # (songs,)
    frame_doubt: Floats  # (frames,)


def part_example(song: Song, known: KnownMelody) -> PartExample:
    cells = cut_into_cells(song)
    features = part_features(Strikes(cells))
    in_cell = np.bincount(cells.note_cell, cells.notes[:, 4] == rearranging.TUNE)
    in_frame = np.bincount(features.frame, in_cell)
    # Words sung while the tune's part rests belong to a second singer, so such a frame teaches nothing.
    syllables = np.bincount(frames_at(steps_at(known.syllables, cells.lines)), minlength=len(cells.lines))
    weight = (in_frame > 0) | (syllables[np.unique(cells.frame)] < 2)
    doubt = _DOUBT_IF_CERTAIN if known.certain else _DOUBT
    return PartExample(
        features,
        np.bincount(cells.part, in_cell) / max(in_cell.sum(), 1),
        in_cell / np.maximum(in_frame, 1)[features.frame],
        weight / max(float(weight.sum()), 16),
        np.array([doubt]),
        np.full(len(weight), doubt),
    )


def rearranged(known: KnownMelody, rng: Generator) -> Song:
    song = rearranging.marked(known.song, known.part)
    others, draw = list(range(1, len(song.parts))), rng.random()
    if classical := known.certain and rng.random() < _CLASSICAL_SHARE:
        song = in_classical_setting(song, rng)
    elif not known.multi_track and others:
        if draw < 0.45:
            song = rearranging.merged(song, others)
        elif draw < 0.6:
            song = rearranging.only(song, others[-1:])
        elif draw < 0.7:
            song = rearranging.only(song, [0])
    elif known.source == "lakh" and draw < (0.4 if known.sung else 0.1):
        song = rearranging.handed_around(song, rng)
    elif known.sung and draw < 0.68 and (backing := rearranging.backing_parts(song)):
        song = _among_backing(song, rng.permutation(backing)[: rng.integers(1, 6)].tolist(), rng)
    elif known.sung and draw > 0.97 and others:
        song = rearranging.merged(song, rng.permutation(others).tolist())
    if len(song.parts) > 2 and rng.random() < 0.25:
        kept = rng.uniform(0.1, 1)
        parts = (part for part in song.parts if rng.random() < kept or (part.notes.id == rearranging.TUNE).any())
        song = replace(song, parts=tuple(parts) or song.parts)
    if rng.random() < 0.3:
        song = rearranging.clipped(song, int(rng.choice([2, 4, 8, 16, 32, 48])), rng)
    if not pitched_parts(song):
        return rearranged(known, rng)
    return (
        rearranging.resaved(song, rng) if classical else rearranging.covered(song, rng)
    )  # a cover may cross the voices


def _among_backing(song: Song, backing: list[int], rng: Generator) -> Song:
    """A small band of chords and bass may hide the tune or lack it, so that its looks alone cannot tell which."""
    draw = rng.random()
    if draw < 0.4:
        return rearranging.only(song, backing)
    if draw < 0.55:
        return rearranging.merged(song, backing[:2])
    band = rearranging.only(rearranging.harmonised(song, rng) if draw < 0.85 else song, [0, *backing])
    return rearranging.taken_over(band, 1) if draw < 0.73 else rearranging.merged(band, [1])


def drawn_examples(pools: list[list[KnownMelody]], rng: Generator) -> PartExample:
    """A batch, from a pool for each source."""
    chosen = rng.choice(len(pools), BATCH_SONGS, p=list(_SOURCE_SHARES.values()))
    songs = [pools[pool][rng.integers(len(pools[pool]))] for pool in chosen]
    features, *answers = zip(*(part_example(rearranged(known, rng), known) for known in songs), strict=True)
    thinned = [
        each._replace(
            part_statistics=with_gaps(each.part_statistics, GAPS, rng),
            cell_statistics=with_gaps(each.cell_statistics, GAPS, rng),
        )
        for each in features
    ]
    return PartExample(batched(thinned), *(np.concatenate(x, dtype=np.float32) for x in answers))


def examples_loss(net: TorchLayers[PartSizes], examples: PartExample) -> Tensor:
    part_scores, cell_scores = score_parts(net, PartFeatures._make(map(net.tensor, examples.features)))
    part_share, cell_share, frame_weight, doubt, frame_doubt = map(net.tensor, examples[1:])
    parts, cells = len(part_share), len(cell_share)
    in_songs = _surprise(
        part_scores[:parts], part_share, net.tensor(examples.features.song[:parts]), doubt, of_songs=True
    )
    in_frames = _surprise(cell_scores[:cells], cell_share, net.tensor(examples.features.frame[:cells]), frame_doubt)
    return (in_songs.sum() + 2 * in_frames @ frame_weight) / len(doubt)


def _surprise(scores: Tensor, share: Tensor, group: Tensor, doubt: Tensor, of_songs: bool = False) -> Tensor:
    """Each group's cross-entropy, with "none" as one more choice. A label that may be wrong can cost only so much."""

    def total(x: Tensor) -> Tensor:
        return torch.zeros_like(doubt).index_add(0, group, x)

    odds = scores.float().clip(-30, 30).exp()
    whole = total(odds) + 1
    floor = doubt / (total(torch.ones_like(odds)) + 1)
    if of_songs:  # a wrong label names the wrong part, but is no sign that the song has no tune
        floor = torch.where(total(share) > 0, floor * (1 - 1 / whole) + 1e-6, floor)
    for_parts = total(share * (odds / whole[group] + floor[group]).log())
    return -for_parts - (1 - total(share)) * (1 / whole + floor).log()


def train_parts(net: TorchLayers[PartSizes], corpus: list[KnownMelody], checkpoint: Path, steps: int) -> None:
    pools = [[known for known in corpus if known.source == source and not known.held_out] for source in _SOURCE_SHARES]
    held_out = [known for known in corpus if known.held_out and known.multi_track]
    checks = [part_features(Strikes(cut_into_cells(known.song))) for known in held_out]

    def validate() -> dict[str, float]:
        right: dict[str, list[bool]] = {}
        for known, features in zip(held_out, checks, strict=True):
            found = pitched_parts(known.song)[int(score_parts(net, features)[0].argmax())]
            right.setdefault(known.source, []).append(found == known.label)
            if known.sung:
                right.setdefault("lyrics", []).append(found in known.sung)
        return {witness: float(np.mean(hits)) for witness, hits in right.items()}

    torch.manual_seed(0)
    score_parts(net, checks[0])
    loss, draw = partial(examples_loss, net), partial(drawn_examples, pools)
    fit(net, loss, validate, checkpoint, steps, learning_rate=2e-3, weight_decay=0.15, muon=True, draw=draw)
