"""A small band that plays the first sixteen bars of Ode to Joy, a part at a time, and a choir that sings a hymn."""

from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song, Text

QUARTER = 480
BAR = 4 * QUARTER
_OPENING = "76 76 77 79 79 77 76 74 72 72 74 76"
_TUNE = (
    f"{_OPENING} 76:1.5 74:.5 74:2 {_OPENING} 74:1.5 72:.5 72:2 "
    f"74 74 76 72 74 76:.5 77:.5 76 72 74 76:.5 77:.5 76 74 72 74 67:2 {_OPENING} 74:1.5 72:.5 72:2"
)
_C, _G = (48, 55, 60, 64), (43, 55, 59, 62)
_CHORDS = [_C, _G, _C, _G, _C, _G, _C, _C, _G, _G, _G, _G, _C, _G, _C, _C]


def line(text):
    """Pitches a quarter long, or as many quarters as follow a colon."""
    notes, onset = [], 0
    for word in text.split():
        pitch, _, quarters = word.partition(":")
        length = round(float(quarters or 1) * QUARTER)
        notes.append(Note(onset, length - 20, int(pitch)))
        onset += length
    return Notes(notes)


def _figure(pattern, length):
    """In each bar, at each (quarter, voice), that voice of the bar's chord."""
    return Notes(
        [
            Note(bar * BAR + round(quarter * QUARTER), round(length * QUARTER), chord[voice], 70)
            for bar, chord in enumerate(_CHORDS)
            for quarter, voice in pattern
        ]
    )


TUNE = line(_TUNE)
FLUTE = Part("", TUNE, 73)
PAD = Part("", _figure([(0, 1), (0, 2), (0, 3)], 4), 89)
BASS = Part("", _figure([(0, 0), (2, 0)], 1.8).transposed(-12), 33)
GUITAR = Part("", _figure([(eighth / 2, voice) for eighth, voice in enumerate((0, 1, 2, 3, 2, 1, 2, 1))], 0.9), 24)
DRUMS = Part("", Notes([Note(beat * QUARTER, 60, 36 + 2 * (beat % 2)) for beat in range(64)]), drums=True)

# The Old Hundredth, from soprano to bass.
CHOIR = tuple(
    Part("", line(voice), 52)
    for voice in (
        "67 67 66 64 62 67 69 71 71 71 71 69 67 72 71 69 67 69 71 69 67 64 66 67 74 71 67 69 72 71 69 67:4",
        "62 62:.5 64:.5 62 59:.5 61:.5 59 59:.5 61:.5 62 62 62 62:.5 64:.5 67 66 64:.5 66:.5 67 67 66 "
        "64 66 67 66:.5 64:.5 62 60 62 62 67 67:.5 66:.5 64 66:.5 67:.5 69 67 66:.5 64:.5 62:4",
        "59 59 57 55 54 55 54 55 55:.5 57:.5 59:.5 60:.5 62 62:.5 60:.5 59 64 62 62:.5 60:.5 "
        "59:.5 60:.5 62 62 62:.5 60:.5 59:.5 57:.5 55 57 59 59:.5 60:.5 62:.5 60:.5 59:.5 60:.5 62 64 62 60 59:4",
        "43 55 50 52 47 52 50 43 55 55 55 50 52:.5 50:.5 48 55 50 "
        "52 50 55 50 43 48 50 43 55 55:.5 54:.5 52 50 45 47:.5 48:.5 50 43:4",
    )
)


def band(*parts, **fields):
    return Song("Ode", parts, **fields).numbered()


def sung_to(notes):
    return tuple(Text(note.onset, "la") for note in notes)


def sounded(song, ids):
    return {(note.onset, note.pitch) for note in song.pitched_notes.with_ids(ids)}


def f1(found, notes):
    wanted = {(note.onset, note.pitch) for note in notes}
    return 2 * len(found & wanted) / (len(found) + len(wanted))
