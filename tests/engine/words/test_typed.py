import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.words.splitting import by_character, english_syllables
from melograft.engine.words.typed import parse_line
from tests.engine.words.sung import beats_of, tune, typed, whole


def parsed(text, english=True):
    return " ".join(each.text + "-" * each.joined for each in parse_line(text, english=english))


WORDS = """A-maz-ing a-way be-fore ev-ery ev-'ry lit-tle smiled want-ed kiss-es times lone-ly some-one qui-et cry-ing
lov-in' could-n't you're ain't o'er tongue na-tion ra-di-o peo-ple the (to-night), Déjà"""


@pytest.mark.parametrize("word", WORDS.split())
def test_english_words_are_split_as_they_are_sung(word):
    assert english_syllables(word.replace("-", "")) == word.split("-")


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("Amazing _ grace!", "A- maz- ing _ grace!"),
        ("Glo - ri-_-_-a", "Glo- ri- _ _ a"),
        ("fi-re every~ que~a", "fi- re every que‿a"),
        ("« Oui » , dit—il", "«Oui», dit— il"),
        ("月亮代表，我的心。", "月 亮 代 表， 我 的 心。"),
        ("「きょう」はラーメン baby", "「きょ う」 は ラー メ ン ba- by"),
        ("好baby好", "好 ba- by 好"),
        ("사랑해 너", "사- 랑- 해 너"),
        ("[Chorus]", ""),
        ("_ - ...", ""),
        ("<b>la\x1b", "<b>la"),
    ],
)
def test_a_typed_line_becomes_syllables(text, syllables):
    assert parsed(text) == syllables


def test_another_language_is_split_only_at_its_hyphens():
    assert parsed("Dios mí-o, cielo Ка-лин-ка", english=False) == "Dios mí- o, cielo Ка- лин- ка"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aeiylnqg'-_~ .\n月ょ「[]", max_size=30))
def test_any_text_keeps_its_letters_in_order(text):
    for word in text.split():
        assert "".join(by_character(word)) == word == "".join(english_syllables(word))
    wanted = [each.text for row in text.split("\n") for each in parse_line(row, english=True) if each.text != "_"]
    assert [syllable for syllable, _ in beats_of(typed(tune(1, 1, 2, -1, 1, 1), text))] == wanted


@pytest.mark.parametrize("text", ["Glo-_-_-ri-a _", "月亮 _ 代表我", "que‿a mí _\nla la la"])
def test_words_read_back_as_they_were_typed(text):
    assert whole(typed(tune(1, 1, 1, 1, 1, 1), text)).text == text
