"""A song laid out for playing: one list of events, with a synth channel for each part."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from melograft.engine.files.midi_channels import channels_of
from melograft.engine.files.midi_drums import general_midi_keys
from melograft.engine.files.midi_events import NOTE_ON
from melograft.engine.live.ports.midi_messages import (
    ALL_SOUND_OFF,
    BEND_CENTRE,
    MODULATION,
    SONG_CHANNELS,
    Message,
    controls_at_rest,
)
from melograft.engine.music.controls import (
    BANK,
    BANK_FINE,
    BEND,
    CONTROLLER,
    EXPRESSION,
    PAN,
    PARAMETER_CONTROLLERS,
    PRESSURE,
    PROGRAM,
    RESET_CONTROLLERS,
    VOLUME,
    Controls,
)
from melograft.engine.music.mix import USUAL_VOLUME
from melograft.engine.music.notes import Ints
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Timeline

Setting = tuple[int, int]  # a kind of control, and its number if it is a controller

BALANCE, SOUND_CONTROLLERS = 8, range(70, 80)
_RESTING = {VOLUME: USUAL_VOLUME, EXPRESSION: 127, MODULATION: 0} | dict.fromkeys(
    (PAN, BALANCE, *SOUND_CONTROLLERS), 64
)
# A bend range of two semitones, then fine and coarse tuning at their centres, then no parameter chosen.
_RESTING_PARAMETERS = [
    pair for number, value in enumerate((2, 64, 64)) for pair in ((101, 0), (100, number), (38, 0), (6, value))
] + [(101, 127), (100, 127)]


@dataclass(frozen=True)
class Schedule:
    timeline: Timeline
    end: int  # a bar line
    table: Ints  # rows of tick, channel, kind, first, second and a note's end; at one tick, controls come first
    controls: dict[int, Controls]  # by channel

    @classmethod
    def of(cls, song: Song) -> Schedule:
        kits = count()
        controls, struck = {}, []
        for part, channels in zip(song.parts, channels_of(song.parts), strict=True):
            for port, number, keys, sent, _ in channels:  # a keyswitch would sound as a note
                channel = ((next(kits) if part.drums else port) * 16 + number) % SONG_CHANNELS
                controls[channel] = _controls(sent, part)
                pitch = general_midi_keys(part) if part.drums else keys.pitch
                struck.append(np.broadcast_arrays(keys.onset, channel, NOTE_ON, pitch, keys.velocity, keys.end))
        rows = [np.zeros((0, 6), np.int64)]
        for channel, part_controls in controls.items():
            rows.append(np.insert(part_controls.table, [1, 4], [channel, 0], axis=1))
        rows += map(np.column_stack, struck)
        table = np.concatenate(rows)
        return cls(song.timeline, int(song.bar_lines[-1]), table[np.argsort(table[:, 0], kind="stable")], controls)

    def between(self, start: int, end: int) -> list[list[int]]:
        first, last = np.searchsorted(self.table[:, 0], (start, end))
        return list(self.table[first:last].tolist())

    def held_at(self, tick: int) -> list[list[int]]:
        """The notes that began before `tick` and last beyond it."""
        return list(self.table[(self.table[:, 0] < tick) & (self.table[:, 5] > tick)].tolist())

    def settings(self, channel: int) -> set[Setting]:
        """All that the channel's part ever changes."""
        table = self.controls[channel].table
        codes = np.unique(table[:, 1] * 128 + table[:, 2] * (table[:, 1] == CONTROLLER))
        return {divmod(code, 128) for code in codes.tolist()}

    def restoring(self, channel: int, tick: int, touched: set[Setting]) -> list[Message]:
        """What brings a channel to its state at `tick`, whatever was done to its `touched` settings before."""
        state = [Message(channel, *control[1:]) for control in self.controls[channel].state_at(tick)]
        stale = touched - {(kind, first * (kind == CONTROLLER)) for _, kind, first, _ in state}
        controllers = sorted(number for kind, number in stale if kind == CONTROLLER)
        resting = [(number, _RESTING.get(number, 0)) for number in controllers if number not in PARAMETER_CONTROLLERS]
        if any((CONTROLLER, number) in touched for number in PARAMETER_CONTROLLERS):
            resting += _RESTING_PARAMETERS
        wheels = [Message(channel, BEND, 0, BEND_CENTRE), Message(channel, PRESSURE)]
        return [
            *(Message(channel, CONTROLLER, *pair) for pair in resting),
            *(message for message in wheels if (message.kind, 0) in stale),
            *state,
        ]


def _controls(controls: Controls, part: Part) -> Controls:
    """The part's controls with its first program among them, after the bank that it is chosen from."""
    table = controls.table
    is_controller = table[:, 1] == CONTROLLER
    first_onset = part.notes.onset[0] if len(part.notes) else 0
    opening_bank = is_controller & np.isin(table[:, 2], (BANK, BANK_FINE)) & (table[:, 0] <= first_onset)
    # Mode messages would regroup the synth's channels. Only the reset is kept, spelled out so that a seek can find it.
    is_mode = is_controller & (table[:, 2] >= ALL_SOUND_OFF)
    reset = [*controls_at_rest(0), Message(0, CONTROLLER, EXPRESSION, 127)]
    reset_ticks = table[is_mode & (table[:, 2] == RESET_CONTROLLERS), 0]
    resets = Controls([(tick, *message[1:]) for tick in reset_ticks.tolist() for message in reset])
    opening = Controls([*(table[opening_bank] * (0, 1, 1, 1)), (0, PROGRAM, part.program, 0)])
    return Controls.joined([opening, resets, Controls(table[~opening_bank & ~is_mode])])
