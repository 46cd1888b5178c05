import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.files.opening import read_piece
from melograft.engine.music.harmony import ChordSpan, Harmony, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.notation.chord_chart import chord_chart_of
from melograft.engine.notation.engraving import engraved
from melograft.engine.notation.musicxml import musicxml_of
from melograft.engine.notation.notating import notate
from melograft.engine.notation.pages import copy_of
from melograft.engine.notation.paper import Paper
from melograft.engine.notation.writing import write_notation
from tests.engine import strategies
from tests.engine.notation.sheets import legato, sheet_of

MARKUP = '<b>&amp; #panic() $x$ "]'


@pytest.fixture(scope="module")
def read_back(tmp_path_factory):
    def read(sheet, name="song.musicxml"):
        write_notation(sheet, path := tmp_path_factory.getbasetemp() / name)
        return read_piece(path).sheet

    return read


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(30, 100)), min_size=1, max_size=14),
    strategies.metres,
    strategies.keys,
)
def test_a_tune_on_the_grid_is_read_back_note_for_note(read_back, steps, metre, key):
    notes = [(*time, pitch) for time, (_, pitch) in zip(legato(*(n / 4 for n, _ in steps)), steps, strict=True)]
    back = read_back(sheet_of(notes, metre, key))
    assert [(note.onset / 960, note.pitch) for note in back.tune] == [(onset, pitch) for onset, _, pitch in notes]
    assert back.harmony.key == key and back.song.metre == metre


@given(strategies.chords.filter(lambda chord: len(chord.intervals) < 7), strategies.keys)
def test_any_chord_is_read_back(read_back, chord, key):
    harmony = Harmony((KeySpan(0, 1920, key),), (ChordSpan(960, 1920, chord),))
    ((start, _, back),) = read_back(replace(sheet_of([(0, 4)]), harmony=harmony)).harmony.chords
    assert (start, back.root, back.bass, back.intervals) == (1920, chord.root, chord.bass, chord.intervals)


@given(
    st.lists(st.tuples(st.integers(0, 900), st.integers(1, 2000), st.integers(0, 127)), min_size=1, max_size=40),
    strategies.timelines(),
    st.lists(st.builds(Text, strategies.ticks, st.sampled_from(["la", "la-", "end\n", "a b c d e", "-", "歌"]))),
    st.lists(st.tuples(strategies.ticks, strategies.chords), max_size=6, unique_by=lambda change: change[0]),
)
def test_any_playing_fills_its_bars_exactly(steps, timeline, words, changes):
    tune = Notes([Note(sum(step[0] for step in steps[: i + 1]), *steps[i][1:]) for i in range(len(steps))]).numbered()
    song = Song("Any", (Part("", tune),), timeline, tuple(sorted(words)), tuple(sorted(words))[:2])
    ends = pairwise([*sorted(change for change in changes if change[0] < song.end), (song.end, None)])
    sheet = sheet_of(legato(*[1] * len(tune)))
    harmony = replace(sheet.harmony, chords=tuple(ChordSpan(a, b, chord) for (a, chord), (b, _) in ends))
    sheet = replace(sheet, song=song, harmony=harmony)
    notation = notate(sheet)
    for bar, measure in zip(notation.bars, ElementTree.fromstring(musicxml_of(notation)).iter("measure"), strict=True):
        assert sum(int(length.text) for length in measure.iter("duration")) == bar.metre.bar_ticks(48) - bar.start
    assert chord_chart_of(sheet).startswith("Any\n")


def test_words_titles_and_marks_stay_text(read_back, tmp_path):
    sheet = sheet_of(legato(1, 1, 1, 1, 4), chords="F#m7b5 C7b9", words=["Hel-", "", "lo", "<歌&>"], title=MARKUP)
    sheet = replace(sheet, song=replace(sheet.song, markers=(Text(0, MARKUP),)))
    back = read_back(sheet, "song.mxl").song
    assert [text for _, text in back.lyrics] == ["Hel-", "lo", "<歌&>"]
    assert back.title == MARKUP and back.markers == ((0, MARKUP),)
    (line,) = engraved(copy_of(sheet, 1800).musicxml, 1800)
    texts = {text.text for text in ElementTree.fromstring(line.svg).iterfind(".//{*}text")}
    assert texts == {"Hel", "lo", "<歌&>", "F♯m7♭5", "C7♭9", MARKUP}
    write_notation(sheet, tmp_path / "song.pdf")  # as markup, its title would stop the typesetter


def test_a_held_syllable_has_a_slur_and_at_a_words_end_a_line():
    written = ElementTree.fromstring(musicxml_of(notate(sheet_of(legato(*[1] * 4), words=["A-", "", "men"]))))
    marks = [[mark.tag for mark in note.iter() if mark.tag in ("slur", "extend")] for note in written.iter("note")]
    assert marks == [["slur"], ["slur"], ["slur", "extend"], ["slur", "extend"]]


def test_an_accidental_lasts_a_bar_and_is_cancelled_in_the_next():
    notes = [(i, 1, pitch) for i, pitch in enumerate((66, 66, 65, 66, 65, 65))]
    written = ElementTree.fromstring(musicxml_of(notate(sheet_of(notes))))
    accidentals = [note.findtext("accidental") for note in written.iterfind(".//note[pitch]")]
    assert accidentals == ["sharp", None, "natural", "sharp", "natural", None]


@pytest.mark.parametrize(("paper", "points"), [(Paper.A4, (595, 842)), (Paper.LETTER, (612, 792))])
def test_a_long_song_takes_several_pages_of_the_chosen_paper(tmp_path, paper, points):
    write_notation(sheet_of(legato(*[0.5] * 640)), tmp_path / "song.pdf", paper)
    boxes = re.findall(rb"/MediaBox ?\[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "song.pdf").read_bytes())
    assert len(boxes) > 1 and {tuple(round(float(side)) for side in box) for box in boxes} == {points}
