"""How long audio takes from the synth to the ear, as far as the driver's buffer decides it.

JACK, PipeWire and WASAPI choose their own buffer whatever FluidSynth asks for, and it does not say what they chose. But
the audio is rendered a buffer at a time, so the size can be seen.
"""

from collections import deque
from statistics import median

# The clock runs half a buffer ahead of the one being rendered, which then waits for the one before it to be played.
_BUFFERS_LATE = 1.5


class LatencyMeter:
    def __init__(self) -> None:
        self._buffers: deque[float] = deque(maxlen=15)
        self._rendered = self._resting = self._resting_at = 0.0

    @property
    def seconds(self) -> float:
        return _BUFFERS_LATE * median(self._buffers or [0])

    def watch(self, system_seconds: float, rendered: float) -> None:
        """A buffer is what comes between two looks that found the synth at rest, if they were close enough together."""
        if rendered == self._rendered:
            if system_seconds - self._resting_at < (burst := rendered - self._resting) / 2:
                self._buffers.append(burst)
            self._resting, self._resting_at = rendered, system_seconds
        self._rendered = rendered
