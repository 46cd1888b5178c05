"""Finding notes in audio, with nothing from the product."""

import wave

import numpy as np

RATE = 48_000


def read_wav(path):
    with wave.open(str(path)) as wav:
        assert wav.getframerate() == RATE
        return np.frombuffer(wav.readframes(wav.getnframes()), np.int16).reshape(-1, wav.getnchannels()) / 2**15


def strengths(audio, start, end):
    """How strong each MIDI pitch's fundamental is between those seconds."""
    stretch = audio[max(0, round(start * RATE)) : round(end * RATE)]
    spectrum = np.abs(np.fft.rfft(stretch * np.hanning(len(stretch)), 2**16)) / len(stretch)
    pitch = 69 + 12 * np.log2(np.maximum(np.fft.rfftfreq(2**16, 1 / RATE), 1) / 440)
    by_pitch = np.zeros(128)
    np.maximum.at(by_pitch, np.clip(np.rint(pitch), 0, 127).astype(int), spectrum)
    return by_pitch


def loudest(audio, start, end):
    return int(strengths(audio, start, end).argmax())


def holds(audio, pitch, start, end):
    """Whether that pitch stands out from the semitones beside it, and from silence."""
    levels = strengths(audio, start, end)
    return levels[pitch] > max(1e-4, levels[pitch - 1], levels[pitch + 1], levels.max() / 20)


def first_sound(audio, after=0.0, level=0.002):
    """In seconds."""
    loud = np.flatnonzero(np.abs(audio[round(after * RATE) :]) > level)
    assert len(loud), "nothing sounded"
    return after + loud[0] / RATE


def line_in(audio, step=0.05):
    """The pitches of a tune in order, whenever they came: each is the loudest for at least three steps running."""
    times = np.arange(0, len(audio) / RATE - 2 * step, step)
    frames = [strengths(audio, at, at + 2 * step) for at in times]
    tops = [int(frame.argmax()) for frame in frames if frame.max() > 5e-4]
    steady = [pitch for i, pitch in enumerate(tops) if tops[i : i + 3] == [pitch] * 3]
    return [pitch for i, pitch in enumerate(steady) if not i or steady[i - 1] != pitch]
