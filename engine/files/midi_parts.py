"""Events to parts. A part is a track and a channel; a program change does not split it."""

import re

import numpy as np

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_events import MOST_EVENTS, SYSEX, Events
from melograft.engine.music.controls import BANK, BANK_FINE, CONTROLLER, PROGRAM, Controls
from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.song import Part

NOTE_OFF, NOTE_ON, PORT, DRUM_CHANNEL = 0x80, 0x90, 0x21, 9
MOST_NOTES, MOST_PARTS = 500_000, 256

_GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_XG_PART_MODE = re.compile(rb"\x43.\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_XG_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
_GS_BLOCK_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_GM2_DRUM_BANK, _XG_DRUM_BANK = 120, 127


def read_parts(events: Events, track_names: dict[int, str]) -> tuple[tuple[Part, ...], list[str]]:
    """The parts in file order, and notices of what was repaired."""
    voice = events.track * 16 + (events.status & 15)
    note_voice, notes, hanging = _pair_notes(events, voice)
    voices, firsts = np.unique(note_voice, return_index=True)
    if len(voices) > MOST_PARTS:
        raise UnreadableMidi(f"it has more than {MOST_PARTS} parts")

    ports = np.zeros(events.track.max() + 1, np.int64)
    for meta in events.metas:
        if meta.kind == PORT and meta.payload and meta.track < len(ports):
            ports[meta.track] = meta.payload[0]
    rows = np.flatnonzero(events.status >= 0xA0)
    rows = rows[np.argsort(events.tick[rows], kind="stable")]
    controls = np.column_stack([events.tick[rows], events.status[rows] & 0xF0, events.first[rows], events.second[rows]])
    control_voice = voice[rows]
    control_line = ports[control_voice // 16] * 16 + control_voice % 16
    unowned = ~np.isin(control_voice, voices)
    # Parts that share a channel each get a copy of its controls, which a small file could turn into gigabytes.
    sharers = np.bincount(ports[voices // 16] * 16 + voices % 16, minlength=256 * 16)
    if sharers[control_line].sum() > 2 * MOST_EVENTS:
        raise UnreadableMidi("it has far more controller events than any song")
    drum_channels, drum_banks = _drum_set_up(events)
    end = (notes[:, 0] + notes[:, 1]).max()

    parts = []
    for this, table in zip(voices.tolist(), np.split(notes, firsts[1:]), strict=True):
        track, channel = divmod(this, 16)
        on_line = np.flatnonzero(control_line == ports[track] * 16 + channel)
        heard, own = controls[on_line], control_voice[on_line] == this
        is_program = heard[:, 1] == PROGRAM
        # A track's own program wins over its channel's, and tracks without notes serve all who share their channel.
        programs = heard[is_program & own] if (is_program & own).any() else heard[is_program]
        played = Notes(table)
        in_force = max(int(np.searchsorted(programs[:, 0], played.onset[0], "right")) - 1, 0)
        program = int(programs[in_force, 2]) if len(programs) else 0
        others = heard[~is_program & (own | unowned[on_line]) & (heard[:, 0] <= end)]
        is_bank = (others[:, 1] == CONTROLLER) & (others[:, 2] == BANK)
        banked = bool(is_bank.any()) and int(others[is_bank][0, 3]) in drum_banks
        drums = channel in drum_channels or banked
        if drums:  # these banks mean drums only beside the system messages that we do not keep
            others = others[~(is_bank | (others[:, 1] == CONTROLLER) & (others[:, 2] == BANK_FINE))]
        later = programs[in_force + 1 :]
        kept = Controls(np.concatenate([others, later[later[:, 0] <= end]]))
        parts.append(Part(track_names.get(track, ""), played, program, drums, kept, track, channel))
    notice = f"{hanging} notes never ended" if hanging > 1 else "One note never ended"
    return tuple(parts), [f"{notice}, and had to be cut off."] if hanging else []


def _pair_notes(events: Events, voice: Ints) -> tuple[Ints, Ints, int]:
    """Each note's voice, the notes' table sorted by voice, and how many had no note-off.

    Among notes of one pitch the first on takes the first off, once spare offs and hanging ons are set aside.
    """
    rows = np.flatnonzero(events.status < 0xA0)
    key = voice[rows] * 128 + events.first[rows]
    order = key.astype(np.min_scalar_type(key.max(initial=0))).argsort(kind="stable")  # 16 bits get a radix sort
    rows, key = rows[order], key[order]
    tick = events.tick[rows]
    on = (events.status[rows] >= NOTE_ON) & (events.second[rows] > 0)
    if not 0 < on.sum() <= MOST_NOTES:
        raise UnreadableMidi(f"it has more than {MOST_NOTES:,} notes" if on.any() else "it has no notes")

    # Each key's running count is set far from its neighbours', so that one running minimum serves them all.
    fresh = np.diff(key, prepend=-1) != 0
    apart = np.cumsum(fresh) * 2 * (len(rows) + 1)
    held = np.cumsum(np.where(on, 1, -1))
    before = held - np.where(on, 1, -1)
    spare = ~on & (held - apart < np.minimum.accumulate(before - apart))
    hanging = on & (held + apart <= np.minimum.accumulate((held + apart)[::-1])[::-1])

    ends = np.zeros_like(tick)
    ends[on & ~hanging] = tick[~on & ~spare]
    if hanging.any():
        track_ends = np.zeros(events.track.max() + 1, np.int64)
        np.maximum.at(track_ends, events.track[rows], tick)
        last_chance = np.maximum(track_ends[events.track[rows]], tick + events.division)
        ends[hanging] = np.where(np.append(fresh[1:], True), last_chance, np.append(tick[1:], 0))[hanging]
    duration = np.where(ends > tick, ends - tick, events.division // 24)[on]
    rows = rows[on]
    table = np.column_stack([tick[on], duration, events.first[rows], events.second[rows], np.arange(len(rows))])
    return voice[rows], table, int(hanging.sum())


def _drum_set_up(events: Events) -> tuple[set[int], set[int]]:
    """The channels that the GS and XG messages make drum parts, and the banks that mean drums in this file."""
    channels, banks = {DRUM_CHANNEL}, {_GM2_DRUM_BANK}
    for payload in (meta.payload for meta in events.metas if meta.kind == SYSEX):
        if _XG_ON.match(payload):
            banks.add(_XG_DRUM_BANK)
        elif (gs := _GS_RHYTHM_PART.match(payload)) and gs[2][0]:
            channels.add(_GS_BLOCK_CHANNELS[gs[1][0] & 15])
        elif (xg := _XG_PART_MODE.match(payload)) and xg[2][0]:
            channels.add(xg[1][0])
    return channels, banks
