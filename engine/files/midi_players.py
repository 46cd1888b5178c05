"""One player whom a file spreads out: over MPE's channels, a channel a string, a track a pitch or a track a hand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from melograft.engine.files import midi_names
from melograft.engine.files.midi_drums import DRUM_CHANNEL, plays_drums
from melograft.engine.files.midi_joining import joined, joined_channels
from melograft.engine.files.midi_voices import Voices
from melograft.engine.music.controls import BEND, BEND_RANGE, CONTROLLER, PAN, VOLUME, Controls
from melograft.engine.music.notes import Notes
from melograft.engine.music.song import Part
from melograft.engine.music.tuning import wheel

_KEYBOARDS, _FRETTED = range(8), (*range(24, 40), 105)
_OPEN_STRINGS = np.array([64, 59, 55, 50, 45, 38])  # a guitar's, with the lowest dropped to D
_FRETS = 24
_USUAL_MPE_RANGE = 48


def players(parts: list[Part], voices: Voices, quarter: int) -> list[Part]:
    """Each group of voices that is one player becomes one part, in the place of its first."""
    for groups in (_zones, _strings_and_turns, _pitch_tracks, _hands):
        for group, player in list(groups(parts, voices, quarter)):
            parts = [player if part is group[0] else part for part in parts if not any(part is x for x in group[1:])]
    return parts


type _Groups = Iterator[tuple[list[Part], Part]]


def _zones(parts: list[Part], voices: Voices, quarter: int) -> _Groups:
    """MPE that declares itself, on the first or the last channel."""
    if not voices.zone_tracks:
        return
    on_one_channel = (x for x in _grouped(parts, lambda part: part.track) if len(x) == 1)
    for group in [*_together(parts, voices), *(x for x in on_one_channel if x[0].track in voices.zone_tracks)]:
        first = group[0]
        for master in (0, 15):
            program, controls = voices.heard(first.track, master, int(first.notes.onset[0]))
            size = controls.zone_size()
            members = [part for part in group if size and abs(part.channel - master) <= size]
            if any(part.channel != master for part in members):
                group = [part for part in group if abs(part.channel - master) > size]
                yield members, _mpe(members, master, program, controls)


def _strings_and_turns(parts: list[Part], voices: Voices, quarter: int) -> _Groups:
    for together in _together(parts, voices):
        for group in _grouped(together, lambda part: part.program):
            if len(group) < 2 or len(group := _without_kit(group, quarter)) < 2 or not _mixed_alike(group):
                continue
            own_track = len(group) == len(together) and len({part.track for part in group}) == 1
            if _are_strings(group, own_track, quarter):
                yield group, joined_channels(group, strings=True)
            elif _take_turns(group, own_track, quarter):
                yield group, _undeclared_mpe(group, voices)


def _pitch_tracks(parts: list[Part], voices: Voices, quarter: int) -> _Groups:
    lone = [part for part in parts if part.notes.pitch[0] == part.notes.pitch[-1] and np.ptp(part.notes.pitch) == 0]
    lone = [part for part in lone if not midi_names.says_drums(part.name)]
    for group in _grouped(lone, lambda part: (part.program, midi_names.without_place(part.name))):
        on_drum_channel = all(part.channel == DRUM_CHANNEL for part in group)
        if len({int(part.notes.pitch[0]) for part in group}) == len(group) >= 4 and not on_drum_channel:
            yield group, joined(group, midi_names.without_place(group[0].name))


def _hands(parts: list[Part], voices: Voices, quarter: int) -> _Groups:
    tracks = Counter(part.track for part in parts)
    taken = None
    for upper, lower in pairwise(parts):
        if upper is taken or upper.program != lower.program or upper.program not in _KEYBOARDS:
            continue
        if tracks[upper.track] > 1 or tracks[lower.track] > 1 or DRUM_CHANNEL in (upper.channel, lower.channel):
            continue
        (hand, name), (other_hand, other_name) = midi_names.hand(upper.name), midi_names.hand(lower.name)
        named_hands = hand and other_hand and hand != other_hand and name == other_name
        # Notation programs write both staves on one channel, under one name or with none on the second.
        on_channel = sum(part.channel == upper.channel for part in parts)
        staves = upper.channel == lower.channel and on_channel == 2 and lower.name in ("", upper.name)
        if not (named_hands or staves and midi_names.says_piano(name)) or plays_drums(lower.notes, quarter):
            continue
        drop = upper.notes.pitch.mean() - lower.notes.pitch.mean()
        if (abs(drop) if named_hands else drop) > 5:  # "Left" and "Right" in one register are a stereo pair
            taken = lower
            yield [upper, lower], joined([upper, lower], (name.capitalize() or "Piano") if hand else upper.name)


def _grouped(parts: Sequence[Part], by: Callable[[Part], Hashable]) -> list[list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[by(part)].append(part)
    return list(groups.values())


def _together(parts: list[Part], voices: Voices) -> Iterator[list[Part]]:
    """The channels of one track; or four tracks or more, on different channels, whose names differ only in a number."""
    tracks = _grouped(parts, lambda part: part.track)
    yield from (track for track in tracks if len(track) > 1)
    alone = [track[0] for track in tracks if len(track) == 1]
    for group in _grouped(alone, lambda part: (voices.ports[part.track], midi_names.without_place(part.name))):
        if len({part.channel for part in group}) == len(group) >= 4:
            yield group


def _without_kit(group: list[Part], quarter: int) -> list[Part]:
    """Channel 10 belongs only where the player's channels run through it."""
    through = {DRUM_CHANNEL - 2, DRUM_CHANNEL - 1} <= {part.channel for part in group}
    return [x for x in group if x.channel != DRUM_CHANNEL or through and not plays_drums(x.notes, quarter)]


