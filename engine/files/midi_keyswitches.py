"""Tell keyswitches from notes: a few neighbouring keys, far outside what the part plays."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from melograft.engine.files import midi_names
from melograft.engine.music.controls import Controls
from melograft.engine.music.keyswitches import as_controls
from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.song import Part

_HIGHEST_BELOW, _LOWEST_ABOVE = 47, 84  # where sample libraries put them
_PIANO, _ORCHESTRAL = range(21, 109), range(40, 80)  # keys, and programs
_LEAST_GAP, _WIDEST = 10, 16  # semitones


def with_keyswitches_apart(parts: list[Part], quarter: int) -> list[Part]:
    """A track of nothing else serves the nearest track on its channel."""
    found = [part if part.drums else _apart(part, quarter) for part in parts]
    for track in [part for part in found if not part.drums and _is_all_switches(part)]:
        hosts = [
            index
            for index, part in enumerate(found)
            if (part.channel == track.channel or part.track == track.track or midi_names.says_keyswitches(track.name))
            and not (part.drums or _is_all_switches(part))
        ]
        if hosts:
            index = min(hosts, key=lambda i: _distance(found[i], track))
            found[index] = _with_switches(found[index], track.notes)
            found = [part for part in found if part is not track]
    return found


def _distance(host: Part, track: Part) -> tuple[bool, bool, int, bool]:
    named = bool(host.name) and host.name in track.name
    return not named, host.channel != track.channel, abs(host.track - track.track), host.track > track.track


def _is_all_switches(part: Part) -> bool:
    if midi_names.says_keyswitches(part.name):
        return bool(np.ptp(part.notes.pitch) <= _WIDEST and part.notes.pitch.max() <= _HIGHEST_BELOW)
    return bool(part.notes.pitch[0] < _PIANO.start and part.notes.pitch.max() < _PIANO.start and not part.program)


def _apart(part: Part, quarter: int) -> Part:
    pitch = part.notes.pitch
    gaps = [(low, high) for low, high in pairwise(np.bincount(pitch).nonzero()[0].tolist()) if high - low >= _LEAST_GAP]
    below, above = [low for low, _ in gaps if low <= _HIGHEST_BELOW], [x for _, x in gaps if x >= _LOWEST_ABOVE]
    for outside in [*(pitch <= key for key in below[::-1]), *(pitch >= key for key in above)]:
        if _are_switches(part, outside, quarter):
            return _apart(_with_switches(replace(part, notes=part.notes[~outside]), part.notes[outside]), quarter)
    return part


def _with_switches(part: Part, switches: Notes) -> Part:
    return replace(part, controls=Controls.joined([part.controls, as_controls(switches)]))


def _are_switches(part: Part, outside: Flags, quarter: int) -> bool:
    switches, played = part.notes[outside], part.notes[~outside]
    keys = np.unique(switches.pitch)
    if len(played) < 4 or len(switches) > 1.2 * len(played):
        return False
    following = np.minimum(np.searchsorted(played.onset, switches.onset - quarter // 16), len(played) - 1)
    lead = played.onset[following] - switches.onset
    if np.mean((-quarter // 16 <= lead) & (lead <= quarter) | (following == 0)) < 0.8:
        return False
    if keys[-1] < _PIANO.start or keys[0] >= _PIANO.stop:
        return True
    # A bass or a bell doubles the harmony above it, and is held.
    doubled = np.zeros(len(switches), bool)
    for step in range(4):
        note = np.minimum(following + step, len(played) - 1)
        together = played.onset[note] - played.onset[following] <= quarter // 16
        doubled |= together & ((played.pitch[note] - switches.pitch) % 12 == 0)
    if np.ptp(keys) > _WIDEST or doubled.mean() > 0.5:
        return False
    tapped = np.median(switches.duration) <= min(quarter / 4, np.median(played.duration) / 2)
    neighbours = len(keys) > 1 and np.ptp(keys) <= len(keys) + 1 and 1 in np.diff(keys)
    early = np.mean((lead > 0) & (lead <= quarter // 4)) >= 0.7
    remote = min(abs(played.pitch.min() - keys[-1]), abs(keys[0] - played.pitch.max())) >= 18
    from_c = remote and keys[0] % 12 == 0
    unplayable = remote and (part.program in _ORCHESTRAL or midi_names.says_orchestral(part.name))
    return bool(np.sum([tapped, neighbours, early, from_c, unplayable]) >= 2 and (len(keys) > 1 or from_c))
