"""How long notes sound under the sustain pedal."""

import numpy as np

from melograft.engine.music.controls import CONTROLLER, RESET_CONTROLLERS, SUSTAIN, Controls, in_force
from melograft.engine.music.notes import Notes

_RINGS_QUARTERS = 8  # a pedal that is left down holds nothing for longer, since the strings die away


def pedalled(notes: Notes, controls: Controls, quarter: int, song_end: int) -> Notes:
    """Each held until the pedal is lifted or the next note comes. Ringing on under that would only blur the chords."""
    table = controls.table
    pedal = table[(table[:, 1] == CONTROLLER) & ((table[:, 2] == SUSTAIN) | (table[:, 2] == RESET_CONTROLLERS))]
    tick, down = pedal[:, 0], (pedal[:, 2] == SUSTAIN) & (pedal[:, 3] >= 64)
    if not down.any() or not len(notes):
        return notes
    end = notes.end
    lifted = np.append(tick[~down], song_end)[np.searchsorted(tick[~down], end)]
    following = np.append(notes.onset, song_end)[np.searchsorted(notes.onset, notes.onset + quarter // 16, "right")]
    held = np.minimum(np.minimum(lifted, following), notes.onset + _RINGS_QUARTERS * quarter)
    return notes.replaced(duration=np.maximum(held * in_force(tick, down, end - 1, 0), end) - notes.onset)
