"""MIDI files written byte by byte, so that a test can show exactly what is wrong with one."""

import struct

from mido.midifiles.meta import encode_variable_int

from melograft.engine.files.midi_in import song_from_bytes

END = bytes.fromhex("00 FF 2F 00")
# Middle C and then E, a beat each at 96 ticks a beat.
C_THEN_E = bytes.fromhex("00 90 3C 50  60 80 3C 00  00 90 40 50  60 80 40 00")


def header(tracks=1, kind=1, division=96):
    return struct.pack(">4sIHHH", b"MThd", 6, kind, tracks, division)


def track(*events, length=None, end=END):
    """Each event is bytes or hexadecimal text."""
    body = b"".join(bytes.fromhex(event) if isinstance(event, str) else event for event in events) + end
    return struct.pack(">4sI", b"MTrk", len(body) if length is None else length) + body


def meta(kind, payload, delta=0):
    return bytes([*encode_variable_int(delta), 0xFF, kind, *encode_variable_int(len(payload))]) + payload


def sysex(text):
    payload = bytes.fromhex(text + "F7")
    return bytes([0, 0xF0, len(payload)]) + payload


def midi(*tracks, **fields):
    return header(len(tracks), **fields) + b"".join(tracks)


def song_of(*tracks, **fields):
    return song_from_bytes(midi(*tracks, **fields), "test")


def beats(song, part=0):
    """A part's notes as onset, length and pitch, in quarter notes."""
    quarter = song.ticks_per_quarter
    return [(note.onset / quarter, note.duration / quarter, note.pitch) for note in song.parts[part].notes]
