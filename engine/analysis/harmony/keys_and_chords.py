"""Keys and chords from the whole arrangement, or chords that would suit a bare melody."""

from functools import cache
from itertools import repeat

import numpy as np
import torch

from melograft.engine.analysis.harmony.frames import Frames, frames_of
from melograft.engine.analysis.harmony.harmony_network import CHORDS, FRAMES_PER_KEY, KEYS, HarmonyNetwork, HarmonySizes
from melograft.engine.analysis.harmony.written_chords import written_chords
from melograft.engine.music.harmony import ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.song import Song
from melograft.engine.viterbi import best_path
from melograft.engine.weights import load_weights, one_thread, weights_path

CHORD_CHANGE_COST = 1.0
KEY_CHANGE_COST, STRAY_NOTE_COST = 30.0, 10.0
SIGNATURE_ODDS, WRITTEN_KEY_ODDS = 0.5, 4.0
SILENT_FRAMES = 12  # a longer silence ends the chord
WINDOW_FRAMES, CONTEXT_FRAMES = 2048, 160  # the context is more than the network can see on each side
_OUTSIDE_SCALES = np.array(
    [[tone not in (*key.scale, (key.tonic - 1) % 12) for key in KEYS] for tone in range(12)], np.float32
)


@cache
def harmony_network() -> HarmonyNetwork:
    return load_weights(HarmonyNetwork, HarmonySizes, weights_path("harmony"))


def find_harmony(song: Song, network: HarmonyNetwork | None = None) -> Harmony:
    frames = frames_of(song)
    if not frames.sounding.any():
        return Harmony((KeySpan(0, int(frames.edges[-1]), song.key_signature or Key()),))
    chord_scores, change_odds, key_scores = _scores(network or harmony_network(), frames.features)
    written = written_chords(song)
    chords = written or _chords(frames, chord_scores, change_odds)
    return Harmony(
        _keys(song, frames, np.maximum(key_scores, -6) + _signature_odds(song, bool(written))),
        chords,
        proposed=frames.bare and not written,
    )


@one_thread()
@torch.inference_mode()
def _scores(network: HarmonyNetwork, features: Floats) -> tuple[Floats, Floats, Floats]:
    """Log chances of chords, log odds of changes and log chances of keys; in windows, to bound the memory."""
    windows = []
    for start in range(0, len(features), WINDOW_FRAMES):
        skip = min(start, CONTEXT_FRAMES)
        scores = network(torch.from_numpy(features[None, start - skip : start + WINDOW_FRAMES + CONTEXT_FRAMES]))
        kept = slice(skip, skip + WINDOW_FRAMES)
        keys = scores.keys[0, kept.start // FRAMES_PER_KEY : kept.stop // FRAMES_PER_KEY]
        windows.append((scores.chords[0, kept].log_softmax(-1), scores.changes[0, kept], keys.log_softmax(-1)))
    chords, changes, keys = (np.concatenate(column) for column in zip(*windows, strict=True))
    return chords, changes, keys


def _runs(path: Ints, edges: Ints) -> list[tuple[int, int, int]]:
    """The start, end and value of each stretch over which `path` stays the same."""
    firsts = np.flatnonzero(np.diff(path, prepend=-1))
    ticks = edges[np.append(firsts, -1)].tolist()
    return list(zip(ticks, ticks[1:], path[firsts].tolist(), strict=False))


def _chords(frames: Frames, scores: Floats, change_odds: Floats) -> tuple[ChordSpan, ...]:
    index = np.arange(len(scores))
    last_sound = np.maximum.accumulate(np.where(frames.sounding, index, -SILENT_FRAMES - 1))
    silent = index - last_sound > SILENT_FRAMES
    if frames.bare:
        scores[:, -1] = -50
    scores[silent, :-1] = -50
    scores[silent, -1] = 0
    may_change = frames.on_beat if frames.bare else (change_odds > -4) | (np.diff(silent, prepend=False))
    firsts = np.union1d(0, np.flatnonzero(may_change))
    costs = np.maximum(CHORD_CHANGE_COST - change_odds[firsts[1:]], 0)
    path = best_path(np.add.reduceat(scores, firsts), costs)
    runs = _runs(path, frames.edges[np.append(firsts, -1)])
    return tuple(ChordSpan(start, end, chord) for start, end, which in runs if (chord := CHORDS[which]) and start < end)


def _signature_odds(song: Song, written: bool) -> Floats:
    """Enough to settle a close call. C major is most programs' default, so it counts only beside written chords."""
    signature = song.key_signature
    if signature is None or signature == Key() and not written:
        return np.zeros(len(KEYS))
    if written:
        return np.array([WRITTEN_KEY_ODDS * (key == signature) for key in KEYS])
    return np.array([SIGNATURE_ODDS * (key.major_tonic == signature.major_tonic) for key in KEYS])


def _keys(song: Song, frames: Frames, scores: Floats) -> tuple[KeySpan, ...]:
    """The network sees many bars at once, so the notes outside each scale tell on which bar a key changes."""
    sounding = frames.features[..., 0]
    strays = sounding @ _OUTSIDE_SCALES / np.maximum(sounding.sum(1, keepdims=True), 1)
    by_frame = scores.repeat(FRAMES_PER_KEY, 0)[: len(sounding)] * frames.sounding[:, None] - STRAY_NOTE_COST * strays
    by_bar = np.add.reduceat(by_frame, np.flatnonzero(np.diff(frames.bar, prepend=-1))) / FRAMES_PER_KEY
    path = best_path(by_bar, repeat(KEY_CHANGE_COST))
    return tuple(
        KeySpan(start, end, KEYS[which].spelled_like(song.key_signature))
        for start, end, which in _runs(path, song.bar_lines)
    )
