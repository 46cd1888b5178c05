"""Drums or pitches? A DAW puts either on any channel, so the name, the program and the playing all have a say."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from melograft.engine.files import midi_names
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.qualities import MAJOR_SCALE
from melograft.engine.music.song import Part

DRUM_CHANNEL = 9
KIT_PROGRAMS = (0, 1, 8, 16, 24, 25, 26, 32, 40, 48, 56, 127)  # where GS and XG have their kits


def _keys(*pitches: int) -> Flags:
    return np.isin(np.arange(128), pitches)


_KICKS, _SNARES, _HI_HATS = _keys(35, 36), _keys(37, 38, 39, 40), _keys(42, 44, 46)
_TIMEKEEPERS = _HI_HATS | _keys(51, 54, 69, 70, 82)  # with the ride, tambourine and shakers
_KIT = _KICKS | _SNARES | _TIMEKEEPERS | _keys(49, 57)
_TOMS = _keys(41, 43, 45, 47, 48, 50)
_SCALES = np.array([np.isin((np.arange(12) - tonic) % 12, MAJOR_SCALE) for tonic in range(12)])
_SAMPLER_KEYS = (36, 48, 60, 72)  # the Cs on which samplers play a sound as it was recorded
_FEWEST_HITS = 8
_TRIGGER = 0.07  # quarter notes: too short to have a pitch


def are_drums(parts: Sequence[Part], quarter: int) -> list[bool]:
    """For parts of which no set-up message or bank has spoken."""
    tracks = Counter(part.track for part in parts)
    general_midi = any(part.program for part in parts) and any(part.channel == DRUM_CHANNEL for part in parts)
    # A track of many channels bears the song's title.
    names = [part.name if tracks[part.track] == 1 else "" for part in parts]
    lone_keys = [None if general_midi else _lone_key(part, name) for part, name in zip(parts, names, strict=True)]
    return [
        _is_one_drum(part, key, lone_keys, quarter) or _is_kit(part, name, quarter)
        for part, name, key in zip(parts, names, lone_keys, strict=True)
    ]


def general_midi_keys(drums: Part) -> Ints:
    """The keys on which General MIDI plays the part. A sampler's one drum is on a C, and only its name says which."""
    pitch = drums.notes.pitch
    keys = (60,) if drums.channel == DRUM_CHANNEL else _SAMPLER_KEYS
    if len(pitch) and pitch[0] in keys and not np.ptp(pitch):
        return np.full_like(pitch, midi_names.drum_key(drums.name) or pitch[0])
    return pitch


def plays_drums(notes: Notes, quarter: int) -> bool:
    count = np.bincount(notes.pitch, minlength=128)
    if len(notes) < _FEWEST_HITS or count @ _KIT < 0.35 * len(notes):
        return False
    if (
        count @ _KIT >= 0.8 * len(notes)
        and count @ _TIMEKEEPERS >= 0.3 * len(notes)
        and np.median(notes.duration) <= _TRIGGER * quarter
    ):
        return True
    return _clashes_like_a_kit(notes, count, quarter) or _keeps_a_beat(notes, count, quarter)


def _is_kit(part: Part, name: str, quarter: int) -> bool:
    notes, kit_program = part.notes, part.program in KIT_PROGRAMS
    if part.channel == DRUM_CHANNEL:
        if midi_names.says_drums(name):
            return True
        hinted = not kit_program or midi_names.says_pitched(name)
        return not _plays_pitches(notes, quarter, hinted) or plays_drums(notes, quarter)
    if midi_names.says_drums(name):
        return plays_drums(notes, quarter) or kit_program and not _plays_pitches(notes, quarter)
    if not kit_program:
        return False
    if part.program or midi_names.says_pitched(name):
        return _clashes_like_a_kit(notes, np.bincount(notes.pitch, minlength=128), quarter) and _is_hit(notes, quarter)
    return plays_drums(notes, quarter)


def _lone_key(part: Part, name: str) -> int | None:
    """The only key of a part that names no instrument."""
    if part.program or part.channel == DRUM_CHANNEL or midi_names.says_pitched(name):
        return None
    key = int(part.notes.pitch[0])
    return key if (part.notes.pitch == key).all() else None


