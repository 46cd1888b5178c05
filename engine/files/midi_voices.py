"""Events to voices. A voice is what one track plays on one channel, with the program and controls that it hears."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.midi_events import MOST_EVENTS, Events
from melograft.engine.files.midi_notes import paired_notes
from melograft.engine.music.controls import CONTROLLER, MPE_ZONE, PROGRAM, Controls, is_parameter, setting_of
from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.song import Part

PORT, MOST_PARTS = 0x21, 256


class Voices:
    """Each is numbered by its track and channel, and plays on a line: a port and a channel."""

    def __init__(self, events: Events, names: dict[int, str]) -> None:
        voice = events.track * 16 + (events.status & 15)
        note_voice, notes, self.hanging = paired_notes(events, voice)
        voices, firsts = np.unique(note_voice, return_index=True)
        if len(voices) > MOST_PARTS:
            raise UnreadableMidi(f"it has more than {MOST_PARTS} parts")
        self._notes = dict(zip(voices.tolist(), np.split(notes, firsts[1:]), strict=True))
        self._names = names
        self.first_onset, self._end = int(notes[:, 0].min()), (notes[:, 0] + notes[:, 1]).max()

        self.ports = np.zeros(events.track.max() + 1, np.int64)
        for meta in events.metas:
            if meta.kind == PORT and meta.payload and meta.track < len(self.ports):
                self.ports[meta.track] = meta.payload[0]
        rows = np.flatnonzero(events.status >= 0xA0)
        rows = rows[np.argsort(events.tick[rows], kind="stable")]
        self._controls = np.column_stack(
            [events.tick[rows], events.status[rows] & 0xF0, events.first[rows], events.second[rows]]
        )
        self._sender = voice[rows]
        chosen = self._controls[:, 2] == 100
        zones = self._sender[chosen][(self._controls[chosen, 1:] == (CONTROLLER, 100, MPE_ZONE)).all(1)]
        self.zone_tracks = set((zones // 16).tolist())
        self._set_apart(self._sender[self._controls[:, 1] == PROGRAM] // 16)
        self._line = self.ports[self._sender // 16] * 16 + self._sender % 16
        self._by_line = self._line.astype(np.int16).argsort(kind="stable")
        self._line_starts = np.append(0, np.bincount(self._line, minlength=16 * self.ports.max() + 16).cumsum())
        self._unowned = np.bincount(voices, minlength=16 * len(self.ports))[self._sender] == 0
        lines = self.ports[voices // 16] * 16 + voices % 16
        # Parts that share a channel each get a copy of its controls, which a small file could turn into gigabytes.
        if np.bincount(lines, minlength=16 * self.ports.max() + 16)[self._line].sum() > 2 * MOST_EVENTS:
            raise UnreadableMidi("it has far more controller events than any song")
        self._on_line = defaultdict[int, list[int]](list)
        for line, this in zip(lines.tolist(), voices.tolist(), strict=True):
            self._on_line[line].append(this)

    def _set_apart(self, program_tracks: Ints) -> None:
        """A track that needs many channels has an instrument to itself, whatever channels the others are on."""
        widths = Counter(this // 16 for this in self._notes)
        wide = {track for track, width in widths.items() if width >= 3}
        if wide and not widths.keys() >= set(program_tracks.tolist()):  # a set-up track serves them all
            wide = set()
        for track in wide | self.zone_tracks & widths.keys() if len(widths) > 1 else ():
            self.ports[track] = 256 + track

    def parts(self) -> Iterator[Part]:
        """In file order, with the keys as they were struck, and none of them drums as yet."""
        for this, table in self._notes.items():
            track, channel = divmod(this, 16)
            notes = Notes(table)
            program, controls = self.heard(track, channel, int(notes.onset[0]))
            yield Part(self._names.get(track, ""), notes, program, False, controls, track, channel)

    def heard(self, track: int, channel: int, first_onset: int) -> tuple[int, Controls]:
        """The program at the first note, and the other controls. A track's own outrank its channel's."""
        line = int(self.ports[track]) * 16 + channel
        on_line = self._by_line[self._line_starts[line] : self._line_starts[line + 1]]
        heard, own = self._controls[on_line], self._sender[on_line] == track * 16 + channel
        is_program = heard[:, 1] == PROGRAM
        programs = heard[is_program & own] if (is_program & own).any() else heard[is_program]
        in_force = max(int(np.searchsorted(programs[:, 0], first_onset, "right")) - 1, 0)
        kept = own | self._unowned[on_line]
        if not kept.all() and self._is_one_instrument(line, heard[is_program, 2]):
            kept |= _left_unset(heard, own)
        table = np.concatenate([heard[kept & ~is_program], programs[in_force + 1 :]])
        return int(programs[in_force, 2]) if len(programs) else 0, Controls(table[table[:, 0] <= self._end])

    def _is_one_instrument(self, line: int, programs: Ints) -> bool:
        """A DAW gives each track an instrument of its own, though it writes them all on one channel."""
        names = {self._names.get(this // 16, "") for this in self._on_line[line]}
        if len(set(programs.tolist())) > 1 or line % 16 == DRUM_CHANNEL:
            return False
        if len(self._on_line[line]) == 2 and (len(programs) == 1 or len(names) == 1):
            return True
        others = sum(other % 16 != DRUM_CHANNEL for other in self._on_line if other != line)
        return len(programs) > 0 and others > 0


def _left_unset(controls: Ints, own: Flags) -> Flags:
    """The controls of a kind that the track itself never sends."""
    setting = np.where(is_parameter(controls), -1, setting_of(controls))
    return ~np.isin(setting, setting[own])
