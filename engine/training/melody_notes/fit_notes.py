"""The note network's examples and its training run."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from melograft.engine.melody.features.lines import doubling_share, is_single_line, top_line
from melograft.engine.melody.features.note_features import NoteFeatures, note_features
from melograft.engine.melody.inner_line import best_line
from melograft.engine.melody.networks.note_network import NoteSizes, score_notes
from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import Song
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.classical_settings import for_two_hands, in_four_parts
from melograft.engine.training.data.known_melody import KnownMelody
from melograft.engine.training.loop import fit
from melograft.engine.training.torch_layers import ROW_MULTIPLE, TorchLayers, batched, note_loss, some_stretch

STEPS, BATCH_NOTES = 7_000, 32 * ROW_MULTIPLE
DROPOUT = 0.1
_SOURCE_SHARES = {"pop909": 0.46, "lakh": 0.34, "nottingham": 0.2}
_CLASSICAL_SHARES = {"pop909": 0.03, "lakh": 0.15, "nottingham": 0.75}


def in_one_part(known: KnownMelody, rng: Generator) -> Notes:
    """The tune, marked: in a made-up hymn or piano piece, or among its harmony notes and up to three other parts."""
    song = rearranging.marked(known.song, known.part)
    if rng.random() < _CLASSICAL_SHARES[known.source]:
        staves = (in_four_parts if rng.random() < 0.45 else for_two_hands)(song, rng).parts
        kept = staves if rng.random() < 0.75 else staves[: len(staves) // 2]
        return Notes.joined(staff.notes for staff in kept[::-1])
    tune, quarter = song.parts[0].notes, song.ticks_per_quarter
    line = top_line(tune.numbered(), quarter)
    voices = [tune.replaced(id=np.where(np.isin(np.arange(len(tune)), line.id), rearranging.TUNE, 0))]
    if known.source != "lakh":
        hosts = [part.notes for part in song.parts[1:]]
        voices += hosts[-1:] if rng.random() < 0.15 else hosts
    elif is_single_line(tune, quarter) or rng.random() < 0.4:
        voices += _accompaniment(song, rng)
    if rng.random() < 0.1:
        voices[0] = voices[0].transposed(12)
    if rng.random() < 0.1:  # many pieces have no introduction
        voices = [x.starting_in(int(tune.onset[0]), int(tune.end.max())) for x in voices]
    if rng.random() < 0.05:
        voices.append(voices[0].transposed(-12).replaced(id=0))
    if rng.random() < 0.2:
        voices = [x.replaced(velocity=(x.velocity * rng.uniform(0.75, 1.1)).clip(1, 127)) for x in voices]
    # The tune goes last, so that it is the one kept of two notes that a single part could not both play.
    notes = Notes.joined(voices[::-1])
    return notes[np.diff(notes.onset * 128 + notes.pitch, append=-1) != 0] if rng.random() < 0.3 else notes


def _accompaniment(song: Song, rng: Generator) -> list[Notes]:
    tune, chosen = song.parts[0].notes, []
    sizes = np.sqrt([len(part.notes) for part in song.parts[1:]])
    for index in np.argsort(-sizes * rng.random(len(sizes)))[: rng.integers(1, 4)]:
        notes = song.parts[index + 1].notes
        if doubling_share(notes, tune, song.ticks_per_quarter) < 0.5:
            chosen.append(notes.transposed(-12) if notes.pitch.mean() > tune.pitch.mean() else notes)
    return chosen


def replayed(notes: Notes, quarter: int, rng: Generator) -> Notes:
    """As another player or program might give them: flat, engraved, loosely timed, or in other note values."""
    onset, duration, velocity = notes.onset.astype(float), notes.duration.astype(float), notes.velocity
    flat, engraved, loose, rescaled = rng.random(4) < (0.35, 0.15, 0.1, 0.12)
    if engraved:
        sixteenth = quarter / 4
        onset -= np.angle(np.exp(2j * np.pi * onset / sixteenth).sum()) / (2 * np.pi) * sixteenth
        onset, duration = np.rint(onset / sixteenth) * sixteenth, np.ceil(duration / sixteenth) * sixteenth
    if loose:
        onset += rng.normal(0, rng.uniform(0, quarter / 40), len(notes))
        duration *= rng.uniform(0.85, 1.1, len(notes))
    scale = rng.choice([0.5, 2, rng.uniform(0.7, 1.5)]) if rescaled else 1
    return notes.transposed(rng.integers(-5, 6)).replaced(
        onset=onset.clip(0) * scale, duration=(duration * scale).clip(1), velocity=90 if flat else velocity
    )


def line_f1(found: Notes, wanted: Notes) -> float:
    ours, theirs = (set((notes.onset * 128 + notes.pitch).tolist()) for notes in (found, wanted))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def drawn_parts(pools: list[list[KnownMelody]], rng: Generator) -> tuple[NoteFeatures, Floats]:
    """A batch, from a pool for each source, and which of its notes are the tune."""
    parts, answers, room = [], [], BATCH_NOTES - 1
    while room:
        pool = pools[rng.choice(len(pools), p=list(_SOURCE_SHARES.values()))]
        known = pool[rng.integers(len(pool))]
        notes, quarter = in_one_part(known, rng), known.song.ticks_per_quarter
        wanted = int(rng.choice([40, 150, 500, 3000, 3000] if known.source == "pop909" else [40, 300, 800]))
        count = min(wanted, room, len(notes))
        notes = replayed(notes[some_stretch(len(notes), count, rng)], quarter, rng)
        features, order = note_features(notes, quarter)
        parts.append(features)
        answers.append(notes.id[order] == rearranging.TUNE)
        room -= count
    return batched(parts), np.concatenate(answers, dtype=np.float32)


def train_notes(net: TorchLayers[NoteSizes], corpus: list[KnownMelody], checkpoint: Path, steps: int) -> None:
    usable = [known for known in corpus if not known.held_out and known.certain]
    pools = [[known for known in usable if known.source == source] for source in _SOURCE_SHARES]
    checks = [known for known in corpus if known.held_out and known.source == "pop909"][::3]

    def f1(known: KnownMelody, flat: bool) -> float:
        notes = known.song.pitched_notes.replaced(velocity=90) if flat else known.song.pitched_notes
        features, order = note_features(notes, known.song.ticks_per_quarter)
        line = best_line(score_notes(net, features).float().cpu().numpy(), features.strike)
        return line_f1(notes.with_ids(notes.id[order[line]]), known.song.parts[known.part].notes)

    def validate() -> dict[str, float]:
        kinds = {"F1": False, "flat F1": True}
        return {name: float(np.mean([f1(known, flat) for known in checks])) for name, flat in kinds.items()}

    torch.manual_seed(0)
    loss, draw = partial(note_loss, net, score_notes), partial(drawn_parts, pools)
    score_notes(net, draw(np.random.default_rng(0))[0])
    fit(net, loss, validate, checkpoint, steps, learning_rate=2.5e-3, weight_decay=0.1, muon=True, draw=draw)
