"""What the Devices menu and the recording menu offer."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from melograft.engine.live.recording.tempo import FASTEST_BPM, SLOWEST_BPM
from melograft.engine.live.sound.installed import soundfonts
from melograft.engine.music.time import Metre
from melograft.ui.live.player import Player
from melograft.ui.live.preference_menu import PreferenceMenu

_CLIP_METRES = (Metre(4, 4), Metre(3, 4), Metre(2, 4), Metre(5, 4), Metre(6, 8), Metre(12, 8))


def fill_devices(menu: PreferenceMenu) -> None:
    player = menu.player
    preferences, devices = player.preferences, player.devices
    menu.heading("MIDI in" if devices.midi_inputs else "MIDI in: none found")
    for name in devices.midi_inputs:
        toggle = partial(player.prefer, ignored_inputs=preferences.ignored_inputs ^ {name})
        menu.tick_box(name, name in devices.open_inputs, toggle)
    menu.switch("Follow its MIDI clock", "follow_clock", bool(devices.midi_inputs))

    menu.heading("Play through")
    menu.choice("midi_output", {"": "The built-in sound"} | {name: name for name in devices.midi_outputs})
    menu.switch("Keep the built-in sound too", "synth_too", bool(preferences.midi_output))
    menu.switch("Send MIDI clock", "send_clock", bool(preferences.midi_output))

    menu.heading(f"Audio output: {devices.audio_output or 'none'}")
    menu.choice("audio_output", {"": "The first that works"} | {name: name for name in devices.audio_outputs})
    menu.command("Connect again", player.look_for_sound)

    menu.heading("SoundFont")
    fonts = [*soundfonts()[1:], *filter(None, [preferences.soundfont_path])]
    menu.choice("soundfont", {"": "The usual one"} | {str(path): path.stem for path in fonts})
    menu.command("Another SoundFont…", partial(_choose_soundfont, menu))


def fill_recording(menu: PreferenceMenu) -> None:
    recorder = menu.player.recorder
    menu.switch("Overdub on the song that is shown", "overdub")
    menu.switch("Count in for a bar", "count_in")
    menu.switch("Click while recording", "recording_click")
    menu.number("Latency offset", "latency_ms", -100, 500, "ms")

    menu.heading("A new recording has")
    menu.number("Tempo", "clip_bpm", SLOWEST_BPM, FASTEST_BPM, "bpm")
    menu.choice("clip_metre", {metre: str(metre) for metre in _CLIP_METRES})

    raw = recorder.raw
    alone = raw is not None and len(raw.parts) == 1
    menu.heading("Write this clip down again")
    menu.command("As it was played", partial(recorder.set_quantised, False), raw is not None)
    menu.command("Quantised", partial(recorder.set_quantised, True), raw is not None)
    menu.command("At half the tempo", partial(_read_again, menu.player, 0.5), alone)
    menu.command("At double the tempo", partial(_read_again, menu.player, 2), alone)
    menu.command("At the tempo and metre that I have set", partial(_read_again, menu.player, 1), alone)


def _read_again(player: Player, tempo_ratio: float) -> None:
    if song := player.song:
        player.recorder.read_again(song.bpm * tempo_ratio, song.metre)


def _choose_soundfont(menu: PreferenceMenu) -> None:
    name, _ = QFileDialog.getOpenFileName(
        menu.parentWidget(), "SoundFont", str(Path.home()), "SoundFonts (*.sf2 *.sf3)"
    )
    if name:
        menu.player.prefer(soundfont=name)
