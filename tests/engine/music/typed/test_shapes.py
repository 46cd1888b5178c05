import pytest

from melograft.engine.errors import InvalidInput
from melograft.engine.music.take import Shape
from melograft.engine.music.typed.shapes import parse_shape


@pytest.mark.parametrize(
    ("typed", "section", "shape"),
    [
        ("higher, busier", None, Shape(0.6, 0.6)),
        ("Chorus: much Higher and steps", "Chorus", Shape(1, leaps=-0.6)),
        ("B : a little sparser; richer chords .25", "B", Shape(density=-0.3, richness=0.25)),
    ],
)
def test_words_become_a_shape(typed, section, shape):
    assert parse_shape(typed) == (section, shape)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("louder", "'louder' is not"), ("not higher", "'not' is not"), ("higher lower", "once"), ("busier 3", "0 to 1")],
)
def test_what_is_no_shape_is_named(typed, message):
    with pytest.raises(InvalidInput, match=message):
        parse_shape(typed)
