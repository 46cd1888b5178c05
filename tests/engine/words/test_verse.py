from dataclasses import replace

import pytest

from melograft.engine.errors import InvalidInput
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.song import Text
from melograft.engine.words.lines import Words
from melograft.engine.words.verse import Verse
from tests.engine.words.sung import BEAT, beats_of, tune, typed, whole

LINE = (1, 1, 1, 1, 2, -2)  # five notes in two bars
THREE_LINES = tune(*LINE * 3)


def counts(retyped):
    return [line and (len(line.syllables), len(line.notes), line.agrees) for line in retyped.lines]


def with_lyrics(sheet, *lyrics):
    return replace(sheet, song=replace(sheet.song, lyrics=tuple(Text(*each) for each in lyrics)))


def test_each_line_starts_after_a_breath_and_its_count_shows_what_disagrees():
    retyped = whole(THREE_LINES).retyped("one two three four five six\n\nup we go\nhome again my love")
    assert counts(retyped) == [(6, 5, False), None, (3, 5, True), (5, 5, True)]
    beats = dict(beats_of(retyped.sheet))
    assert (beats["five"], beats["six"], beats["up"], beats["home"]) == (4, None, 8, 16)


def test_a_syllable_is_held_over_the_short_weak_note_unless_a_hold_is_typed():
    grace = tune(1, 2, 0.5, 0.5, 2)
    assert whole(typed(grace, "Amazing grace")).text == "A-maz-ing _ grace"
    assert whole(typed(grace, "A-_-maz-ing grace")).text == "A-_-maz-ing grace"


def test_a_typed_hold_is_kept_where_the_line_has_notes_to_spare():
    assert whole(typed(tune(1, 1, 1, 1.5, 0.5, 2), "a _ b c d")).text.startswith("a _ b c")


def test_notes_after_the_last_line_are_counted():
    assert whole(THREE_LINES).retyped("a b c d e").notes_left == 10


def test_words_go_on_the_selected_bars_and_their_pickup_and_leave_the_rest():
    sheet = tune(1, 1, 1, 1, 2, -1, 1, 1, 1, 2)
    sheet = replace(sheet, form=Form((Phrase(0, 2, "A"), Phrase(2, 1, "B", BEAT))))
    sheet = Verse(sheet, range(2, 3)).retyped("and then we go").sheet
    sheet = Verse(sheet, range(2)).retyped("a b c d e f g").sheet
    assert beats_of(sheet)[4:8] == [("e", 4), ("f", None), ("g", None), ("and", 7)]
    assert whole(Verse(sheet, range(2)).retyped("").sheet).text == "and then we go"


def test_changing_one_line_leaves_the_others_as_the_file_timed_them():
    loose = [(10, "every"), (500, "day\n"), (3850, "ev-"), (4300, "er\n"), (7690, "so\n")]
    verse = whole(sheet := with_lyrics(THREE_LINES, *loose))
    assert verse.retyped(verse.text).sheet is sheet
    lyrics = verse.retyped(verse.text.replace("ev-er", "nev-er")).sheet.song.lyrics
    assert lyrics == (*loose[:2], (3840, "nev-"), (4320, "er\n"), loose[4])
    assert verse.retyped(verse.text.replace("day", "way")).sheet.song.lyrics[:2] == ((0, "every"), (480, "way\n"))


def test_a_line_that_is_put_in_pushes_the_later_ones_on():
    sheet = typed(typed(THREE_LINES, "a b c d e\nf g h i j"), "v w x y z\na b c d e\nf g h i j")
    assert beats_of(sheet)[::5] == [("v", 0), ("a", 8), ("f", 16)]


def test_words_for_bars_with_no_tune_wait_there():
    sheet = Verse(tune(4, -4, -4), range(1, 3)).retyped("not yet").sheet
    assert beats_of(sheet) == [("not", None), ("yet", None)] and Verse(sheet, range(1, 3)).text == "not yet"


def test_a_file_with_no_line_ends_is_broken_at_its_breaths():
    sheet = tune(*[1, 1, 1, 1, 1, 1, 1, 2, -3] * 4)
    words = Words(with_lyrics(sheet, *((note.onset, "la") for note in sheet.tune)))
    assert [len(line.syllables) for line in words.lines] == [8] * 4


def test_a_loosely_timed_syllable_finds_the_free_note():
    assert beats_of(with_lyrics(tune(0.5, 0.5, 1), (20, "a"), (100, "b"), (470, "c"))) == [
        ("a", 0),
        ("b", 0.5),
        ("c", 1),
    ]


def test_a_book_is_refused():
    with pytest.raises(InvalidInput, match="a section at a time"):
        whole(THREE_LINES).retyped("la " * 7000)


def test_exported_midi_keeps_the_words(tmp_path):
    song = typed(THREE_LINES, "Amazing _ grace\n月亮代表我\nque~a mí-o").song
    write_midi(song, tmp_path / "song.mid")
    assert read_midi(tmp_path / "song.mid").lyrics == song.lyrics
