import base64
import gzip
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.editing import corrections, takes
from melograft.engine.errors import UnreadableProject
from melograft.engine.files import project as files
from melograft.engine.files.midi_out import write_midi
from melograft.engine.files.project import read_project, write_project
from melograft.engine.files.project_migrations import VERSION
from melograft.engine.files.shelf import Shelf
from melograft.engine.music.controls import BEND
from melograft.engine.music.harmony import Key
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Excerpt, KeptForm, Method, Project
from melograft.engine.music.qualities import USUAL_QUALITIES
from melograft.engine.music.take import Brief, Locks, Pattern
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.editing.pieces import C, G, little_piece, little_take

VERSION_1 = Path(__file__).with_name("version-1.melograft")
RICH_VERSION_1 = VERSION_1.with_stem("version-1-rich")


def full_project():
    song = corrections.with_key(little_piece(), Key(9, True))
    song = replace(song, locks=Locks(frozenset({3}), frozenset({0, 1})), played=song.song, lead_in=1)
    take = replace(little_take(), starred=True, mix=Mix((Strip(), Strip(muted=True))))
    brief = Brief(0.6, ((C,), (G, None)), (57, 74), Key(2))
    project = Project((song, take), 2, Excerpt(1, range(2, 4)), None, Method.VARY, brief)
    return replace(project, reference=takes.kept(project, Excerpt(1)))


def tree_of(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def rewritten(path, change, source=VERSION_1):
    tree = tree_of(source)
    change(tree)
    path.write_bytes(gzip.compress(json.dumps(tree).encode()))
    return path


def test_a_project_comes_back_equal(tmp_path):
    write_project(full_project(), tmp_path / "a.melograft")
    assert read_project(tmp_path / "a.melograft") == full_project()


def test_a_version_1_file_still_opens():
    assert read_project(VERSION_1) == full_project()


def _leaves(tree, path=""):
    if isinstance(tree, dict | list) and tree:
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from _leaves(value, f"{path}/{key}")
    else:
        yield path, tree


def _in_order(tree, key=""):
    """Sets in order, and tables as the plain rows that version 1 has."""
    if isinstance(tree, dict) and "integers" in tree:
        columns = np.frombuffer(base64.b64decode(tree["integers"]), f"<i{tree['bytes']}")
        return base64.b64encode(
            columns.reshape(5 if key == "notes" else 4, -1).cumsum(1).T.astype("<i8").tobytes()
        ).decode()
    if isinstance(tree, dict):
        return {name: _in_order(value, name) for name, value in tree.items()}
    if isinstance(tree, list):
        is_set = key in ("note_ids", "notes", "bars", "rhythm", "pitches", "pending", "corrected")
        return sorted(tree) if is_set else list(map(_in_order, tree))
    return tree


def test_a_rich_version_1_project_loses_no_field_when_it_is_saved_again(tmp_path):
    write_project(read_project(RICH_VERSION_1), tmp_path / "a.melograft")
    old, new = (dict(_leaves(_in_order(tree_of(path)["body"]))) for path in (RICH_VERSION_1, tmp_path / "a.melograft"))
    assert len(old) > 1900 and {path: new.get(path, "lost") for path in old} == old


def test_a_rich_version_1_project_means_what_it_did():
    project = read_project(RICH_VERSION_1)
    grace, _, capture, unread, take, *_ = project.pieces
    assert (project.content, project.reference) == (Excerpt(1, range(1, 9)), Excerpt(2, range(8)))
    assert project.brief == Brief(
        0.55, parse_chords("| G | Em7 D/F# | N.C. | Csus2 |"), (55, 76), Key(7), Pattern.OOM_PAH, True
    )
    assert grace.corrected == {"melody", "key", "chords", "phrases"} and not unread.read
    assert (grace.locks.bars, grace.locks.rhythm, grace.locks.pitches) == ({13, 14}, {5}, {7})
    assert grace.mix == Mix((Strip(solo=True, volume=1.25, program=65), Strip(muted=True), Strip(volume=0.5)))
    assert grace.sheet.tune.pitch[:3].tolist() == [62, 67, 71] and grace.song.lyrics[-1] == (2400, "zing ♪")
    assert (960, BEND, 0, 70) in grace.song.parts[0].controls
    assert {span.chord.quality for span in grace.sheet.harmony.chords} == set(USUAL_QUALITIES)
    assert capture.played.parts[0].notes.onset[0] == capture.song.parts[0].notes.onset[0] + 17
    assert (grace.lead_in, take.lead_in, take.starred, take.lineage.seed, project.shown) == (1, 1, True, 7, take.id)


def test_a_version_1_form_stays_on_the_shelf():
    (kept,) = Shelf(VERSION_1.parent).forms.values()
    assert (kept.name, str(kept.form), len(kept.sheet.tune)) == ("Ode to Joy, bars 1–4", "A4", 15)


@pytest.mark.parametrize("change", [lambda piece: piece.pop("starred"), lambda piece: piece.update(stared=True)])
def test_a_missing_or_unknown_field_is_refused_and_not_passed_over(tmp_path, change):
    path = rewritten(tmp_path / "a.melograft", lambda tree: change(tree["body"]["pieces"][0]))
    with pytest.raises(UnreadableProject, match="the piece's star"):
        read_project(path)


def test_numerals_altered_chords_and_roles_are_saved(tmp_path):
    song = corrections.with_progression(little_piece(), range(2), parse_chords("C7b9sus4 G13/F"))
    reference, brief = KeptForm("Pop", parse_form("pop")), Brief(chords=parse_chords("i VI13 III"))
    write_project(project := Project((song,), 1, None, reference, brief=brief), tmp_path / "a.melograft")
    assert read_project(tmp_path / "a.melograft") == project


def test_a_newer_version_asks_for_an_update(tmp_path):
    path = rewritten(tmp_path / "new.melograft", lambda tree: tree.update(version=VERSION + 1, body="anything"))
    with pytest.raises(UnreadableProject, match="new.melograft: a newer version"):
        read_project(path)


@pytest.mark.parametrize("contents", [b"", b"MThd", VERSION_1.read_bytes()[:-20], gzip.compress(b"[" * 99999)])
def test_a_damaged_file_is_named(tmp_path, contents):
    (tmp_path / "bad.melograft").write_bytes(contents)
    with pytest.raises(UnreadableProject, match="bad.melograft: it is damaged"):
        read_project(tmp_path / "bad.melograft")


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 2**20)
    (tmp_path / "big.melograft").write_bytes(gzip.compress(bytes(2**21)))
    with pytest.raises(UnreadableProject, match="more than 1 MB"):
        read_project(tmp_path / "big.melograft")


