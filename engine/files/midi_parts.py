"""Events to parts. A part is one player, with its notes as they are heard."""

from dataclasses import replace

from melograft.engine.files.midi_drums import DRUM_CHANNEL, KIT_PROGRAMS, are_drums, plays_drums
from melograft.engine.files.midi_events import Events
from melograft.engine.files.midi_keyswitches import with_keyswitches_apart
from melograft.engine.files.midi_players import players
from melograft.engine.files.midi_set_up import XG_DRUM_BANK, SetUp
from melograft.engine.files.midi_voices import Voices
from melograft.engine.music.controls import (
    BANK,
    COARSE_TUNING,
    CONTROLLER,
    Controls,
    is_bank,
    parameter,
)
from melograft.engine.music.song import Part
from melograft.engine.music.tuning import is_tuning


def read_parts(events: Events, track_names: dict[int, str]) -> tuple[tuple[Part, ...], list[str]]:
    """The parts in file order, and notices of what was repaired."""
    quarter, voices = events.division, Voices(events, track_names)
    set_up = SetUp.of(events.metas, voices.first_onset)
    kits, others = list[Part](), list[Part]()
    for part in voices.parts():
        (kits if _declared(part, set_up, quarter) else others).append(part)
    others = players(others, voices, quarter)
    pitched: list[Part] = []
    for part, drums in zip(others, are_drums(others, quarter), strict=True):
        (kits if drums and _declared(part, set_up, quarter) is None else pitched).append(part)
    pitched = with_keyswitches_apart([_shifted(part, set_up.shift(part.channel)) for part in pitched], quarter)
    kits = [replace(part, drums=True, controls=_without_banks(part.controls)) for part in kits]
    parts = sorted([*kits, *(part.as_heard() for part in pitched)], key=lambda part: (part.track, part.channel))
    notice = f"{voices.hanging} notes never ended" if voices.hanging > 1 else "One note never ended"
    return tuple(parts), [f"{notice}, and had to be cut off."] if voices.hanging else []


def _declared(part: Part, set_up: SetUp, quarter: int) -> bool | None:
    """Whether the file itself calls the part drums, or pitched."""
    table = part.controls.table
    banks = table[(table[:, 2] == BANK) & (table[:, 1] == CONTROLLER)].tolist()
    opening = [value for tick, _, _, value in banks if tick <= part.notes.onset[0]]
    bank = opening[-1] if opening else banks[0][3] if banks else None
    if (drums := set_up.says_drums(part.channel, bank)) is not None:
        return drums
    if bank == XG_DRUM_BANK and plays_drums(part.notes, quarter):  # without XG it is also the MT-32's sounds
        return True
    # XG makes channel 10 pitched by any other bank, but files that were not made for it send one too.
    if set_up.xg and part.channel == DRUM_CHANNEL and bank == 0 and part.program not in KIT_PROGRAMS:
        return plays_drums(part.notes, quarter)
    return None


def _without_banks(controls: Controls) -> Controls:
    """They mean drums only beside the system messages, which are not kept."""
    return Controls(controls.table[~is_bank(controls.table)])


def _shifted(part: Part, semitones: int) -> Part:
    """A key shift by system message is kept as coarse tuning, which sounds the same."""
    if not semitones:
        return part
    tunings = [(tick, x) for tick, number, x in part.controls.parameters() if number == COARSE_TUNING]
    tunings = [(tick, x + semitones) for tick, x in (tunings if tunings and not tunings[0][0] else [(0, 64), *tunings])]
    added = (Controls(parameter(COARSE_TUNING, x)).shifted(tick) for tick, x in tunings if is_tuning(x))
    return replace(part, controls=Controls.joined([part.controls, *added]))
