"""FluidSynth and its sequencer. Times are seconds of rendered audio, so they hold however late Python runs."""

from collections.abc import Callable
from contextlib import closing
from ctypes import CFUNCTYPE, c_char_p, c_int, c_short, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from melograft.engine.errors import DeviceUnavailable
from melograft.engine.files.midi_drums import DRUM_CHANNEL
from melograft.engine.files.midi_events import NOTE_OFF, NOTE_ON
from melograft.engine.live.ports.midi_messages import (
    ALL_CHANNELS,
    ALL_NOTES_OFF,
    CLICK_CHANNEL,
    SONG_CHANNELS,
    Message,
    pedals_up,
)
from melograft.engine.live.sound.installed import fluidsynth, version
from melograft.engine.music.controls import BEND, CONTROLLER, KEY_PRESSURE, PRESSURE, PROGRAM

SAMPLE_RATE = 48_000
# Sound servers come before the cards that they would otherwise be locked out of.
DRIVERS = ("jack", "pipewire", "pulseaudio", "alsa", "coreaudio", "wasapi", "dsound")
_SAFE_PIPEWIRE = (2, 3, 5)  # older drivers can crash on closing; PipeWire also answers as PulseAudio
_STEPS_PER_SECOND = 40_000  # fine enough to give each event a step of its own, and 32 bits last longer than a day
_PIANO_CHORD_PEAK = 0.1  # leaves a full band room to play loudly
# For each kind of message: FluidSynth's name for it, and how many values follow the channel.
_EVENTS = {
    NOTE_ON: ("noteon", 2),
    NOTE_OFF: ("noteoff", 1),
    KEY_PRESSURE: ("key_pressure", 2),
    CONTROLLER: ("control_change", 2),
    PROGRAM: ("program_change", 1),
    PRESSURE: ("channel_pressure", 1),
    BEND: ("pitch_bend", 1),
}