def _places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from _places(value)


@pytest.mark.parametrize("old", [True, False])
@given(st.integers(0, 10**6), st.sampled_from([None, -1, 0, 3, 200, 2**62, 2**70, 1e300, "", "AAAA", [], {}]))
def test_any_changed_value_is_refused_or_harmless(tmp_path_factory, old, place, value):
    def change(tree):
        places = list(_places(tree))
        holder, key = places[place % len(places)]
        holder[key] = value

    folder = tmp_path_factory.getbasetemp()
    write_project(full_project(), folder / "new.melograft")
    try:
        source = VERSION_1 if old else folder / "new.melograft"
        project = read_project(rewritten(folder / "changed.melograft", change, source))
    except UnreadableProject as error:
        assert "changed.melograft" in str(error)
        return
    for piece in project.pieces:
        write_midi(piece.mixed.of_bars(range(1)).song, folder / "changed.mid")
        assert all(chord.symbol(piece.sheet.harmony.key) for _, _, chord in piece.sheet.harmony.chords)


def test_the_shelf_keeps_its_forms_and_passes_over_a_damaged_one(tmp_path):
    form = full_project().reference
    Shelf(tmp_path / "Forms").add(form)
    (tmp_path / "Forms" / "0.form").write_bytes(b"junk")
    shelf = Shelf(tmp_path / "Forms")
    assert list(shelf.forms.values()) == [form]
    shelf.remove(*shelf.forms)
    assert not Shelf(tmp_path / "Forms").forms and (tmp_path / "Forms" / "0.form").exists()
