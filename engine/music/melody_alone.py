"""The tune as a song of its own."""

from dataclasses import replace

from melograft.engine.errors import NoMelody
from melograft.engine.music import keyswitches
from melograft.engine.music.sheet import Melody
from melograft.engine.music.song import MELODY_NAME, Part, Song


def melody_alone(song: Song, melody: Melody) -> Song:
    """One part named Melody, with no keyswitches: any other instrument would play those as notes."""
    tune = melody_part(song, melody)
    tune = replace(tune, controls=keyswitches.apart(tune.controls)[1])
    return replace(song, parts=(tune,), notices=(), least_ticks=song.end)


def melody_part(song: Song, melody: Melody) -> Part:
    """The notes at their own times, with the sound of the part that has most of them."""
    notes = song.pitched_notes.with_ids(melody.note_ids)
    if melody.part is None or not len(notes):
        raise NoMelody(f"{song.title} has no tune.")
    source = song.parts[melody.part]
    # Bends and pedalling belong to the part that they were played on, and would spoil another's notes.
    if melody.note_ids.issubset(source.notes.id.tolist()):
        return replace(source, name=MELODY_NAME, notes=notes.as_line(), track=0, channel=0)
    return Part(MELODY_NAME, notes.as_line(), source.program)
