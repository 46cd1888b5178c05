"""Real servers and other programs for the live tests. Whoever starts one here stops it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest

from tests.audio import read_wav

PATIENCE_MS = 60_000
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the JACK and X servers are set up for Linux")


@contextmanager
def running(*command, **options):
    """It ends with the block, or with this process if that is killed first."""
    with subprocess.Popen(["setpriv", "--pdeathsig", "TERM", *command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def jack_server(realtime=False, period=256):
    """With no sound card. Names are few and reused, since JACK keeps a dead server's name and has room for eight."""
    import fcntl

    with ExitStack() as stack:
        for number in range(6):
            name = f"melograft-test-{os.getuid()}-{number}"
            claim = stack.enter_context(Path(tempfile.gettempdir(), f"{name}.lock").open("w"))
            try:
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                continue
        stack.enter_context(mock.patch.dict(os.environ, JACK_DEFAULT_SERVER=name, JACK_NO_AUDIO_RESERVATION="1"))
        # In synchronous mode the server waits for a client that a busy machine holds up, and loses nothing.
        command = f"jackd -n {name} {'-R' if realtime else '-r'} -S -t 2000 -d dummy -r 48000 -p {period}".split()
        server = stack.enter_context(running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        subprocess.run(["jack_wait", "-w", "-t", "30"], check=True, capture_output=True)
        yield server


def jack_connections(port):
    return subprocess.run(["jack_lsp", "-c", port], capture_output=True, text=True).stdout.splitlines()[1:]


class Peer:
    """See `midi_peer.py`."""

    def __init__(self, name):
        self.out_port, self.in_port = f"{name}:out", f"{name} ears:in"
        script = Path(__file__).with_name("midi_peer.py")
        self._process = subprocess.Popen([sys.executable, script, name], stdin=-1, stdout=-1, text=True)
        self.play([])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def begin(self, messages):
        print(json.dumps(sorted(messages, key=lambda timed: timed[0])), file=self._process.stdin, flush=True)

    def finish(self):
        return json.loads(self._process.stdout.readline())

    def play(self, messages):
        self.begin(messages)
        return self.finish()

    @property
    def received(self):
        return [tuple(message) for _, message in self.play([])["received"]]

    def unplug(self):
        if self._process.poll() is None:
            self._process.communicate()


def keystrokes(notes, channel=0):
    """Timed messages for notes given as (second, length, pitch) or (second, length, pitch, velocity)."""
    downs = [(at, [0x90 + channel, pitch, *(velocity or [100])]) for at, _, pitch, *velocity in notes]
    return [(at + length, [0x80 + channel, pitch, 0]) for at, length, pitch, *_ in notes] + downs


def left_down(received):
    """The keys and sustain pedals that a run of messages leaves down."""
    down = {}
    for status, *data in received:
        if status >> 4 in (8, 9):
            down[status & 15, data[0]] = status >> 4 == 9 and data[1] > 0
        elif status >> 4 == 0xB and data[0] == 64:
            down[status & 15, "pedal"] = data[1] >= 64
    return {key for key, is_down in down.items() if is_down}


@contextmanager
def listening(seconds, ports=("melograft:left",)):
    """Records that much audio, from before the block begins. The list that it gives is then filled, a column a port."""
    with tempfile.TemporaryDirectory() as folder:
        path, audio = f"{folder}/received.wav", []
        command = ["jack_rec", "-f", path, "-d", str(seconds), "-b", "16", "-B", str(2**20), *ports]
        with running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as recorder:
            while not any("jackrec" in line for line in jack_connections(ports[-1])) and recorder.poll() is None:
                time.sleep(0.02)
            yield audio
            recorder.wait(seconds + PATIENCE_MS / 1000)
        audio.extend(read_wav(path).T)


@contextmanager
def x_server():
    """Gives the environment for programs that are to use it."""
    reading, writing = os.pipe()
    command = f"Xvfb -displayfd {writing} -screen 0 1700x900x24 -nolisten tcp".split()
    with running(*command, pass_fds=[writing], stderr=subprocess.DEVNULL), open(reading) as told:
        os.close(writing)
        yield {**os.environ, "DISPLAY": f":{int(told.readline())}", "QT_QPA_PLATFORM": "xcb"}
