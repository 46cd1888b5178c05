from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.music.form import Form, Phrase, Relation, Role
from melograft.engine.music.forms import BUILT_IN_FORMS, form_of_sections

REPEAT, SEQUENCE, VARIATION = Relation.REPEAT, Relation.SEQUENCE, Relation.VARIATION
forms = st.lists(st.tuples(st.sampled_from(["A", "A'", "B", "i"]), st.integers(1, 9)), min_size=1).map(form_of_sections)


def echoes(form):
    return {echo.bar: (echo.source, echo.relation) for echo in form.echoes}


def test_a_returning_label_repeats_bar_for_bar_and_silent_sections_echo_nothing():
    form = form_of_sections([("x", 1), ("A", 2), ("B", 2), ("x", 1), ("A", 2)])
    assert echoes(form) == {6: (1, REPEAT), 7: (2, REPEAT)}


def test_a_period_opens_alike_twice_and_varies_its_ending():
    assert echoes(BUILT_IN_FORMS["Period"]) == {4: (0, REPEAT), 5: (1, REPEAT), 6: (2, VARIATION), 7: (3, VARIATION)}


def test_a_primed_label_that_returns_repeats_the_primed_section():
    form = form_of_sections([("A", 2), ("A'", 2), ("A'", 2)])
    assert echoes(form) == {2: (0, REPEAT), 3: (1, VARIATION), 4: (2, REPEAT), 5: (3, REPEAT)}


def test_a_sentence_answers_its_idea_in_sequence_and_ends_with_new_bars():
    sentence = echoes(BUILT_IN_FORMS["Sentence"])
    assert (sentence[2], sentence[3]) == ((0, SEQUENCE), (1, SEQUENCE))
    assert not {6, 7} & set(sentence)


@given(forms | st.sampled_from(list(BUILT_IN_FORMS.values())))
def test_a_bar_echoes_at_most_one_earlier_bar(form):
    assert len(echoes(form)) == len(form.echoes)
    assert all(0 <= echo.source < echo.bar < form.bar_count for echo in form.echoes)


def test_a_phrase_that_is_cut_keeps_its_role():
    form = Form((Phrase(0, 4, "A", role=Role.VERSE), Phrase(4, 4, "B", role=Role.CHORUS)))
    assert [phrase.role for phrase in form.of_bars(range(2, 6)).phrases] == [Role.VERSE, Role.CHORUS]


@given(forms, st.data())
def test_an_excerpt_of_a_form_is_a_form_of_that_many_bars(form, data):
    first = data.draw(st.integers(0, form.bar_count - 1))
    bars = range(first, data.draw(st.integers(first + 1, form.bar_count)))
    excerpt = form.of_bars(bars)
    assert [bar for phrase in excerpt.phrases for bar in phrase.span] == list(range(len(bars)))
    assert all(0 <= echo.source < echo.bar < len(bars) for echo in excerpt.echoes)
