"""The schema against the classes: whatever a project can hold must be saved. docs/project-format.md has the steps."""

from dataclasses import dataclass, is_dataclass
from enum import Enum
from itertools import count
from typing import Union, get_args, get_origin, get_type_hints

import msgspec
import pytest

from melograft.engine.files import project_migrations
from melograft.engine.files.project_codecs import Plain, Record, Table
from melograft.engine.files.project_migrations import MIGRATIONS, VERSION, added
from melograft.engine.files.project_schema import INT, PROJECT, SONG
from melograft.engine.music.controls import COARSE_TUNING, CONTROLLER, Controls, parameter
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Project
from melograft.engine.music.song import Part, Song

# Saved projects hold these words, so none may change. A new one needs a new version.
WORDS = {
    "melody key chords phrases echoes",
    "graft vary reharmonise",
    "follow content reference new",
    "auto ballad pop rock folk swing funk dance waltz 6/8 arpeggio pulse oom-pah none",
    "rest copied reshaped repeated varied invented",
    "repeat sequence variation rhythm new",
    "intro verse pre-chorus chorus bridge instrumental outro",
}
_numbers = count(2)


def is_record(kind):
    return is_dataclass(kind) or hasattr(kind, "_fields")


def kinds_in(kind):
    yield kind
    for inner in get_type_hints(kind).values() if is_record(kind) else get_args(kind):
        yield from kinds_in(inner)


def filled(kind, choice):
    """A value with something in every field. `choice` picks among a union's members, and a flag's two states."""
    origin, inner, number = get_origin(kind), get_args(kind), next(_numbers)
    if origin is Union:
        return filled(inner[choice % len(inner)], choice // len(inner))
    if origin in (tuple, frozenset):
        return origin(filled(item, choice) for item in inner if item is not ...)
    if is_record(kind):
        return kind(**{name: filled(hint, choice) for name, hint in get_type_hints(kind).items()})
    if issubclass(kind, Enum):
        return list(kind)[choice % len(kind)]
    return {
        type(None): None,
        bool: bool(choice % 2),
        int: number,
        float: number + 0.5,
        str: f"text {number}",
        range: range(number, number + 2),
        Notes: Notes([Note(number, 2, 60, 80, 7), Note(number + 5, 1, 48, 70, 3)]),
        NoteControls: NoteControls([(number, -3, CONTROLLER, 74, 100)]),
        Controls: Controls([(number, CONTROLLER, 7, 100)]),
    }[kind]


def through_json(codec, value, version=VERSION):
    return codec.load(msgspec.json.decode(msgspec.json.encode(codec.save(value))), version)


def codecs_in(codec):
    yield codec
    if isinstance(codec, Record):
        inner = [inner for _, _, inner in codec.fields]
    else:
        inner = [*getattr(codec, "fields", {}).values(), *(x for _, x in getattr(codec, "choices", {}).values())]
    for each in [*inner, *filter(None, [getattr(codec, "codec", None)])]:
        yield from codecs_in(each)


def test_every_field_of_a_project_has_its_place_in_the_schema():
    saved = {}
    for codec in codecs_in(PROJECT):
        if hasattr(codec, "fields"):
            saved[codec.kind] = {x[1] for x in codec.fields} if isinstance(codec, Record) else set(codec.fields)
    assert saved == {kind: set(get_type_hints(kind)) for kind in kinds_in(Project) if is_record(kind)}


@pytest.mark.parametrize("choice", range(12))
def test_every_field_comes_back_with_its_value(choice):
    project = filled(Project, choice)
    assert through_json(PROJECT, project) == project


def test_no_class_is_saved_under_the_codes_own_names():
    plain = [kind for codec in codecs_in(PROJECT) if isinstance(codec, Plain) for kind in kinds_in(codec.kind)]
    assert not any(map(is_record, plain))


def test_the_saved_words_stay_as_they_are():
    enums = [kind for kind in kinds_in(Project) if isinstance(kind, type) and issubclass(kind, Enum)]
    assert {frozenset(kind) for kind in enums} == {frozenset(words.split()) for words in WORDS}


def test_each_migration_follows_the_last_and_names_a_record():
    assert list(MIGRATIONS) == list(range(2, VERSION + 1))
    records = {"table", *(codec.name for codec in codecs_in(PROJECT) if isinstance(codec, Record))}
    assert {name for steps in MIGRATIONS.values() for name in steps} <= records


def test_a_table_keeps_numbers_past_32_bits():
    notes = Notes([Note(0, 1, 60, 90, 2**39), Note(2**35, 1, 62)])
    assert through_json(Table(Notes), notes) == notes


@dataclass(frozen=True)
class Tuning:
    hertz: int
    cents: int


def test_a_renamed_attribute_keeps_its_saved_name():
    record = Record("tuning", Tuning, held_as={"pitch": "hertz"}, pitch=INT, cents=INT)
    assert record.save(Tuning(440, 3)) == {"pitch": 440, "cents": 3}
    assert through_json(record, Tuning(440, 3)) == Tuning(440, 3)


def test_a_file_takes_the_steps_after_its_version_in_order(monkeypatch):
    steps = {2: {"a": added(cents=5)}, 3: {"a": lambda saved: saved | {"cents": 2 * saved["cents"]}}}
    monkeypatch.setattr(project_migrations, "MIGRATIONS", steps)
    record = Record("a", Tuning, hertz=INT, cents=INT)
    assert record.load({"hertz": 440}, 1) == Tuning(440, 10)
    assert [record.load({"hertz": 440, "cents": 1}, version).cents for version in (2, 3)] == [2, 1]


def test_a_shape_that_version_2_saved_as_an_array_is_read():
    saved = msgspec.json.decode(msgspec.json.encode(PROJECT.save(Project())))
    saved["brief"] |= {"shape": [0.5, 0, 0, -1], "section_shapes": [["B", [0, 1, 0, 0]]]}
    brief = PROJECT.load(saved, 2).brief
    assert (brief.shape.height, brief.shape.richness, brief.section_shapes[0][1].density) == (0.5, -1, 1)


def test_the_keys_that_version_5_saved_become_the_pitches_that_are_heard():
    keys = Notes([Note(0, 480, 60)])
    song = Song("", (Part("", keys, controls=Controls(parameter(COARSE_TUNING, 66))),))
    (part,) = through_json(SONG, song, 5).parts
    assert (part.notes, part.struck) == (keys.transposed(2), keys)
