"""Whether MuseScore reads the exports rightly, and how fast audio is rendered beside FluidSynth's own file player.

python -m tests.benchmarks.exports
"""

import os
import subprocess
import tempfile
import time
import wave
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.export import Export, export_midi, exported_song
from melograft.engine.files.midi_in import read_midi
from melograft.engine.live.sound.installed import fluidsynth, usual_soundfont
from melograft.engine.live.sound.render import render_wav
from melograft.resources.examples import example_paths

STEPS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


def as_musescore_reads(path):
    """Its pitched notes, tempo, metre and part names."""
    command = ["musescore3", "-o", path.with_suffix(".musicxml"), path]
    subprocess.run(command, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"}, check=True, capture_output=True)
    score, pitches = ElementTree.parse(path.with_suffix(".musicxml")), Counter()
    for part in score.iter("part"):
        shift = int(part.findtext(".//chromatic", 0)) + 12 * int(part.findtext(".//octave-change", 0))
        for note in part.iter("note"):
            if note.find("pitch") is not None and note.find("tie[@type='stop']") is None:
                step, alter, octave = (note.findtext(f"pitch/{name}", 0) for name in ("step", "alter", "octave"))
                pitches[STEPS[step] + int(alter) + 12 * int(octave) + 12 + shift] += 1
    bpm = next((float(sound.get("tempo")) for sound in score.iter("sound") if sound.get("tempo")), None)
    names = " ".join(name.text or "" for name in score.iter("part-name"))
    return pitches, bpm, f"{score.findtext('.//beats')}/{score.findtext('.//beat-type')}", names


def check_imports(folder):
    tally = Counter()
    for sheet in (analyse(read_midi(path)) for path in example_paths()):
        for kind in Export:
            song = exported_song(sheet, kind)
            export_midi(sheet, folder / "export.mid", kind)
            pitches, bpm, metre, names = as_musescore_reads(folder / "export.mid")
            checks = {
                "notes": pitches == Counter(song.pitched_notes.pitch.tolist()),
                "tempo": kind == Export.NOTES_ONLY or bpm is not None and abs(bpm - song.bpm) < 0.1,
                "metre": metre == str(song.metre),
                "names": all(part.name in names for part in song.parts),
            }
            tally.update(files=1, **checks)
            if not all(checks.values()):
                print(f"{song.title}, {kind}: wrong", *(name for name, right in checks.items() if not right))
    print("MuseScore read rightly:", dict(tally))


def time_rendering(folder):
    seconds = Counter()
    for path in example_paths():
        started = time.perf_counter()
        render_wav(read_midi(path), folder / "ours.wav")
        seconds["Melograft"] += time.perf_counter() - started
        started = time.perf_counter()
        synth = fluidsynth().Synth(samplerate=48_000, **{"synth.dynamic-sample-loading": 1})
        synth.sfload(str(usual_soundfont()), 1)
        synth.midi2audio(str(path), str(folder / "theirs.wav"))
        synth.delete()
        seconds["FluidSynth's file player"] += time.perf_counter() - started
        with wave.open(str(folder / "ours.wav")) as wav:
            seconds["audio"] += wav.getnframes() / wav.getframerate()
    print("Seconds to render the examples:", {name: round(spent, 1) for name, spent in seconds.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check_imports(Path(scratch))
        time_rendering(Path(scratch))
