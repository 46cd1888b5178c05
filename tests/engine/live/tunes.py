"""Small songs, written in beats."""

from melograft.engine.music.controls import Controls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

OCARINA = 79  # nearly a sine, so that its loudest pitch is its own


def part(*notes, name="Lead", program=OCARINA, controls=(), drums=False, resolution=480):
    """Notes are (beat, beats, pitch), and controls (beat, kind, first, second)."""
    written = Notes([Note(round(at * resolution), round(beats * resolution), pitch, 100) for at, beats, pitch in notes])
    return Part(name, written, program, drums, Controls([(round(at * resolution), *rest) for at, *rest in controls]))


def line(*pitches, beats=1.0, **options):
    return part(*((index * beats, 0.9 * beats, pitch) for index, pitch in enumerate(pitches)), **options)


def song(*parts, bpm=120, metre=(4, 4), resolution=480, title="Tune", tempos=()):
    changes = (TempoChange(round(beat * resolution), value) for beat, value in [(0, bpm), *tempos])
    return Song(title, parts, Timeline(resolution, (MetreChange(0, Metre(*metre)),), tuple(changes))).numbered()
