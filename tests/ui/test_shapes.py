"""The generator's controls, in the window."""

from melograft.engine.music.take import Shape


def test_a_section_is_shaped_and_given_the_hook(composer):
    panel = composer.window.brief.shape
    composer.select_bars(1, 4)
    composer.double_click(composer.card(composer.window.forms, "Verse and chorus"))
    composer.wait_for_models()
    composer.choose(panel.hook, "Chorus")
    composer.choose(panel.section, "Verse")
    panel.sliders["height"].setValue(-5)
    assert composer.document.project.brief.section_shapes == (("verse", Shape(height=-1)),)
    composer.press("G")
    composer.wait_for_models()
    take, hook = composer.piece, composer.document.project.songs[0].sheet.tune
    verse, chorus = (take.sheet.tune.starting_in(*take.ticks_of(range(bar, bar + 8))) for bar in (0, 8))
    assert chorus.pitch[:8].tolist() == hook.pitch[:8].tolist() and verse.pitch.mean() < chorus.pitch.mean() - 2


def test_two_songs_are_blended(launch, examples):
    composer = launch(examples["Korobeiniki"], examples["Ode to Joy"])
    composer.click(composer.song("Ode to Joy"))
    song = composer.piece
    composer.menu("Takes", "Blend With", "Korobeiniki", "50%")
    composer.wait_for_models()
    assert composer.piece.lineage.recipe == "Ode to Joy blended 50% with Korobeiniki"
    assert composer.piece.song.bar_count == song.song.bar_count and composer.piece.sheet.tune != song.sheet.tune
