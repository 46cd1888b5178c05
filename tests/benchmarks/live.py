"""Latency, timing and recording, over a JACK server with no sound card, while the real window grafts and scrolls.

python -m tests.benchmarks.live

The baseline for a key is FluidSynth's own MIDI input, with no Python between the port and the synth. Both synths get
the same keys at the same time, and `jack_midisine` marks in the audio the very frame at which each key arrived.
Run it where JACK may have real-time priority: without, its stand-in for a sound card loses time on a busy machine.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from melograft.engine.jobs.model_process import ModelProcess
from melograft.engine.live.sound.installed import usual_soundfont
from melograft.engine.music.project import Excerpt
from melograft.resources.examples import example_paths
from melograft.ui.live.player import Player
from melograft.ui.threads import MainThread
from melograft.ui.window import Window
from tests.audio import RATE
from tests.engine.live.tunes import part, song
from tests.stage import Peer, jack_connections, jack_server, keystrokes, listening, running

PERIOD_MS = 1000 * 256 / RATE
SQUARE_WAVE, SIDE_STICK = 80, 37
PLAIN_FLUIDSYNTH = f"""
import sys, fluidsynth
synth = fluidsynth.Synth(gain=0.5, samplerate=48000, **{{"audio.jack.id": "Melograft plain", "synth.reverb.active": 0,
    "midi.jack.id": "Melograft plain", "audio.jack.autoconnect": 1}})
synth.sfload(sys.argv[1], 1)
synth.program_change(0, {SQUARE_WAVE})
synth.start(driver="jack", midi_driver="jack")
sys.stdin.read()
synth.delete()
"""


def until(condition):
    loop, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def meanwhile(work):
    """The window goes on while this waits."""
    with ThreadPoolExecutor(1) as thread:
        until((future := thread.submit(work)).done)
    return future.result()


def keep_busy(window):
    """Grafts without a break, and scrolls the roll sixty times a second."""
    counts = {"frames": 0, "grafts": 0}
    content, reference = window.document.project.songs

    def work():
        counts["frames"] += 1
        if window.editor.view.right >= window.session.piece.song.end:
            window.editor.view.zoom(2, 0)
        window.editor.view.scroll(8 if counts["frames"] // 60 % 2 else -8, 0)
        if not window.jobs.generating:
            counts["grafts"] += 1
            window.jobs.graft(Excerpt(reference.id), Excerpt(content.id))

    QTimer(window, interval=16, timeout=work).start()
    return counts


def attacks(audio, expected):
    """The frame at which a sound rises out of the last one's reverberation, near each expected frame."""
    found = []
    for frame in expected:
        slope = np.abs(np.diff(audio[frame - RATE // 50 : frame + RATE // 12]))
        found.append(frame - RATE // 50 + int((slope > 0.3 * slope.max()).argmax()))
    return np.array(found)


def spread(milliseconds):
    return f"median {np.median(milliseconds):.1f} ms, worst {np.max(milliseconds):.1f} ms"


def key_to_sound(player, keyboard, keys=100):
    player.set_keys_program(SQUARE_WAVE)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    plain_synth = sys.executable, "-c", PLAIN_FLUIDSYNTH, usual_soundfont()
    with running("jack_midisine", **quiet), running(*plain_synth, stdin=subprocess.PIPE, **quiet) as plain:
        for port in ("midisine:midi_in", "Melograft plain:midi_00"):
            until(lambda port=port: not subprocess.run(["jack_connect", keyboard.out_port, port], **quiet).returncode)
        until(lambda: jack_connections("Melograft plain:left"))
        strokes = keystrokes([(0.5 + 0.2003 * key, 0.03, 84) for key in range(keys)])

        def listen():
            with listening(keys // 5 + 2, ["melograft:left", "Melograft plain:left", "midisine:audio_out"]) as audio:
                keyboard.play(strokes)
            return audio

        ours, theirs, marker = meanwhile(listen)
        plain.communicate()
    sounding = np.flatnonzero(np.abs(marker) > 0.01)
    arrivals = sounding[np.diff(sounding, prepend=-RATE) > RATE // 100]
    for name, audio in (("Melograft", ours), ("FluidSynth alone", theirs)):
        print(f"{len(arrivals)} keys to sound, {name}: {spread((attacks(audio, arrivals) - arrivals) / RATE * 1000)}")


def playback_timing(player, loops=100):
    bpm = 233  # so that a loop is no whole number of milliseconds or of audio blocks
    player.load(song(part((8, 0.1, SIDE_STICK), (8.5, 0.1, SIDE_STICK), program=0, drums=True), bpm=bpm))
    player.set_loop((8 * 480, 9 * 480))
    player.set_looping(True)
    step = 30 / bpm * RATE

    def listen():
        with listening(int(loops * 60 / bpm) + 5) as audio:
            pass
        return audio[0]

    player.play(0)
    audio = meanwhile(listen)
    player.stop()
    player.set_looping(False)
    expected = np.rint(int((np.abs(audio) > 0.005).argmax()) + step * np.arange(2 * loops + 1)).astype(int)
    # Each hit is found by matching it to the first, which the last one's reverberation does not mislead.
    first, reach = audio[expected[0] : expected[0] + RATE // 50], RATE // 25
    lags = [np.correlate(audio[frame - reach : frame + reach + len(first)], first).argmax() for frame in expected]
    errors = (np.array(lags) - reach) / RATE * 1000
    print(f"Playback of {len(errors)} notes, off their times: {spread(np.abs(errors - np.median(errors)))}")
    print(f"Drift over {loops} loops: {errors[-20:].mean() - errors[:20].mean():+.2f} ms")


def recording(player, keyboard, notes=2000):
    clips = []
    player.recorder.recorded.connect(clips.append)
    player.prefer(count_in=False)
    player.record()
    until(lambda: player.position > 0)
    strokes = sorted(keystrokes([(0.01 * index, 0.05, 36 + index * 7 % 60) for index in range(notes)]))
    sent = meanwhile(lambda: keyboard.play(strokes))["sent"]
    player.stop()
    until(lambda: clips)
    raw = clips[0].raw
    print(f"Recorded {len(raw.pitched_notes)} of {notes} notes", end="")
    pressed = [time for time, (_, message) in zip(sent, strokes, strict=True) if message[0] == 0x90]
    errors = 1000 * (raw.timeline.seconds_at(raw.pitched_notes.onset) - pressed)
    print(f", off the times at which they were sent: {spread(np.abs(errors - np.median(errors)))}")


def main():
    # No screen, and none of the user's devices or settings. Here, since the worker processes import this module.
    import tests.conftest  # noqa: F401

    app = QApplication([])
    with closing(ModelProcess(MainThread().call_soon)) as models:
        window = Window(models)  # with no server of its own, so that only the measured player sounds
        window.start(example_paths()[:2])
        window.show()
        until(lambda: not any(piece.pending for piece in window.document.project.pieces))
        with jack_server(realtime=True), closing(Player()) as player, Peer("keyboard") as keyboard:
            until(lambda: player.devices.audio_output and keyboard.out_port in player.devices.open_inputs)
            counts = keep_busy(window)
            print(f"The audio buffer is {PERIOD_MS:.1f} ms, and is not taken off.")
            key_to_sound(player, keyboard)
            playback_timing(player)
            recording(player, keyboard)
        print(f"Meanwhile the window drew {counts['frames']} frames and made {counts['grafts']} grafts of four takes.")
        window.document.reset(window.document.project)
        window.close()
    app.quit()


if __name__ == "__main__":
    main()
