"""Another program on the JACK server, with a port that plays and a port that listens: a keyboard, or a DAW.

Each line on its standard input is a JSON list of [seconds from now, bytes] to play. It answers with when it sent each
of them and with all that it has received, timed by the system's clock.
"""

import json
import sys
import time
from threading import Event, Thread

import rtmidi


def main(name):
    keys, ears = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, name), rtmidi.MidiIn(rtmidi.API_UNIX_JACK, f"{name} ears", 2**16)
    ears.ignore_types(timing=False)
    keys.open_virtual_port("out")
    ears.open_virtual_port("in")
    received, leaving = [], Event()

    def listen():
        while not leaving.wait(0.002):
            while waiting := ears.get_message():
                received.append((time.perf_counter(), waiting[0]))

    (listener := Thread(target=listen)).start()
    for line in sys.stdin:
        start, sent = time.perf_counter(), []
        for seconds, message in json.loads(line):
            time.sleep(max(0, start + seconds - time.perf_counter()))
            keys.send_message(message)
            sent.append(time.perf_counter())
        print(json.dumps({"sent": sent, "received": received}), flush=True)
    leaving.set()
    listener.join()
    keys.close_port()
    keys.delete()  # a client that just vanishes holds up the server
    ears.delete()


if __name__ == "__main__":
    main(sys.argv[1])
