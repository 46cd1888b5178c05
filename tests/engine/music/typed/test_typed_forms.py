import pytest

from melograft.engine.errors import InvalidInput
from melograft.engine.music.forms import BUILT_IN_FORMS
from melograft.engine.music.typed import parse_form

FORMS = {
    "A8 A8 B8 A8": [
        *("AABA", "aaba", "Aaba", "A-A-B-A", "A1 A2 B A3", "A1 A2 B1 A3", "A A2 B A3", "A₁ A₂ B A₃", "A x2 B A"),
        *("AABA 32", "AABA32", "A A B A 32", "AABA (32 bars)", "32-bar AABA", "32 bar", "AABA form", "'AABA'"),
        *("AABA, 8 bars each", "|: A :| B A", "A A bridge A", "2x verse, bridge, verse", "double verse bridge verse"),
    ],
    "A4 A4 B4 A4": ["AABA 16", "AABA 4 each", "A4×2 B4 A4", "A4 A B4 A"],
    "A8 A8 B4 A8": ["a8, a8, b4, a8", "A 8 A 8 B 4 A 8", "A1 A2 B4 A3", "verse 8 verse 8 bridge 4 verse 8"],
    "A8 B4": ["| A(8) | B: 4 bars |", "8-bar verse, 4-bar chorus", "8 bar verse 4 bar chorus", "Verse (8) Chorus (4)"],
    "A8 A'8 B8 A''8": ["A A' B A''", "AA’BA″"],
    "A4 A'4 A'4": ["A4 A’4 A4′"],
    "i4 A8 B8 b4 o2": ["i4A8B8b4o2"],
    "i4 A8 x2 A8 o4": ["intro verse break 2 verse outro", "I A solo 2 bars A O"],
    "i1 A1 B2": ["intro 1, verse 1 bar, chorus 2 bars"],
    "A8 x4 A8": ["A8 x A8", "Verse 1, Solo 1, Verse 4"],
    "A8 B8 A8 B8 A8": [
        "Verse 1, Chorus, Verse 2, Chorus, Verse 2",
        "Verse, Chorus 1, Verse 2, Chorus 1, Verse 3",
        "Verse 2, Chorus, Verse 3, Chorus, Verse 4",
        "Verse I, Chorus, Verse II, Chorus, Verse III",
        "first verse then chorus then 2nd verse then chorus and last verse",
        "1. Verse\r\n2. Chorus\r\n3. Verse\r\n4. Chorus\r\n5. Verse\r\n",
        "V1 C V2 C V3",
        "VCVCV",
        "(verse chorus) x2 verse",
    ],
    "A8 B8 B8": [
        "verse chorus 2x",
        "verse chorus x2",
        "Verse, Chorus (x2)",
        "verse, chorus twice",
        "V C x2",
        "V Ch Ch",
    ],
    "A16 B8 A16": [
        "Verse 1 (16 bars), Chorus, Verse 2",
        "Verse 1: 16\nChorus: 8\nVerse 2: 16",
        "verse 16 chorus verse",
    ],
    "A8 B8 C8": ["V PC C", "V-P-C", "v pc c", "Verse → Pre-Chorus → Chorus", "verse pre chorus chorus"],
    "A8 B2 C8": ["verse 8 pre-chorus 2 chorus 8"],
    "i4 A8 B4 C8 A8 C8 C8": ["Intro, Verse 1, Pre-Chorus 4, Chorus, Verse 2, Chorus x2"],
    "A8 B8 A8 B8 C8 B8": ["pop", "Pop song", "VCVCBC", "ABABCB"],
    "A8 B8 A8 B8": ["verse and chorus", "AB x2", "ABx2"],
    "A8 B8 o4": ["[Verse]\n[Middle 8]\n[Outro]"],
    "A4 A'4 B4": ["blues", "twelve-bar blues", "12 bar"],
    "A4 A'4 B4 A4 A'4 B4": ["12-bar blues x2"],
    "A8 B8 A8 C8 A8": ["rondo"],
    "A4 A'4": ["PERIOD"],
}


@pytest.mark.parametrize(("typed", "form"), [(typed, form) for form, ways in FORMS.items() for typed in (form, *ways)])
def test_a_form_is_read_however_it_is_written(typed, form):
    assert str(parse_form(typed)) == form


@pytest.mark.parametrize(
    ("typed", "roles"),
    [
        ("Intro, Verse 1, Hook, Solo, Middle 8, Coda", "intro verse chorus instrumental bridge outro"),
        ("I V PC C B O", "intro verse pre-chorus chorus bridge outro"),
        ("pop", "verse chorus verse chorus bridge chorus"),
        ("i2 A8 B8 C8", "intro None None None"),
    ],
)
def test_a_named_section_knows_its_role(typed, roles):
    assert [str(phrase.role) for phrase in parse_form(typed).phrases] == roles.split()


def test_each_built_in_form_answers_to_its_name():
    assert {name: parse_form(name.lower()) for name in BUILT_IN_FORMS} == BUILT_IN_FORMS


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((word, "not a form") for word in ("", "sonata", "rock", "ballad", "jig", "idea", "edm", "16-bar blues")),
        ("vers chorus", "'vers' is not a form or a section"),
        ("Verse 1-8, Chorus 9-16", "not a form"),
        ("2A 2B", "not a form"),
        ("AABA 8", "each section, or of all"),
        ("AABA 30", "each section, or of all"),
        ("A1 A2 B2", "Does B2 count the section or its bars"),
        ("A8 B8 x2", "2x or o2"),
        ("verse 2x8", "count or a length"),
        ("Verse A, Verse B", "one section or two"),
        ("A (verse) B (chorus)", "one section or two"),
        ("Verse 1a", "one section or two"),
        ("Verse 1, Verse 16", "Does verse 1 count"),
        ("A8 B0", "Section 2 .* no bars"),
        ("intro outro", "no section with a tune"),
        ("A500 B501", "1,000 bars"),
        ("A999999999", "1,000 bars"),
        ("((A x999) x999) x999", "1,000 bars"),
    ],
)
def test_a_doubtful_form_is_refused_with_the_doubt(typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_form(typed)