def _is_one_drum(part: Part, key: int | None, lone_keys: list[int | None], quarter: int) -> bool:
    if key is None or not (key in _SAMPLER_KEYS or _KIT[key]):
        return False
    if sum(other is not None for other in lone_keys) > 1:
        return len(part.notes) >= 2 and bool(np.median(part.notes.duration) <= quarter)
    return len(part.notes) >= _FEWEST_HITS and _is_hit(part.notes, quarter) and len(lone_keys) > 1


def _is_hit(notes: Notes, quarter: int) -> bool:
    return bool(np.median(notes.duration) <= 0.35 * quarter)


def _clashes_like_a_kit(notes: Notes, count: Ints, quarter: int) -> bool:
    """Kick and snare under one hi-hat or ride, which no instrument would keep up so low."""
    share = count / len(notes)
    whole_kit = min(share @ _KICKS, share @ _SNARES, share @ _HI_HATS) >= 0.05 and _is_hit(notes, quarter)
    keeps_time = (share * _TIMEKEEPERS).max() >= 0.18 and share @ _KIT >= 0.5
    if not (whole_kit or keeps_time) or count @ (_KICKS | _SNARES) < max(0.05 * len(notes), 4):
        return False
    drums, time = notes[(_KICKS | _SNARES)[notes.pitch]], notes[_TIMEKEEPERS[notes.pitch]]
    near = quarter // 12
    nearest = np.minimum(np.searchsorted(time.onset, drums.onset - near), len(time) - 1)
    together = np.abs(time.onset[nearest] - drums.onset) <= near
    clashing = together & ~np.isin(time.pitch[nearest] - drums.pitch, (5, 7, 12, 19))  # which a power chord has
    return bool(together.mean() >= 0.25 and clashing.mean() >= 0.1)


def _keeps_a_beat(notes: Notes, count: Ints, quarter: int) -> bool:
    """The same few short hits in nearly every bar, where a bass would follow the chords."""
    if count @ _KIT < 0.85 * len(notes) or np.median(notes.duration) > quarter / 2:
        return False
    played = np.unique(notes.onset // (4 * quarter) * 128 + notes.pitch)
    steady = np.bincount(played % 128, minlength=128) >= 0.7 * len(np.unique(played // 128))
    if count @ steady < 0.8 * len(notes):
        return False
    kick, snare, hi_hat = ((steady & group).any() for group in (_KICKS, _SNARES, _HI_HATS))
    beats = np.rint(notes.onset[_SNARES[notes.pitch]] / quarter * 4) / 4
    backbeat = snare and max(np.mean(beats % 2 == 1), np.mean(beats % 4 == 2)) >= 0.6
    only_hi_hats = count @ _HI_HATS == len(notes) and np.count_nonzero(count) > 1
    return bool(only_hi_hats or kick and (backbeat or hi_hat and (snare or steady[36]) and _is_hit(notes, quarter)))


def _plays_pitches(notes: Notes, quarter: int, hinted: bool = False) -> bool:
    """Several keys that keep to a scale. `hinted` is by a name or a program."""
    count = np.bincount(notes.pitch, minlength=128)
    usual_keys = (count >= 0.02 * len(notes)).sum()
    if count.max() > (0.85 if hinted else 0.75) * len(notes) or usual_keys < 4 - hinted:
        return False
    alone = np.mean(np.diff(notes.onset) > quarter // 12)
    one_by_one = alone > 0.95
    among_kit = count @ (_KIT | _TOMS) > 0.6 * len(notes) or count @ (_KICKS | _SNARES) > 0.15 * len(notes)
    if among_kit and not one_by_one:
        return False
    in_scale = (_SCALES @ np.bincount(notes.pitch % 12, minlength=12)).max() / len(notes)
    length = np.median(notes.duration) / quarter
    if among_kit:  # a bass has those keys too, but holds them
        return bool(in_scale >= 0.9 and length > (0.2 if hinted else 0.6))
    if length > 0.3:
        return bool(in_scale >= (0.6 if hinted or one_by_one else 0.7))
    if length > 2 * _TRIGGER and usual_keys >= 7 and alone > 0.8:
        return bool(in_scale >= 0.7)
    return bool(in_scale >= 0.9 and length > _TRIGGER and (hinted or one_by_one and np.count_nonzero(count) >= 6))
