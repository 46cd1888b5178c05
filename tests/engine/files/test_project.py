import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.editing import corrections, takes
from melograft.engine.errors import UnreadableProject
from melograft.engine.files import project as files
from melograft.engine.files.midi_out import write_midi
from melograft.engine.files.project import read_project, song_to_export, write_project
from melograft.engine.files.shelf import Shelf
from melograft.engine.music.harmony import Key
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Excerpt, Method, Project
from melograft.engine.music.take import Brief, Locks
from tests.engine.editing.pieces import C, G, little_piece, little_take

VERSION_1 = Path(__file__).with_name("version-1.melograft")


def full_project():
    song = corrections.with_key(little_piece(), Key(9, True))
    song = replace(song, locks=Locks(frozenset({3}), frozenset({0, 1})), played=song.song, lead_in=1)
    take = replace(little_take(), starred=True, mix=Mix((Strip(), Strip(muted=True))))
    brief = Brief(0.6, ((C,), (G, None)), (57, 74), Key(2))
    project = Project((song, take), 2, Excerpt(1, range(2, 4)), None, Method.VARY, brief)
    return replace(project, reference=takes.kept(project, Excerpt(1)))


def rewritten(path, change):
    tree = json.loads(gzip.decompress(VERSION_1.read_bytes()))
    change(tree)
    path.write_bytes(gzip.compress(json.dumps(tree).encode()))
    return path


def test_a_project_comes_back_equal(tmp_path):
    write_project(full_project(), tmp_path / "a.melograft")
    assert read_project(tmp_path / "a.melograft") == full_project()


def test_a_version_1_file_still_opens():
    assert read_project(VERSION_1) == full_project()


def test_export_gives_the_shown_take_as_it_was_heard():
    song = song_to_export(VERSION_1)
    assert (song.title, [len(part.notes) for part in song.parts]) == ("Little - Take 1", [12, 0])


def test_a_newer_version_asks_for_an_update(tmp_path):
    path = rewritten(tmp_path / "new.melograft", lambda tree: tree.update(version=files.VERSION + 1, body="anything"))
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


@given(st.integers(0, 10**6), st.sampled_from([None, -1, 0, 3, 200, 2**62, 2**70, 1e300, "", "AAAA", [], {}]))
def test_any_changed_value_is_refused_or_harmless(tmp_path_factory, place, value):
    def change(tree):
        places = list(_places(tree))
        holder, key = places[place % len(places)]
        holder[key] = value

    folder = tmp_path_factory.getbasetemp()
    try:
        project = read_project(rewritten(folder / "changed.melograft", change))
    except UnreadableProject as error:
        assert "changed.melograft" in str(error)
        return
    for piece in project.pieces:
        write_midi(piece.heard.of_bars(range(1)).song, folder / "changed.mid")
        assert all(chord.symbol(piece.sheet.harmony.key) for _, _, chord in piece.sheet.harmony.chords)


def test_the_shelf_keeps_its_forms_and_passes_over_a_damaged_one(tmp_path):
    form = full_project().reference
    Shelf(tmp_path / "Forms").add(form)
    (tmp_path / "Forms" / "0.form").write_bytes(b"junk")
    shelf = Shelf(tmp_path / "Forms")
    assert list(shelf.forms.values()) == [form]
    shelf.remove(*shelf.forms)
    assert not Shelf(tmp_path / "Forms").forms and (tmp_path / "Forms" / "0.form").exists()
