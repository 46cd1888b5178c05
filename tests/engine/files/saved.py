"""One small song in D major, and the means to save it as DAWs and controllers do. Times are in beats."""

import io
from itertools import accumulate

import mido

from melograft.engine.files.midi_in import song_from_bytes
from melograft.engine.files.midi_out import write_midi

QUARTER = 480
_LINE = [
    *[
        (66, 1),
        (69, 1),
        (74, 1.5),
        (73, 0.5),
        (73, 1),
        (71, 1),
        (69, 2),
        (71, 1),
        (74, 1),
        (71, 1),
        (69, 0.5),
        (66, 0.5),
    ],
    *[(67, 1), (71, 1), (67, 2), (66, 1), (69, 1), (74, 1.5), (76, 0.5), (74, 1), (71, 1), (67, 2)],
    *[(69, 1), (67, 1), (66, 1), (64, 1), (62, 4)],
]
_STARTS = accumulate((length for _, length in _LINE), initial=0)
TUNE = [(start, length - 0.05, pitch) for start, (pitch, length) in zip(_STARTS, _LINE, strict=False)]
ROOTS = [38, 45, 47, 43, 38, 43, 45, 38]
_D, _G, _A = (57, 62, 66), (59, 62, 67), (57, 61, 64)
VOICINGS = [_D, _A, (59, 62, 66), _G, _D, _G, _A, _D]
KEYS = [(4 * bar, 3.9, pitch) for bar, voicing in enumerate(VOICINGS) for pitch in voicing]
BASS = [(4 * bar + beat, 1.8, root) for bar, root in enumerate(ROOTS) for beat in (0, 2)]
KICK = [(beat, 0.25, 36) for beat in range(0, 32, 2)]
SNARE = [(beat, 0.25, 38) for beat in range(1, 32, 2)]
HI_HAT = [(eighth / 2, 0.25, 42) for eighth in range(64)]
KIT = KICK + SNARE + HI_HAT


def notes(played, channel=0):
    ons = [(at, mido.Message("note_on", note=pitch, velocity=90, channel=channel)) for at, _, pitch in played]
    return [(at + length, mido.Message("note_off", note=pitch, channel=channel)) for at, length, pitch in played] + ons


def program(number, channel=0):
    return [(0, mido.Message("program_change", program=number, channel=channel))]


def controller(number, value, channel=0, at=0):
    return [(at, mido.Message("control_change", control=number, value=value, channel=channel))]


def parameter(number, value, channel=0, at=0):
    return [event for pair in ((101, 0), (100, number), (6, value)) for event in controller(*pair, channel, at)]


def bend(share, channel=0, at=0):
    return [(at, mido.Message("pitchwheel", pitch=min(round(share * 8192), 8191), channel=channel))]


def system(text):
    return [(0, mido.Message("sysex", data=bytes.fromhex(text)))]


def track(name, *groups):
    events = sorted((event for group in groups for event in group), key=lambda event: round(event[0] * QUARTER))
    ticks = [0, *(round(at * QUARTER) for at, _ in events)]
    timed = (message.copy(time=b - a) for a, b, (_, message) in zip(ticks, ticks[1:], events, strict=False))
    return mido.MidiTrack([mido.MetaMessage("track_name", name=name), *timed])


def file_of(*tracks):
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=QUARTER, tracks=list(tracks)).save(file=file)
    return file.getvalue()


def opened(*tracks):
    return song_from_bytes(file_of(*tracks), "test")


def exported(song, folder, **options):
    write_midi(song, folder / "out.mid", **options)
    return (folder / "out.mid").read_bytes()


def pitches(played):
    """Of notes as this module lists them, or of `Notes`."""
    if isinstance(played, list):
        return sorted((round(at * QUARTER), pitch) for at, _, pitch in played)
    return sorted((note.onset, note.pitch) for note in played)


def performance(data):
    """As mido reads a file: each note's tick and key, and the bend, pressure and timbre of its channel as it sounds."""
    heard = []
    for messages in mido.MidiFile(file=io.BytesIO(data)).tracks:
        state, sounding = {}, {}
        for tick, message in zip(accumulate(m.time for m in messages), messages, strict=True):
            if message.type == "note_on":
                now = state.setdefault(message.channel, {"pitchwheel": 0, "aftertouch": 0, "control_change": 64})
                sounding[message.channel, message.note] = course = [tuple(now.values())]
                heard.append((tick, message.note, course))
            elif message.type == "note_off":
                sounding.pop((message.channel, message.note), None)
            elif message.type in ("pitchwheel", "aftertouch") or message.is_cc(74):
                now = state.setdefault(message.channel, {"pitchwheel": 0, "aftertouch": 0, "control_change": 64})
                now[message.type] = message.pitch if message.type == "pitchwheel" else message.value
                for (channel, _), course in sounding.items():
                    course += [(tick, *now.values())] * (channel == message.channel)
    return sorted(heard)
