"""Files past each limit, and just under them, through fresh commands: python -m tests.benchmarks.limits"""

import tempfile
from pathlib import Path

from melograft.engine.files.midi_in import MOST_BYTES
from tests.benchmarks.commands import cold
from tests.engine.files.handmade import C_THEN_E, meta, midi, track
from tests.engine.files.test_midi_in import REFUSED

FULL = MOST_BYTES - 100
PAST_THE_LIMITS = REFUSED | {
    "16 MB of notes": lambda: midi(track("00 90 3C 50", b"\1\x3c\x50" * (FULL // 3))),
    "16 MB of text events": lambda: midi(track(meta(1, b"a") * (FULL // 5))),
    "16 MB of program changes": lambda: midi(track("00 C0 00", b"\0\1" * (FULL // 2))),
}
SCALE = b"".join(bytes([0, 0x90, pitch, 80, 24, 0x80, pitch, 0]) for pitch in (60, 62, 64, 65, 67, 65, 64, 62))
TWO_METRES = meta(0x58, b"\4\2\x18\x08") + SCALE * 2 + meta(0x58, b"\2\2\x18\x08") + SCALE
JUST_UNDER = {
    "499,200 notes in 16 tracks": lambda: midi(*[track(SCALE * 3900)] * 16),
    "19,999 bars, nearly all silent": lambda: midi(track(C_THEN_E, meta(1, b"", delta=384 * 19_998), C_THEN_E)),
    "256 parts": lambda: midi(*[track(SCALE * 200)] * 256),
    "a new metre in each of 4,000 bars": lambda: midi(track(TWO_METRES * 2000)),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        song, out = Path(folder, "song.mid"), Path(folder, "out.mid")
        commands = {"export": ["export", song, "-o", out], "analyse": ["analyse", song]}
        for files, names in ((PAST_THE_LIMITS, ["export"]), (JUST_UNDER, commands)):
            for description, content in files.items():
                song.write_bytes(content())
                for name in names:
                    seconds, peak, status = cold(["-m", "melograft", *commands[name]])
                    print(f"{description:36} {name:8} {seconds:6.2f} s {peak:5.0f} MB  exit {status:.0f}", flush=True)


if __name__ == "__main__":
    main()
