"""Commands take a project's corrections at their word."""

import json
from dataclasses import replace

import pytest

import melograft as api
from melograft.engine.editing import corrections
from melograft.engine.editing.document import ids_of
from melograft.engine.files.project import write_project
from melograft.engine.melody.find import tune_of_part
from melograft.engine.music.harmony import Key
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.project import Detection, Piece, Project

BASS = 3
CHORDS = ["B:min", "G:maj", "E:min", "F#:min"]


def pitches(notes):
    return notes.pitch.tolist()


def save(piece, path):
    write_project(Project((piece,)).showing(piece.id), path)


@pytest.fixture(params=["read", "saved before the models had read it"])
def piece(request, here):
    """Ode to Joy with its bass as the tune, in B minor, over other chords, and in other phrases."""
    song = api.read_midi("ode.mid")
    piece = Piece(1, api.analyse(song)) if request.param == "read" else Piece.unread(1, song)
    piece = corrections.with_melody(piece, BASS, tune_of_part(song, BASS))
    piece = corrections.with_key(piece, Key(11, minor=True))
    piece = corrections.with_progression(piece, range(16), api.parse_chords("Bm G Em F#m"))
    piece = corrections.with_phrase(corrections.with_phrase(piece, range(6), "A"), range(6, 16), "B")
    save(piece, here / "p.melograft")
    return piece


def test_find_and_analyse_report_the_corrections(melograft, piece):
    found = json.loads(melograft("find p.melograft --json").out)
    assert (found["track"], found["confidence"], found["runner_up"]) == (piece.song.parts[BASS].track, 1, None)
    report = json.loads(melograft("analyse p.melograft --json").out)
    assert (report["key"], [chord["label"] for chord in report["chords"]]) == ("B:min", CHORDS * 4)
    assert [(phrase["label"], phrase["bars"]) for phrase in report["phrases"]] == [("A", 6), ("B", 10)]
    assert [index for index, part in enumerate(report["parts"]) if part["melody"]] == [BASS]


def test_the_corrected_melody_is_written_alone_even_while_it_is_muted(melograft, piece, here):
    save(replace(piece, mix=Mix().with_strip(BASS, Strip(muted=True, program=40))), here / "p.melograft")
    melograft("extract p.melograft -o tune.mid")
    melograft("render p.melograft --pair -o mix.mid")
    (outcome,) = api.extract_all("p.melograft", into="tunes")
    for path in ("tune.mid", "mix-melody.mid", *outcome.result):
        (tune,) = api.read_midi(path).parts
        assert (pitches(tune.notes), tune.program) == (pitches(piece.sheet.tune), 40)
    assert len(api.read_midi("mix.mid").parts) == len(piece.song.parts) - 1


@pytest.mark.parametrize("line", ["vary p.melograft --lock 1-3", "graft p.melograft --form A4 --freedom 0"])
def test_takes_start_from_the_corrections(melograft, piece, line):
    melograft(line, "--bars", "1-4", "-o", "take.melograft")
    take = api.read_sheet("take.melograft")
    assert take.harmony.key == Key(11, minor=True)
    assert [span.chord.harte(take.harmony.key) for span in take.harmony.chords[:2]] == CHORDS[:2]
    first_bar = piece.ticks_of(range(1))
    assert pitches(take.tune.starting_in(*first_bar)) == pitches(piece.sheet.tune.starting_in(*first_bar))


def test_a_project_lends_its_corrected_form_and_chords(melograft, piece):
    melograft("graft green.mid --form p.melograft --chords reference -o take.melograft")
    take = api.read_sheet("take.melograft")
    assert str(take.form).endswith("A6 B10")
    chords = [span.chord.harte(take.harmony.key) for span in take.harmony.chords]
    assert chords[-4:] == ["A:min", "F:maj", "D:min", "E:min"]


def test_another_part_as_the_melody_keeps_the_other_corrections(melograft, piece):
    report = json.loads(melograft("analyse p.melograft --part 2 --json").out)
    assert (report["key"], report["parts"][1]["melody"], len(report["phrases"])) == ("B:min", True, 2)


def test_what_was_not_corrected_is_read_as_from_the_midi_file(here):
    save(corrections.with_key(Piece.unread(1, api.read_midi("ode.mid")), Key(11, minor=True)), here / "p.melograft")
    saved, found = api.read_sheet("p.melograft"), api.read_sheet("ode.mid")
    assert (saved.melody, saved.form, saved.harmony.chords) == (found.melody, found.form, found.harmony.chords)
    assert saved.harmony.key == Key(11, minor=True) != found.harmony.key


def test_a_part_that_was_added_after_the_analysis_is_listed(melograft, here):
    sheet = api.read_sheet("ode.mid")
    added = replace(sheet.song.parts[0], name="Overdub", notes=sheet.song.parts[0].notes.numbered(sheet.song.next_id))
    piece = Piece(1, sheet).with_song(replace(sheet.song, parts=(*sheet.song.parts, added)))
    save(piece.outdated(Detection.ECHOES), here / "p.melograft")
    assert "Overdub" in melograft("analyse p.melograft").out
    assert ids_of(api.read_sheet("p.melograft").tune) == sheet.melody.note_ids
