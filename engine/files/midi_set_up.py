"""What a file's GS, XG and GM2 messages say of its channels. The messages themselves are not kept."""

import re
from dataclasses import dataclass, field

from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.midi_events import SYSEX, Meta

GM2_DRUM_BANK, GM2_PITCHED_BANK, XG_DRUM_BANK = 120, 121, 127

_GS_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])([\x15\x16])(.)", re.DOTALL)
_XG_PART = re.compile(rb"\x43.\x4c\x08([\x00-\x0f])([\x07\x08])(.)", re.DOTALL)
_XG_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
_MASTER_SHIFT = re.compile(rb"(?:\x41.\x42\x12\x40\x00\x05|\x43.\x4c\x00\x00\x06|\x7f.\x04\x04.)(.)", re.DOTALL)
_GS_BLOCK_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_PART_MODES = (b"\x15", b"\x07")  # the other address of each is the key shift


@dataclass
class SetUp:
    xg: bool = False
    drums: dict[int, bool] = field(default_factory=dict)  # by channel
    shifts: dict[int | None, int] = field(default_factory=dict)  # semitones by channel, and under None for all

    @classmethod
    def of(cls, metas: list[Meta], first_onset: int) -> SetUp:
        """A later message may add drums, but is otherwise a tidying up or a passing effect."""
        set_up = cls()
        for _, tick, _, payload in (meta for meta in metas if meta.kind == SYSEX):
            opening = tick <= first_onset
            if _XG_ON.match(payload):
                set_up.xg = True
            elif master := _MASTER_SHIFT.match(payload):
                set_up.shifts |= {None: master[1][0] - 64} if opening else {}
            elif part := _GS_PART.match(payload) or _XG_PART.match(payload):
                block, value = part[1][0], part[3][0]
                channel = _GS_BLOCK_CHANNELS[block & 15] if block > 15 else block
                if part[2] not in _PART_MODES:
                    set_up.shifts |= {channel: value - 64} if opening else {}
                elif value or opening:
                    set_up.drums[channel] = bool(value)
        return set_up

    def says_drums(self, channel: int, bank: int | None) -> bool | None:
        """None where it leaves that open."""
        if bank == GM2_DRUM_BANK or self.xg and bank == XG_DRUM_BANK:
            return True
        if bank == GM2_PITCHED_BANK and channel not in self.drums:
            return False
        # Set-up dumps call every channel pitched, which is news only for channel 10.
        return self.drums.get(channel) if channel == DRUM_CHANNEL else self.drums.get(channel) or None

    def shift(self, channel: int) -> int:
        return self.shifts.get(None, 0) + self.shifts.get(channel, 0)
