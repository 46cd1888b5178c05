"""Clips with known keys and chords, the loss on them, and the scores on whole songs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from melograft.engine.analysis.harmony import find_harmony
from melograft.engine.analysis.harmony.frames import frames_of
from melograft.engine.analysis.harmony.harmony_network import CHORDS, FRAMES_PER_KEY, KEYS, HarmonyNetwork
from melograft.engine.analysis.harmony.written_chords import sound_of
from melograft.engine.music.harmony import Harmony, Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part
from melograft.engine.training.data.known_harmony import (
    KnownHarmony,
    bands,
    folk_tunes,
    lead_sheets,
    named_tune,
    piano_songs,
)
from melograft.engine.training.harmony.made_up_band import as_a_hymn, with_band, with_blocks, with_richer_chords
from melograft.engine.training.loop import has_bfloat16

UNKNOWN = -100  # what cross_entropy skips
BATCH_FRAMES = 1536
KEY_WEIGHT = 0.15  # a song has only one key or two, which are soon learned by heart
CLIP_FRAMES = (16, 64, 64, 128, 256, 256)
SHARES = {
    "piano": 0.42,
    "piano and band": 0.08,
    "made-up band": 0.12,
    "real band": 0.12,
    "lead sheet": 0.05,
    "hymn": 0.04,
    "melody": 0.14,
    "real band's melody": 0.03,
}
_CHORD_INDEX = {sound_of(chord): index for index, chord in enumerate(CHORDS) if chord}


def _key_credits() -> Tensor:
    """The log credit that each answer gets: a row for each labelled key, then one for each key signature.

    A signature seldom tells the mode, so its relative and parallel keys are as good, and it is wrong often enough
    that no answer may cost too much.
    """
    signed = [[a.major_tonic == b.major_tonic or b == Key(a.tonic, True) for b in KEYS] for a in KEYS]
    return torch.cat([torch.eye(len(KEYS)), torch.tensor(signed).float().clamp(min=0.02)]).log()


_KEY_CREDITS = _key_credits()


class Example(NamedTuple):
    features: np.typing.NDArray[np.uint8]  # in 32nds
    targets: Ints  # (frames, 3): chord, whether it starts here, row of _KEY_CREDITS
    openings: Ints  # the frames at which a clip may start


def example_of(labelled: KnownHarmony) -> Example:
    song = labelled.song
    frames = frames_of(song)
    middles = (frames.edges[:-1] + frames.edges[1:]) // 2
    chords, keys = np.full(len(middles), UNKNOWN if frames.bare else len(CHORDS) - 1), np.full(len(middles), UNKNOWN)
    for start, end, chord in labelled.chords:
        chords[slice(*np.searchsorted(middles, (start, end)))] = _CHORD_INDEX.get(sound_of(chord), UNKNOWN)
    for start, end, key in labelled.keys:
        keys[slice(*np.searchsorted(middles, (start, end)))] = KEYS.index(key) + (0 if labelled.chords else len(KEYS))
    targets = np.stack([chords, np.diff(chords, prepend=-1) != 0, keys], -1)
    if not labelled.chords:
        targets[:, :2] = UNKNOWN
    if frames.bare or not labelled.chords:
        targets[np.convolve(frames.sounding, np.ones(9))[4:-4] == 0] = UNKNOWN
    openings = np.searchsorted(middles, song.bar_lines[:-1])
    if labelled.phrasings:
        letters, bars = zip(*labelled.phrasings[0], strict=True)
        firsts = (np.cumsum(bars) - bars)[np.char.isupper(letters)]
        openings = openings[firsts[firsts < len(openings)]]
    return Example(np.rint(frames.features * 32).clip(0, 255).astype(np.uint8), targets, openings)


def _on_its_bar_lines(labelled: KnownHarmony) -> KnownHarmony:
    """The piano edition's bar lines are often off, which most files' are not."""
    song = labelled.song
    bar = song.metre.bar_ticks(song.ticks_per_quarter)
    lag = -int(np.bincount([span.start % bar for span in labelled.chords]).argmax()) % bar
    return KnownHarmony(
        replace(song, parts=tuple(replace(part, notes=part.notes.shifted(lag)) for part in song.parts)),
        tuple(span._replace(start=span.start + lag, end=span.end + lag) for span in labelled.chords),
        tuple(span._replace(start=span.start + lag, end=span.end + lag) for span in labelled.keys),
        labelled.held_out,
    )


def _arrangements(data: Path) -> Iterator[tuple[str, KnownHarmony]]:
    rng = np.random.default_rng(0)
    for piano in piano_songs(data):
        if not piano.held_out:
            yield "piano", piano
            yield "piano", _on_its_bar_lines(piano)
            yield "piano and band", with_band(_on_its_bar_lines(piano), rng, complete=False)
    for tune in (*lead_sheets(data), *folk_tunes(data)):
        if not tune.held_out:
            yield "melody", tune
            yield "lead sheet", with_blocks(with_richer_chords(tune, rng) if rng.random() < 0.3 else tune, rng)
            yield "made-up band", with_band(with_richer_chords(tune, rng), rng)
            if tune.keys:
                yield "hymn", as_a_hymn(with_richer_chords(tune, rng), rng)
    for band in bands(data):
        if band.keys and not band.held_out:
            yield "real band", band
            if len(line := named_tune(band.song)) > 100:
                yield "real band's melody", replace(band, song=replace(band.song, parts=(Part("", line),)))


def examples_by_kind(data: Path) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = {kind: [] for kind in SHARES}
    for kind, labelled in _arrangements(data):
        examples[kind].append(example_of(labelled))
    return examples


def drawn_clips(examples: dict[str, list[Example]], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    length = int(rng.choice(CLIP_FRAMES))
    kinds = rng.choice(list(SHARES), BATCH_FRAMES // length, p=list(SHARES.values()))
    features = np.zeros((len(kinds), length, *examples["piano"][0].features.shape[1:]), np.uint8)
    targets = np.full((len(kinds), length, 3), UNKNOWN)
    for row, kind in enumerate(kinds):
        example = examples[kind][rng.integers(len(examples[kind]))]
        start = min(int(rng.choice(example.openings)), max(0, len(example.targets) - length))
        clip = slice(start, start + length)
        count = len(example.targets[clip])
        features[row, :count], targets[row, :count] = example.features[clip], example.targets[clip]
    return torch.from_numpy(features), torch.from_numpy(targets)


def clips_loss(network: HarmonyNetwork, features: Tensor, targets: Tensor) -> Tensor:
    device = network.key.weight.device
    chords, changes, keys = targets.to(device).unbind(-1)
    with torch.autocast(device.type, torch.bfloat16, has_bfloat16(device)):
        scores = network(features.to(device) / 32)
    keys = keys[:, FRAMES_PER_KEY // 2 :: FRAMES_PER_KEY]
    known = changes != UNKNOWN
    chord_loss = F.cross_entropy(scores.chords.float().flatten(0, 1), chords.flatten(), reduction="sum")
    change_loss = F.binary_cross_entropy_with_logits(
        scores.changes.float(), changes.clamp(0).float(), known, reduction="sum"
    )
    keyed = keys != UNKNOWN
    credits = _KEY_CREDITS.to(device)[keys[keyed]]
    key_loss: Tensor = -(scores.keys[keyed].float().log_softmax(-1) + credits).logsumexp(-1).sum()
    return (chord_loss + change_loss + KEY_WEIGHT * FRAMES_PER_KEY * key_loss) / chords.numel()


def agreement(songs: Iterable[KnownHarmony], network: HarmonyNetwork | None = None) -> dict[str, float]:
    """The share of songs with the right main key, and of beats with the right chord tones and bass."""
    keys, chords = [], []
    for labelled in songs:
        found, quarter = find_harmony(labelled.song, network), labelled.song.ticks_per_quarter
        if labelled.keys:
            keys.append(found.key == Harmony(labelled.keys).key)
        for start, end, wanted in labelled.chords:
            beats = map(found.chord_at, range(start + quarter // 4, end, quarter))
            chords += [chord is not None and sound_of(chord) == sound_of(wanted) for chord in beats]
    return {"key": float(np.mean(keys)), "chords": float(np.mean(chords))}