class Synth:
    def __init__(self, *, live: bool) -> None:
        """A live synth decodes its whole SoundFont at once, since decoding an instrument later would stop the sound."""
        self._fluid = fluid = fluidsynth()
        for level in range(5):
            self._function("fluid_set_log_function", c_int, c_void_p, c_void_p)(level, None, None)
        settings = {
            "synth.dynamic-sample-loading": int(not live),
            "synth.lock-memory": 0,
            "audio.jack.id": "melograft",
            "audio.jack.autoconnect": 1,
            "audio.periods": 3,
        }
        self._synth = fluid.Synth(gain=0.2, samplerate=SAMPLE_RATE, channels=ALL_CHANNELS, **settings)
        for channel in range(DRUM_CHANNEL, ALL_CHANNELS, 16):
            self._function("fluid_synth_set_channel_type", c_void_p, c_int, c_int)(self._synth.synth, channel, 1)
        self._sequencer = fluid.Sequencer(_STEPS_PER_SECOND, use_system_timer=False)
        self._event = fluid.new_fluid_event()
        fluid.fluid_event_set_dest(self._event, self._sequencer.register_fluidsynth(self._synth))
        self._setters = {
            kind: (self._function(f"fluid_event_{name}", c_void_p, *[c_int] * (1 + values)), values)
            for kind, (name, values) in _EVENTS.items()
        }
        self._send_now = self._function("fluid_sequencer_send_now", c_void_p, c_void_p)
        self._last_steps: dict[int, int] = {}
        self._open = True

    @property
    def seconds(self) -> float:
        return float(self._sequencer.get_tick() / _STEPS_PER_SECOND)

    def load(self, soundfont: Path, level: float = 1) -> float:
        """Fonts differ by 15 dB, so the gain, which is returned, is set by a chord rendered offline."""
        if self._synth.sfload(str(soundfont), 1) == -1:
            raise DeviceUnavailable(f"{soundfont.name} is missing or is not a SoundFont: choose another one.")
        self.send(Message(CLICK_CHANNEL, PROGRAM))
        if self._synth.audio_driver:
            with closing(Synth(live=False)) as offline:
                gain = offline.load(soundfont, level)
        else:
            gain = level * min(0.2 * _PIANO_CHORD_PEAK / max(self._chord_peak(), 1e-3), 2.0)
        self._synth.setting("synth.gain", gain)
        return gain

    def outputs(self) -> list[str]:
        """Each driver of this FluidSynth, followed by its devices as "driver: device"."""
        built = set(self._options("audio.driver"))
        if version(self._fluid) < _SAFE_PIPEWIRE:
            built.discard("pipewire")
        return [
            output
            for driver in DRIVERS
            if driver in built
            for output in (driver, *(f"{driver}: {device}" for device in self._options(f"audio.{driver}.device")))
        ]

    def start(self, output: str) -> bool:
        driver, _, device = output.partition(": ")
        self._synth.setting("audio.driver", driver)
        # These mix in another process, and crackle with less while the models run.
        self._synth.setting("audio.period-size", 512 if driver in ("pulseaudio", "wasapi", "dsound") else 256)
        self._synth.setting(f"audio.{driver}.device", device or "default")  # or one that has just failed would stay
        if driver == "pipewire":  # FluidSynth leaves this to the program; it is found among the libraries that it links
            self._function("pw_init", c_void_p, c_void_p)(None, None)
        # pyfluidsynth's own start hides a failure, and opens a MIDI input that we do not want.
        self._synth.audio_driver = self._fluid.new_fluid_audio_driver(self._synth.settings, self._synth.synth)
        return self._synth.audio_driver is not None

    def stop(self) -> None:
        if self._synth.audio_driver:
            self._fluid.delete_fluid_audio_driver(self._synth.audio_driver)
            self._synth.audio_driver = None

    def send(self, message: Message, seconds: float | None = None) -> None:
        channel, kind, first, second = message
        setter, values = self._setters[kind]
        setter(self._event, channel, *(first + 128 * second if kind == BEND else first, second)[:values])
        if seconds is None:
            self._send_now(self._sequencer.sequencer, self._event)
            return
        # The sequencer shuffles events of one step, but a pedal change or a bend range depends on their order.
        step = max(round(seconds * _STEPS_PER_SECOND), self._last_steps.get(channel, -1) + 1)
        self._last_steps[channel] = step
        self._fluid.fluid_sequencer_send_at(self._sequencer.sequencer, self._event, step, True)

    def cancel(self) -> None:
        """Forget what is queued and let the song's notes die away. Keys that the composer holds go on."""
        remove = self._function("fluid_sequencer_remove_events", c_void_p, c_short, c_short, c_int)
        remove(self._sequencer.sequencer, -1, -1, -1)
        for channel in (channel for channel in self._last_steps if channel < SONG_CHANNELS):
            for message in (*pedals_up(channel), Message(channel, CONTROLLER, ALL_NOTES_OFF)):
                self.send(message)
        self._last_steps.clear()

    def silence(self) -> None:
        self._synth.all_sounds_off(-1)

    def render(self, seconds: float) -> NDArray[np.int16]:
        """The next stereo frames, where no output is started."""
        return np.asarray(self._synth.get_samples(round(seconds * SAMPLE_RATE))).reshape(-1, 2)

    def close(self) -> None:
        if self._open:  # FluidSynth crashes if it is deleted twice
            self._open = False
            self.stop()
            self._fluid.delete_fluid_event(self._event)
            self._sequencer.delete()
            self._synth.delete()

    def _chord_peak(self) -> float:
        self._synth.setting("synth.reverb.active", 0)  # or the chord would ring on into the music
        for pitch in (48, 60, 64, 67):
            self.send(Message(0, NOTE_ON, pitch, 100))
        peak = float(np.abs(self.render(0.1) / 2**15).max())
        self.silence()
        self.render(0.05)
        self._synth.setting("synth.reverb.active", 1)
        return peak

    def _options(self, setting: str) -> list[str]:
        options: list[str] = []
        note = CFUNCTYPE(None, c_void_p, c_char_p, c_char_p)(
            lambda *told: options.append(told[2].decode(errors="replace"))
        )
        each = self._function("fluid_settings_foreach_option", c_void_p, c_char_p, c_void_p, type(note))
        each(self._synth.settings, setting.encode(), None, note)
        return [option for option in options if option != "default"]

    def _function(self, name: str, *types: type) -> Callable[..., None]:
        """One that pyfluidsynth does not wrap."""
        function: Callable[..., None] = self._fluid.cfunc(name, None, *((f"a{i}", t, 1) for i, t in enumerate(types)))
        return function
