import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.files.midi_words import lyric_events, words_in
from melograft.engine.music.song import Text
from melograft.engine.music.words import Syllable, lyrics_of


@pytest.mark.parametrize(
    ("events", "words"),
    [
        (["Twin", "kle ", "star ", "\r", "How "], ["Twin-", "kle", "star\n", "How"]),
        (["\\Twin", "kle", " star", "/How", " I"], ["Twin-", "kle", "star\n", "How", "I"]),
        (["Twin-", "kle", "star"], ["Twin-", "kle", "star"]),
        (["Twin- ", "kle ", "st\x1bar "], ["Twin-", "kle", "st ar"]),
        (["さ", "く", "ら "], ["さ", "く", "ら"]),
    ],
    ids=["spaces after", "karaoke", "hyphens", "both", "Japanese"],
)
def test_words_and_lines_are_told_however_a_file_marks_them(events, words):
    assert [text for _, text in words_in([Text(*event) for event in enumerate(events)], [])] == words


@given(st.lists(st.tuples(st.lists(st.text("abé'", min_size=1), min_size=1, max_size=4), st.booleans())))
def test_written_words_are_read_back(words):
    marked = [
        (text, place < len(word), ends_line and place == len(word))
        for word, ends_line in words
        for place, text in enumerate(word, 1)
    ]
    lyrics = lyrics_of(Syllable(tick, *syllable) for tick, syllable in enumerate(marked))
    assert words_in(lyric_events(lyrics), []) == lyrics
