"""Chords, parts and the band, in the window."""

from melograft.engine.music.typed import parse_chord


def band_tones(piece, bar):
    start, end = piece.ticks_of(range(bar, bar + 1))
    notes = piece.song.pitched_notes.starting_in(start, (start + end) // 2)
    return {note.pitch % 12 for note in notes if note.id not in piece.sheet.melody.note_ids}


def test_correcting_a_chord_moves_no_note_and_playing_one_is_a_single_step(composer):
    before = composer.piece
    composer.double_click(composer.bar(composer.editor.chords, 1, 0.2))
    composer.type("F#m")
    assert composer.piece.song == before.song
    composer.press("Ctrl+Z")
    composer.click(composer.bar(composer.editor.chords, 1, 0.2))
    composer.pick("Bm")
    assert composer.piece.sheet.harmony.chord_at(0).root == 11
    assert band_tones(composer.piece, 0) <= composer.piece.sheet.harmony.chord_at(0).tones
    assert composer.piece.song != before.song
    composer.press("Ctrl+Z")
    assert composer.piece == before


def test_a_dropped_song_lends_its_band_and_a_takes_chords_are_played(launch, examples):
    composer = launch(examples["Oh Susanna"], examples["Ode to Joy"])
    window = composer.window
    lender = next(song for song in window.document.project.songs if song.title == "Oh Susanna")
    composer.carry(composer.song("Oh Susanna"), (window.brief.band, window.brief.band.rect().center()))
    assert window.brief.band.currentText() == "From Oh Susanna"
    composer.click(composer.song("Ode to Joy"))
    composer.select_bars(1, 2)
    composer.carry(composer.card(window.forms, "Period"), composer.bar(composer.editor.roll, 1))
    composer.wait_for_models()
    assert {part.name for part in composer.piece.song.parts[2:]} <= {part.name for part in lender.song.parts}
    composer.double_click(composer.bar(composer.editor.chords, 1, 0.2))
    composer.type("Eb")
    assert band_tones(composer.piece, 0) <= parse_chord("Eb").tones


def test_a_harmony_is_added_renamed_and_deleted(composer):
    parts, count = composer.window.parts, len(composer.piece.song.parts)
    composer.select_bars(1, 4)
    composer.right_click(composer.card(parts, composer.piece.song.parts[0].name), "Add a Harmony Below in Bars 1–4")
    assert composer.window.session.part == count and len(composer.piece.song.parts[-1].notes) == 15
    composer.right_click(composer.card(parts, "Harmony below"), "Rename")
    composer.type("Alto")
    composer.right_click(composer.card(parts, "Alto"), "Delete")
    assert len(composer.piece.song.parts) == count


def test_a_part_is_switched_to_drums_and_back(composer):
    parts, tune = composer.window.parts, composer.piece.sheet.tune
    index = composer.piece.sheet.melody.part
    name = composer.piece.song.parts[index].name
    composer.right_click(composer.card(parts, name), "It Is Drums")
    composer.wait_for_models()
    assert composer.piece.song.parts[index].drums and composer.piece.sheet.melody.part != index
    composer.right_click(composer.card(parts, name), "It Is Not Drums")
    composer.wait_for_models()
    assert composer.piece.sheet.tune == tune
