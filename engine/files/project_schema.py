"""What a project file holds, under which names. docs/project-format.md says how to change it.

The names here are the file's, and stay when the code's change: see `Record`'s `held_as`.
"""

from melograft.engine.files.project_codecs import (
    Bars,
    Either,
    Many,
    Maybe,
    Pairs,
    Plain,
    Record,
    Repeated,
    Row,
    Table,
    Upgraded,
    tag_of,
)
from melograft.engine.music.controls import Controls
from melograft.engine.music.form import Echo, Form, Phrase, Relation, Role
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Excerpt, KeptForm, Lineage, Method, Piece, Project
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.take import Brief, ChordSource, Locks, Making, Numerals, Origin, Pattern, Shape
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline

INT, FLOAT, FLAG, TEXT = Plain(int), Plain(float), Plain(bool), Plain(str)
INT_SET = Plain(frozenset[int])

KEY = Record("key", Key, tonic=INT, minor=FLAG, enharmonic=FLAG)
CHORD = Repeated(Record("chord", Chord, root=INT, quality=TEXT, inversion=INT))
HARMONY = Record(
    "harmony",
    Harmony,
    keys=Many(Row(KeySpan, start=INT, end=INT, key=KEY)),
    chords=Many(Row(ChordSpan, start=INT, end=INT, chord=CHORD)),
    proposed=FLAG,
)

PHRASE = Record(
    "phrase",
    Phrase,
    first_bar=INT,
    bars=INT,
    label=TEXT,
    pickup_ticks=INT,
    role=Maybe(Plain(Role)),
    name=TEXT,
    link=INT,
)
ECHO = Record("echo", Echo, bar=INT, source=INT, relation=Plain(Relation), corrected=FLAG)
FORM = Record("form", Form, phrases=Many(PHRASE), echoes=Many(ECHO))

TIMELINE = Record(
    "timeline",
    Timeline,
    ticks_per_quarter=INT,
    metres=Many(Row(MetreChange, tick=INT, metre=Record("metre", Metre, numerator=INT, denominator=INT))),
    tempos=Many(Row(TempoChange, tick=INT, bpm=FLOAT)),
)
PART = Record(
    "part",
    Part,
    name=TEXT,
    notes=Table(Notes),
    program=INT,
    drums=FLAG,
    controls=Table(Controls),
    track=INT,
    channel=INT,
    note_controls=Table(NoteControls),
    mpe_range=INT,
)
TIMED_TEXTS = Many(Row(Text, tick=INT, text=TEXT))
SONG = Record(
    "song",
    Song,
    title=TEXT,
    parts=Many(Upgraded(PART, since=6, upgrade=Part.as_heard)),
    timeline=TIMELINE,
    lyrics=TIMED_TEXTS,
    markers=TIMED_TEXTS,
    key_signature=Maybe(KEY),
    notices=Many(TEXT),
    least_ticks=INT,
)
MELODY = Record("melody", Melody, note_ids=INT_SET, part=Maybe(INT), confidences=Many(FLOAT))
SHEET = Record("sheet", Sheet, song=SONG, melody=MELODY, harmony=HARMONY, form=FORM, remarks=Many(TEXT))

LOCKS = Record("locks", Locks, notes=INT_SET, bars=INT_SET, rhythm=INT_SET, pitches=INT_SET, chords=INT_SET)
STRIP = Record("strip", Strip, muted=FLAG, solo=FLAG, volume=FLOAT, program=Maybe(INT))
LINEAGE = Record(
    "lineage",
    Lineage,
    content=INT,
    song_title=TEXT,
    recipe=TEXT,
    batch=INT,
    seed=INT,
    origins=Many(Record("origin", Origin, making=Plain(Making), bar=Maybe(INT))),
    form_match=FLOAT,
    bars=Maybe(Bars()),
    replaces=Maybe(Bars()),
)
PIECE = Record(
    "piece",
    Piece,
    id=INT,
    sheet=SHEET,
    pending=Plain(frozenset[Detection]),
    corrected=Plain(frozenset[Detection]),
    locks=LOCKS,
    mix=Record("mix", Mix, strips=Many(STRIP)),
    lead_in=INT,
    starred=FLAG,
    lineage=Maybe(LINEAGE),
    played=Maybe(SONG),
)

PROGRESSION = Many(Many(Maybe(CHORD)))
NUMERALS = Record("numerals", Numerals, text=TEXT, in_major=PROGRESSION, in_minor=PROGRESSION, minor=Maybe(FLAG))
SHAPE = Record("shape", Shape, height=FLOAT, density=FLOAT, leaps=FLOAT, richness=FLOAT)
BRIEF = Record(
    "brief",
    Brief,
    freedom=FLOAT,
    chords=Either(
        type, {str: (ChordSource, Plain(ChordSource)), list: (tuple, PROGRESSION), dict: (Numerals, NUMERALS)}
    ),
    pitch_range=Maybe(Plain(tuple[int, int])),
    key=Maybe(KEY),
    pattern=Plain(Pattern),
    humanise=FLAG,
    shape=SHAPE,
    section_shapes=Pairs(SHAPE),
    hook_in=Maybe(TEXT),
    band=Maybe(SHEET),
)

EXCERPT = Record("excerpt", Excerpt, tag="excerpt", piece=INT, bars=Maybe(Bars()))
KEPT_FORM = Record("kept form", KeptForm, tag="form", name=TEXT, form=FORM, sheet=Maybe(SHEET))
PROJECT = Record(
    "project",
    Project,
    pieces=Many(PIECE),
    shown=Maybe(INT),
    content=Maybe(EXCERPT),
    reference=Maybe(Either(tag_of, {"excerpt": (Excerpt, EXCERPT), "form": (KeptForm, KEPT_FORM)})),
    method=Plain(Method),
    brief=BRIEF,
)
