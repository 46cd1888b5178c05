"""Live sound, and the clock that goes with it.

The clock is the system's, bent to follow the audio that has been rendered. So notes land exactly in the audio, and the
playhead, MIDI out and recording stay with them however the sound card drifts. With no audio it simply runs on.
"""

from pathlib import Path
from time import perf_counter

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.live.ports.midi_messages import Message
from melograft.engine.live.sound.installed import usual_soundfont
from melograft.engine.live.sound.latency import LatencyMeter
from melograft.engine.live.sound.synth import Synth

_EASING_SECONDS = 0.5  # audio comes a buffer at a time, and the clock must not jerk with it
_STALL_SECONDS = 2.0


class Speaker:
    def __init__(self) -> None:
        self.output = ""  # the one in use
        self.outputs: list[str] = []
        self._silent: set[str] = set()  # they started but never asked for audio, so they must not be taken again
        self._synth: Synth | None = None
        self._latency = LatencyMeter()
        self._drift = 0.0  # this clock less the system's
        self._zero = 0.0  # the time at which the synth's own seconds began
        self._rendered = self._rendered_at = self._followed_at = 0.0

    def open(self, output: str, soundfont: Path | None) -> None:
        """If `output` is empty or does not work, the first driver that does is taken."""
        self._silent = self._silent | {self.output} if self._synth and not self._synth.seconds else set()
        old, self._synth, self.output = self._synth, None, ""
        self._latency = LatencyMeter()
        if old:
            old.stop()  # it is closed last, so that the new synth can share its decoded samples
        try:
            self._synth = self._started(output, soundfont)
        finally:
            if old:
                old.close()
        self._rendered, self._rendered_at = self._synth.seconds, perf_counter()
        self._zero = self.now() - self._rendered

    def close(self) -> None:
        if self._synth:
            self._synth.close()
        self._synth, self.output = None, ""

    @property
    def latency_seconds(self) -> float:
        """How far this clock is ahead of the sound in the room."""
        return self._latency.seconds

    def now(self) -> float:
        return self.time_of(perf_counter())

    def time_of(self, system_seconds: float) -> float:
        return system_seconds + self._drift

    def keep_time(self) -> bool:
        """Call often. False if the audio has stopped coming, as when its device or server is gone."""
        if not self._synth:
            return True
        rendered, system = self._synth.seconds, perf_counter()
        self._latency.watch(system, rendered)
        if rendered > self._rendered:
            self._rendered, self._rendered_at = rendered, system
        share = min((system - self._followed_at) / _EASING_SECONDS, 1)
        self._drift += share * (self._zero + self._rendered - self.time_of(system))
        self._followed_at = system
        return system - self._rendered_at < _STALL_SECONDS

    def send(self, message: Message, time: float | None = None) -> None:
        if self._synth:
            self._synth.send(message, None if time is None else time - self._zero)

    def cancel(self) -> None:
        if self._synth:
            self._synth.cancel()

    def silence(self) -> None:
        if self._synth:
            self._synth.silence()

    def _started(self, wanted: str, soundfont: Path | None) -> Synth:
        synth = Synth(live=True)
        try:
            self.outputs = synth.outputs()
            tried = [output for output in self.outputs if output == wanted or ": " not in output]
            tried = [output for output in tried if output not in self._silent]
            # Started before the slow SoundFont, and only once: JACK may hang if we leave while another client joins.
            working = next(filter(synth.start, sorted(tried, key=wanted.__ne__)), None)
            if not working:
                raise DeviceUnavailable(
                    "There is no sound, because no audio output works: connect one, then choose it under Devices."
                )
            synth.load(soundfont or usual_soundfont())
        except DeviceUnavailable:
            synth.close()
            raise
        self.output = working
        return synth
