"""Failures that a user can remedy. Each message is one sentence that names the cause."""


class EngineError(Exception):
    """The base of all that is shown as a message; anything else is a bug and keeps its traceback."""


class UnreadableMidi(EngineError):
    """The file is missing, is not MIDI, has no notes or is past a limit."""


class UnreadableScore(EngineError):
    """The file is missing, is not MusicXML, has no notes or is past a limit."""


class UnreadableProject(EngineError):
    """The project is missing, is damaged, or was saved by a newer version."""


class UnwritableFile(EngineError):
    """Nothing could be saved there; what the path held before is untouched."""


class NoMelody(EngineError):
    """The song, or the chosen bars of it, has no tune to work with."""


class InvalidInput(EngineError):
    """A typed chord, key, form or range cannot be understood."""


class ImpossibleLimits(EngineError):
    """The locks and the pitch range cannot all hold."""


class ModelUnavailable(EngineError):
    """A model's weights are missing or damaged."""


class DeviceUnavailable(EngineError):
    """There is no FluidSynth, SoundFont, audio output or MIDI port to use."""
