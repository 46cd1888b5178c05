from melograft.engine.music.form import Role
from melograft.engine.music.forms import form_of_sections
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Song, Text
from melograft.engine.training.data.lyric_roles import lyric_roles

REFRAIN = "Carry the lantern down to the shore"


def roles(*sections):
    form = form_of_sections((label, 4) for label, _ in sections)
    lyrics = tuple(Text(index * 4 * 1920, words) for index, (_, words) in enumerate(sections))
    return lyric_roles(
        Sheet(Song("", (), lyrics=lyrics, least_ticks=form.bar_count * 1920), Melody(), Harmony(()), form)
    )


def test_returning_words_make_a_chorus_and_new_words_a_verse():
    found = roles(
        ("i", ""),
        ("A", "Monday the boats were all tied up"),
        ("B", "Nobody told me it would rain"),
        ("C", REFRAIN),
        ("A", "Friday a letter came from town"),
        ("B", "Somehow I never learned to swim"),
        ("C", REFRAIN.upper()),
        ("D", "Over the hill the bells are ringing"),
        ("C'", REFRAIN),
        ("o", ""),
    )
    assert " ".join(found) == "intro verse pre-chorus chorus verse pre-chorus chorus bridge chorus outro"


def test_a_song_with_no_words_has_no_sung_roles():
    assert roles(("A", ""), ("x", ""), ("A", "")) == (None, Role.INSTRUMENTAL, None)
