"""General MIDI's instruments, which also name the parts that a file leaves unnamed."""

from collections import Counter
from collections.abc import Sequence

from melograft.engine.music.song import Part

_FAMILIES = """
Grand piano, Bright piano, Electric grand, Honky-tonk piano, Electric piano, FM piano, Harpsichord, Clavinet
Celesta, Glockenspiel, Music box, Vibraphone, Marimba, Xylophone, Tubular bells, Dulcimer
Drawbar organ, Percussive organ, Rock organ, Church organ, Reed organ, Accordion, Harmonica, Bandoneon
Nylon guitar, Steel guitar, Jazz guitar, Clean guitar, Muted guitar, Overdriven guitar, Distorted guitar, Harmonics
Acoustic bass, Fingered bass, Picked bass, Fretless bass, Slap bass 1, Slap bass 2, Synth bass 1, Synth bass 2
Violin, Viola, Cello, Double bass, Tremolo strings, Pizzicato strings, Harp, Timpani
Strings, Slow strings, Synth strings 1, Synth strings 2, Choir, Voice, Synth voice, Orchestra hit
Trumpet, Trombone, Tuba, Muted trumpet, French horn, Brass section, Synth brass 1, Synth brass 2
Soprano sax, Alto sax, Tenor sax, Baritone sax, Oboe, English horn, Bassoon, Clarinet
Piccolo, Flute, Recorder, Pan flute, Blown bottle, Shakuhachi, Whistle, Ocarina
Square lead, Saw lead, Calliope lead, Chiff lead, Charang lead, Voice lead, Fifths lead, Bass and lead
New age pad, Warm pad, Polysynth pad, Choir pad, Bowed pad, Metallic pad, Halo pad, Sweep pad
Rain, Soundtrack, Crystal, Atmosphere, Brightness, Goblins, Echoes, Sci-fi
Sitar, Banjo, Shamisen, Koto, Kalimba, Bagpipe, Fiddle, Shanai
Tinkle bell, Agogo, Steel drums, Woodblock, Taiko, Melodic tom, Synth drum, Reverse cymbal
Fret noise, Breath noise, Seashore, Birdsong, Telephone, Helicopter, Applause, Gunshot
"""
INSTRUMENTS = tuple(name for family in _FAMILIES.strip().splitlines() for name in family.split(", "))


def part_name(part: Part) -> str:
    return part.name or ("Drums" if part.drums else INSTRUMENTS[part.program])


def part_names(parts: Sequence[Part]) -> list[str]:
    """A name that comes again is numbered: Strings, Strings 2."""
    names, seen = [], Counter[str]()
    for name in map(part_name, parts):
        seen[name] += 1
        names.append(f"{name} {seen[name]}" if seen[name] > 1 else name)
    return names
