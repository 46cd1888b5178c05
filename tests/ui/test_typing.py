"""Typed chords and forms in the window."""

from PySide6.QtWidgets import QApplication

from melograft.engine.music.typed import parse_chord


def chords_of(piece, bars):
    return [piece.sheet.harmony.chord_at(piece.ticks_of(range(bar, bar + 1))[0]) for bar in bars]


def named(symbols):
    return list(map(parse_chord, symbols.split()))


def test_numerals_correct_chords_in_the_key_of_that_place(composer):
    composer.double_click(composer.bar(composer.editor.chords, 1, 0.2))
    composer.type("vi9")
    composer.select_bars(5, 6)
    composer.menu("Song", "Chords")
    composer.type("4 5sus")
    assert chords_of(composer.piece, (0, 4, 5)) == named("Bm9 G Asus4")


def test_a_pasted_chart_of_numerals_follows_the_chosen_key_and_is_saved(composer, launch, tmp_path):
    brief, chart = composer.window.brief, "[Verse]\n| I | V13 |\n| vi | IV |"
    composer.menu("Takes", "Type a Form")
    composer.type("Verse (4), Chorus (4)")
    QApplication.clipboard().setText(chart)
    brief.typed_chords.paste()
    assert brief.commit_text()
    composer.choose(brief.key, "Eb major")
    composer.save_as(tmp_path / "song")

    composer = launch(tmp_path / "song.melograft")
    assert composer.window.brief.typed_chords.text() == chart
    composer.click(composer.window.brief.generate)
    composer.wait_for_models()
    take = composer.takes[0]
    assert chords_of(take, range(4)) == named("Eb Bb13 Cm Ab")
    assert [phrase.role for phrase in take.sheet.form.phrases] == ["verse", "chorus"]