def _mixed_alike(group: list[Part]) -> bool:
    def mix(part: Part) -> tuple[int, ...]:
        table = part.controls.table[part.controls.table[:, 1] == CONTROLLER]
        return tuple(int(np.append(-1, table[table[:, 2] == number, 3])[-1]) for number in (VOLUME, PAN))

    mixes = (each for each in map(mix, group) if each != (-1, -1))
    first = next(mixes, None)
    return all(each == first for each in mixes)


def _are_strings(group: list[Part], own_track: bool, quarter: int) -> bool:
    fretted = group[0].program in _FRETTED or own_track and midi_names.says_fretted(group[0].name)
    if len(group) > 8 or _has_copies(group):
        return False
    if not all(_is_one_at_a_time(part.notes, quarter) for part in group):
        return fretted and own_track and len(group) == 2  # tablature programs give bent notes a second channel
    if not all(np.ptp(part.notes.pitch) <= _FRETS for part in group):
        return False
    in_one_track = group[0].track == group[-1].track
    if fretted and (in_one_track or "string" in midi_names.words(group[0].name)):
        return len(group) >= (2 if own_track else 3)
    if group[0].program and not fretted or not 5 - fretted <= len(group) <= 6:
        return False
    lowest = np.array([part.notes.pitch.min() for part in group])
    tunings = (strings[start:][: len(group)] for strings in (_OPEN_STRINGS, _OPEN_STRINGS[::-1]) for start in range(3))
    return any(len(x) == len(group) and ((x <= lowest) & (lowest <= x + 9)).all() for x in tunings)


def _take_turns(group: list[Part], own_track: bool, quarter: int) -> bool:
    """Each note goes to whichever channel is free, so no channel has a register or a passage of its own."""
    if len(group) < (2 if own_track else 3) or not all(_is_one_at_a_time(part.notes, quarter) for part in group):
        return False
    notes = Notes.joined(part.notes.replaced(id=index) for index, part in enumerate(group))
    if _has_copies(group) or np.mean(np.diff(notes.id) != 0) < 0.4:
        return False
    means = np.array([part.notes.pitch.mean() for part in group])
    by_register = means[notes.id].var() > (0.4 + len(group) / len(notes)) * notes.pitch.var()
    middles = notes.onset + notes.duration // 2
    sounding = np.searchsorted(notes.onset, middles, "right") - np.searchsorted(np.sort(notes.end), middles, "right")
    if np.mean(sounding > 1) < 0.1:
        return own_track or not by_register
    return bool(len(group) >= 5 and (sounding.mean() <= 0.6 * len(group)) and (own_track or not by_register))


def _is_one_at_a_time(notes: Notes, quarter: int) -> bool:
    overlaps = notes.end[:-1] - notes.onset[1:] > np.minimum(notes.duration[:-1] // 2, quarter // 4)
    return bool(overlaps.sum() <= 0.05 * len(notes))


def _has_copies(group: list[Part]) -> bool:
    """A doubling or an echo. Among more channels, two may have the same notes by chance."""
    pitches = (part.notes.pitch for part in group if len(part.notes) >= 8 and np.ptp(part.notes.pitch))
    return len(group) < 5 and any(len(a) == len(b) and not ((a - b) % 12).any() for a, b in combinations(pitches, 2))


def _mpe(members: list[Part], master: int, program: int, controls: Controls) -> Part:
    settings = (setting for part in members if part.channel != master for setting in part.controls.parameters())
    player = joined_channels(members, master=(master, controls))
    reach = next((x for _, number, x in settings if number == BEND_RANGE), 0) or _USUAL_MPE_RANGE
    return replace(player, program=program or player.program, mpe_range=reach * bool(len(player.note_controls)))


def _undeclared_mpe(group: list[Part], voices: Voices) -> Part:
    """DAWs drop the declaration. Channel 1 left free and bends that stay small still tell of it."""
    first = group[0]
    tables = np.concatenate([part.controls.table for part in group])
    if first.channel != 1 or np.abs(wheel(tables[tables[:, 1] == BEND])).max(initial=0) > 0.5:
        return joined_channels(group)
    return _mpe(group, 0, *voices.heard(first.track, 0, int(first.notes.onset[0])))
